// Where a run opens: the verdict, the findings, step time and the health report.

import { useMemo, useState } from "preact/hooks";
import type { RunStepTime } from "#api";
import { Icon } from "../../components/Icon";
import { Badge, Card, Metric, Metrics } from "../../components/Layout";
import { Loaded } from "../../components/Status";
import { runPath } from "../../kit/api";
import { useFetch } from "../../kit/fetch";
import { formatDuration, formatPercent } from "../../kit/format";
import { language } from "../../kit/i18n";
import { pageHref } from "../../kit/links";
import { can } from "../../kit/session";
import type { PageProps } from "../../kit/types";
import { ArtifactTable } from "../artifacts/ArtifactsPage";
import { labelList } from "../runs/labels";
import { useHealth } from "../shared/health";
import { meanTimes, ofLongestKind, restNs } from "../shared/steps";
import { hasRest, stepTerms } from "../shared/stepTerms";
import { structureTerms } from "../shared/structure";
import { useSteps } from "../shared/useSteps";
import { Plan, type PlanReply } from "../what_if/Plan";
import { FindingList, useFindings } from "./FindingList";
import { HealthAlerts, HealthBadge, HealthReport } from "./HealthReport";
import { SettingsDialog } from "./SettingsDialog";
import { StepPicture } from "./StepPicture";
import { StepChart, StepTable } from "./StepTime";
import { t } from "./text";
import "./overview.css";

function Headline({ rows, isSample }: { rows: readonly RunStepTime[]; isSample: boolean }) {
  const kind = rows[0]?.kind;
  const mean = meanTimes(rows);
  const parts = [
    [stepTerms.computing, mean.computing_ns],
    [stepTerms.exposed, mean.exposed_communication_ns],
    [stepTerms.free, mean.free_ns],
    ...(mean.before_step_ns > 0 ? [[stepTerms.beforeStep, mean.before_step_ns] as const] : []),
    ...(hasRest(mean) ? [[stepTerms.rest, restNs(mean)] as const] : []),
  ] as const;
  return (
    <Metrics>
      <Metric
        term={t.meanStep}
        value={formatDuration(mean.wall_ns)}
        note={[
          kind && kind !== "training" && structureTerms.kinds[kind],
          isSample && t.meanOfSample,
        ]
          .filter(Boolean)
          .join(" · ")}
      />
      {parts.map(([term, ns]) => (
        <Metric
          key={term[0]}
          term={term}
          value={formatPercent(ns / mean.wall_ns)}
          note={formatDuration(ns)}
        />
      ))}
    </Metrics>
  );
}

export function OverviewPage(props: PageProps) {
  const { run, captures, artifacts } = props;
  const [isSetting, setSetting] = useState(false);
  const findings = useFindings(run.id);
  const plan = useFetch<PlanReply>(`${runPath(run.id)}/plan`, { lang: language.value });
  const whole = useSteps(props, { by: "rank" });
  const steps = whole.data;
  const health = useHealth(run.id);
  const hasSteps = !!steps?.rows.length;
  const usual = useMemo(() => ofLongestKind(steps?.rows ?? []), [steps]);
  const slowRanks = useMemo(
    () =>
      (findings.data?.items ?? []).flatMap((f) =>
        f.code === "slow_rank" ? (f.subject.rank ?? []) : [],
      ),
    [findings.data],
  );

  return (
    <div class="page">
      <header class="verdict">
        <div class="spacer">
          <p class="muted">
            {t.facts(captures.length, steps?.numbers.length ?? 0)}
            {artifacts.length > 0 && (
              <>
                {" "}
                · <a href={pageHref(run.id, "artifacts")}>{t.artifacts(artifacts.length)}</a>
              </>
            )}
            {health.data && <HealthBadge health={health.data} />}
            {labelList(run.labels).map((label) => (
              <Badge key={label}>{label}</Badge>
            ))}
          </p>
          {findings.data?.job && <p class="job">{findings.data.job}</p>}
          <h1>{findings.data?.diagnosis}</h1>
        </div>
        {can("editor") && (
          <button type="button" class="button" onClick={() => setSetting(true)}>
            <Icon name="settings" />
            {t.settings}
          </button>
        )}
      </header>
      {health.data && <HealthAlerts health={health.data} />}
      {hasSteps && <Headline rows={usual} isSample={steps.isSample} />}
      {plan.data && <Plan run={run.id} plan={plan.data} />}
      {hasSteps && <StepPicture run={run.id} rows={usual} />}
      <div class={captures.length > 0 ? "columns overview" : "rows"}>
        <Card title={t.findings} note={t.findingsNote}>
          <Loaded from={findings}>
            {(loaded) => <FindingList run={run.id} findings={loaded} />}
          </Loaded>
        </Card>
        {captures.length > 0 ? (
          <StepChart {...props} whole={whole} slowRanks={slowRanks} />
        ) : (
          <ArtifactTable {...props} />
        )}
      </div>
      {hasSteps && <StepTable run={run.id} />}
      <HealthReport health={health} />
      {isSetting && <SettingsDialog run={run} onClose={() => setSetting(false)} />}
    </div>
  );
}
