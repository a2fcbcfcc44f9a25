// Where a run opens: the verdict, the findings, step time and the health report.

import { useMemo, useState } from "preact/hooks";
import { Icon } from "../../components/Icon";
import { Badge, Card } from "../../components/Layout";
import { Loaded } from "../../components/Status";
import { apiUrl, runPath } from "../../kit/api";
import { useFetch } from "../../kit/fetch";
import { language } from "../../kit/i18n";
import { pageHref } from "../../kit/links";
import { can } from "../../kit/session";
import type { PageProps } from "../../kit/types";
import { ArtifactTable } from "../artifacts/ArtifactsPage";
import { labelList } from "../runs/labels";
import { useHealth } from "../shared/health";
import { ofLongestKind } from "../shared/steps";
import { useSteps } from "../shared/useSteps";
import { Plan, type PlanReply } from "../what_if/Plan";
import { FindingList, useFindings } from "./FindingList";
import { Headline } from "./Headline";
import { HealthAlerts, HealthBadge, HealthReport } from "./HealthReport";
import { SettingsDialog } from "./SettingsDialog";
import { StepPicture } from "./StepPicture";
import { StepChart, StepTable } from "./StepTime";
import { t } from "./text";
import "./overview.css";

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
        <a
          class="button"
          href={apiUrl(`${runPath(run.id)}/report.html`)}
          download=""
          title={t.reportHint}
        >
          <Icon name="download" />
          {t.report}
        </a>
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
