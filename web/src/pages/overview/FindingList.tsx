// The ranked findings, each one click from its evidence.
import type { Finding } from "#api";
import { Explain } from "../../components/Explain";
import { Icon } from "../../components/Icon";
import { Badge, Card, type Tone } from "../../components/Layout";
import { ShowMore, useShown } from "../../components/Pager";
import { Empty } from "../../components/Status";
import { runPath } from "../../kit/api";
import type { Fetched } from "../../kit/fetch";
import { useFetch } from "../../kit/fetch";
import { formatCount, formatPercent } from "../../kit/format";
import { language, wordsFor } from "../../kit/i18n";
import { whatIfHref } from "../what_if/scenario";
import type { Findings } from "./evidence";
import { evidenceHref } from "./evidence";
import { t } from "./text";
import "./overview.css";

const SHOWN_AT_FIRST = 5;
/** More than are shown, because the step-time chart marks the slow ranks among them. */
const LEAST_LOADED = 100;

const TONES: Record<string, Tone> = { critical: "danger", high: "danger", medium: "warning" };

function Lines({ label, text }: { label?: string; text: string | null }) {
  return (
    text && (
      <div class={label ? "lines" : "lines muted"}>
        {label && <strong>{label}</strong>}
        <ul>
          {text.split("\n").map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ul>
      </div>
    )
  );
}

function Item({ run, finding }: { run?: string; finding: Finding }) {
  const { severity, impact_ns, impact_ratio, replayed_ns, changes } = finding;
  const share =
    impact_ratio &&
    impact_ns &&
    Math.min(1, (impact_ratio * (replayed_ns ?? impact_ns)) / impact_ns);
  return (
    <li class="finding">
      <header>
        <Badge tone={TONES[severity]}>{wordsFor(t.severities, severity)}</Badge>
        <h3 class="spacer">{finding.title}</h3>
        {!!share && (
          <Explain text={t.impact}>
            <strong>{formatPercent(share)}</strong>
          </Explain>
        )}
      </header>
      <Lines text={finding.detail} />
      <Lines label={t.action} text={finding.action} />
      <Lines label={t.caution} text={finding.caution} />
      {run && (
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
          {changes && (
            <a href={whatIfHref(run, changes)}>
              <Icon name="arrow" />
              {t.tryIt}
            </a>
          )}
        </p>
      )}
    </li>
  );
}

export function useFindings(run: string): Fetched<Findings> {
  const [shown] = useShown("findings", SHOWN_AT_FIRST);
  const limit = Math.max(shown, LEAST_LOADED);
  return useFetch<Findings>(`${runPath(run)}/findings`, { lang: language.value, limit });
}

/** With no `run`, it has no links. */
export function FindingList({
  run,
  findings: { items, total = 0 },
}: {
  run?: string;
  findings: Pick<Findings, "items" | "total">;
}) {
  const [shown, showMore] = useShown("findings", SHOWN_AT_FIRST);
  if (items.length === 0) return <Empty title={t.noFindings}>{t.noFindingsWhy}</Empty>;
  return (
    <>
      <ol class="findings">
        {items.slice(0, shown).map((finding) => (
          <Item key={finding.id} run={run} finding={finding} />
        ))}
      </ol>
      {total !== null && total > shown && (
        <ShowMore onClick={showMore}>{t.showMore(formatCount(total - shown))}</ShowMore>
      )}
    </>
  );
}

/** Those with evidence of one kind, for the page that shows it. */
export function FindingsAbout({ run, kind }: { run: string; kind: string }) {
  const all = useFindings(run).data?.items ?? [];
  const items = all.filter(({ evidence }) => evidence.some((one) => one.kind === kind));
  if (items.length === 0) return null;
  return (
    <Card title={t.findings}>
      <ol class="findings">
        {items.map((finding) => (
          <Item key={finding.id} run={run} finding={finding} />
        ))}
      </ol>
    </Card>
  );
}
