// What was skipped or repaired.
import { Badge, type Tone } from "../../components/Layout";
import { formatCount } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import type { Issue, Severity } from "./health";
import { t } from "./healthText";

const TONES: Record<Severity, Tone> = { info: "muted", warning: "warning", error: "danger" };

export function Warnings({ warnings }: { warnings: readonly Issue[] }) {
  if (warnings.length === 0) return null;
  return (
    <ul class="warnings">
      {warnings.map(({ code, severity = "warning", count, captures = 0, message, file }, place) => (
        <li key={place}>
          <Badge tone={TONES[severity]}>
            {wordsFor(t.issues, code)}
            {count > 1 && ` × ${formatCount(count)}`}
          </Badge>{" "}
          {message} <span class="muted">{captures > 1 ? t.inCaptures(captures) : file}</span>
        </li>
      ))}
    </ul>
  );
}
