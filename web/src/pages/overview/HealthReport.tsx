// How far the results can be trusted: what was read, lost and repaired, and what is lacking.
import type { HealthAnalysis, HealthCapture, InputFile, RunHealth } from "#api";
import { columnsOf } from "../../components/columns";
import { Fold } from "../../components/Fold";
import { Icon } from "../../components/Icon";
import { Badge, Card } from "../../components/Layout";
import { PagedTable } from "../../components/PagedTable";
import { Loaded } from "../../components/Status";
import { words } from "../../components/words";
import type { Fetched } from "../../kit/fetch";
import { UNKNOWN } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { groupBy } from "../../kit/lists";
import { t } from "../shared/healthText";
import { Warnings } from "../shared/Warnings";

const TONES = { ok: "good", warning: "warning", error: "danger" } as const;
const OPEN_UP_TO = 4;
const MOST_ALERTS = 2;

/** It stands by the verdict, which it qualifies, and leads down to the report. */
export function HealthBadge({ health }: { health: Pick<RunHealth, "status"> }) {
  const reveal = () => document.getElementById("health")?.scrollIntoView({ behavior: "smooth" });
  return (
    <button type="button" onClick={reveal}>
      <Badge tone={TONES[health.status]}>{t.statuses[health.status]}</Badge>
    </button>
  );
}

/** The worst issues, for the top of the page: a killed run may be why the person came. */
export function HealthAlerts({ health }: { health: Pick<RunHealth, "issues"> }) {
  const serious = health.issues.filter(({ severity }) => severity !== "info");
  return <Warnings warnings={serious.slice(0, MOST_ALERTS)} />;
}

/** Analyses that lack the same thing share a line. */
function Analyses({ analyses }: { analyses: HealthAnalysis[] }) {
  const byReason = groupBy(analyses, ({ reason }) => reason);
  const lack = (group: HealthAnalysis[]) => {
    const [first] = group;
    return (
      first?.reason && (
        <div key={first.reason}>
          <Icon name="close" />
          <dt>{group.map(({ title }) => title).join(t.separator)}</dt>
          <dd class="muted">
            {first.available && t.lacking(first.captures_lacking)} {first.message}
            {first.setting && <code>{first.setting}</code>}
          </dd>
        </div>
      )
    );
  };
  return (
    <>
      <ul class="supplied">
        {byReason.get(null)?.map((analysis) => (
          <li key={analysis.analysis}>
            <Icon name="check" /> {analysis.title}
          </li>
        ))}
      </ul>
      <dl class="lacking">{[...byReason.values()].map(lack)}</dl>
    </>
  );
}

function Captures({ captures }: { captures: HealthCapture[] }) {
  const column = columnsOf<HealthCapture>();
  const title = t.capturesTitle(captures.length);
  const source = ({ error_code, source }: HealthCapture) =>
    error_code ? (
      <Badge tone="danger">{wordsFor(t.issues, error_code)}</Badge>
    ) : (
      wordsFor(t.sources, source ?? UNKNOWN)
    );
  return (
    <Fold class="fold" summary={title} isOpen={captures.length <= OPEN_UP_TO}>
      {() => (
        <PagedTable
          id="captures"
          label={title}
          rows={captures}
          columns={[
            column.path("path", t.path),
            column.text("rank", words.rank),
            { key: "source", term: t.source, cell: source },
            column.text("profiler_level", t.level),
            column.count("links", t.links),
            column.count("unpaired_flows", t.unpaired),
            column.count("negative_latencies", t.negative),
            column.count("warnings", t.warnings),
          ]}
        />
      )}
    </Fold>
  );
}

function UnusedFiles({ files }: { files: InputFile[] }) {
  const column = columnsOf<InputFile>();
  const title = t.unusedTitle(files.length);
  return (
    <Fold class="fold" summary={title}>
      {() => (
        <PagedTable
          id="unused"
          label={title}
          rows={files}
          columns={[
            column.path("path", t.path),
            column.name("use", t.use, (use) => wordsFor(t.uses, use)),
          ]}
        />
      )}
    </Fold>
  );
}

export function HealthSummary({ issues, analyses }: Pick<RunHealth, "issues" | "analyses">) {
  return (
    <div class="card-body health">
      <h3>{t.issuesTitle}</h3>
      {issues.length > 0 ? <Warnings warnings={issues} /> : <p>{t.noIssues}</p>}
      {analyses.length > 0 && (
        <>
          <h3>{t.analysesTitle}</h3>
          <div>
            <Analyses analyses={analyses} />
          </div>
        </>
      )}
    </div>
  );
}

export function HealthReport({ health }: { health: Fetched<RunHealth> }) {
  const ranks = health.data?.ranks;
  return (
    <Card
      id="health"
      title={t.title}
      note={!!ranks?.expected && t.ranksFound(ranks.found, ranks.expected)}
    >
      <Loaded from={health}>
        {({ issues, analyses, captures, unused_files }) => (
          <>
            <HealthSummary issues={issues} analyses={analyses} />
            <Captures captures={captures} />
            {unused_files.length > 0 && <UnusedFiles files={unused_files} />}
          </>
        )}
      </Loaded>
    </Card>
  );
}
