// The ranked findings, each one click from its evidence.
import { Explain } from "../../components/Explain";
import { Icon } from "../../components/Icon";
import { Badge, type Tone } from "../../components/Layout";
import { ShowMore } from "../../components/Pager";
import { Empty } from "../../components/Status";
import { formatDuration, formatPercent } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { setParams, useRoute } from "../../kit/router";
import { evidenceHref, type Finding } from "./evidence";
import { t } from "./text";

const SHOWN_AT_FIRST = 5;

const TONES: Record<string, Tone> = { critical: "danger", high: "danger", medium: "warning" };

function Item({ run, finding }: { run: string; finding: Finding }) {
  const { severity, impact_ns, impact_ratio } = finding;
  return (
    <li class="finding">
      <header>
        <Badge tone={TONES[severity]}>{wordsFor(t.severities, severity)}</Badge>
        <h3 class="spacer">{finding.title}</h3>
        {!!impact_ns && (
          <Explain text={t.impact}>
            <strong>{formatDuration(impact_ns)}</strong>{" "}
            {impact_ratio !== null && <span class="muted">{formatPercent(impact_ratio)}</span>}
          </Explain>
        )}
      </header>
      <p class="muted">{finding.detail}</p>
      {finding.action && (
        <p>
          <strong>{t.action}</strong> {finding.action}
        </p>
      )}
      <p class="evidence">
        {finding.evidence.map((evidence, place) => {
          const target = evidenceHref(run, evidence);
          return (
            target && (
              <a key={place} href={target}>
                <Icon name={["slices", "range"].includes(evidence.kind) ? "timeline" : "arrow"} />
                {evidence.label}
              </a>
            )
          );
        })}
      </p>
    </li>
  );
}

export function FindingList({ run, findings }: { run: string; findings: Finding[] }) {
  const showsAll = useRoute().params.get("findings") === "all";
  if (findings.length === 0) {
    return <Empty title={t.noFindings}>{t.noFindingsWhy}</Empty>;
  }
  return (
    <>
      <ol class="findings">
        {(showsAll ? findings : findings.slice(0, SHOWN_AT_FIRST)).map((finding) => (
          <Item key={finding.id} run={run} finding={finding} />
        ))}
      </ol>
      {findings.length > SHOWN_AT_FIRST && (
        <ShowMore
          onClick={() => setParams({ findings: showsAll ? null : "all" }, { replace: true })}
        >
          {showsAll ? t.showFewer : t.showAll(findings.length)}
        </ShowMore>
      )}
    </>
  );
}
