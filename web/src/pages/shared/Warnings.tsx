// What was skipped or repaired.
import { Badge } from "../../components/Layout";
import { formatCount } from "../../kit/format";
import type { Warning } from "../../kit/types";

export function Warnings({ warnings }: { warnings: readonly Warning[] }) {
  if (warnings.length === 0) return null;
  return (
    <ul class="warnings">
      {warnings.map(({ code, count, message, file }, place) => (
        <li key={place}>
          <Badge tone="warning">{count > 1 ? `${code} × ${formatCount(count)}` : code}</Badge>{" "}
          {message} {file && <code class="muted">{file}</code>}
        </li>
      ))}
    </ul>
  );
}
