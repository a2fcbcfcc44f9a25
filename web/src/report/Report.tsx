// The overview of a run, with nothing that leads to another page.
import { useMemo } from "preact/hooks";
import type { PathName } from "#api";
import { Switches } from "../app/Switches";
import { StackedBars } from "../chart/StackedBars";
import { columnsOf } from "../components/columns";
import { Card } from "../components/Layout";
import { Table } from "../components/Table";
import { words } from "../components/words";
import { formatCount } from "../kit/format";
import { defineText, language } from "../kit/i18n";
import { useStore } from "../kit/store";
import { FindingList } from "../pages/overview/FindingList";
import { Headline } from "../pages/overview/Headline";
import { HealthAlerts, HealthBadge, HealthSummary } from "../pages/overview/HealthReport";
import { StepStrip } from "../pages/overview/StepPicture";
import { barsOf } from "../pages/overview/StepTime";
import { t as overview } from "../pages/overview/text";
import { captureNames } from "../pages/shared/captures";
import { t as healthText } from "../pages/shared/healthText";
import { RunCaptures } from "../pages/shared/rankNames";
import { stepParts } from "../pages/shared/stepTerms";
import { Plan } from "../pages/what_if/Plan";
import { causeName, t as whatIf } from "../pages/what_if/text";
import type { ReportData } from "./data";

const t = defineText(
  {
    madeBy: (version: string) => `A report by npuscope ${version}`,
    firstOf: (shown: string, all: string) => `The first ${shown} of ${all}`,
    path: "What takes most of the critical path",
    pathNote: "Over all steps that were replayed",
  },
  {
    madeBy: (version) => `由 npuscope ${version} 生成的报告`,
    firstOf: (shown, all) => `共 ${all} 项，列出前 ${shown} 项`,
    path: "关键路径上耗时最多的工作",
    pathNote: "统计所有重放的 Step",
  },
);

function StepBars({ data, by }: { data: ReportData; by: "rank" | "step" }) {
  const bars = useMemo(() => {
    const rows = [...data.steps].sort((a, b) => (a.step ?? 0) - (b.step ?? 0));
    return barsOf({ by, rows }, captureNames(data.captures));
  }, [language.value]);
  if (bars.length < 2) return null;
  const title = `${overview.stepTime} · ${by === "rank" ? overview.byRank : overview.byStep}`;
  const mean = by === "rank" ? overview.meanOfSteps : overview.meanOfRanks;
  const note = data.is_sample ? overview.meanOfSample : bars.some((bar) => bar.isMean) && mean;
  return (
    <Card title={title} note={note}>
      <StackedBars label={title} rows={bars} name={(bar) => bar.name} parts={stepParts(bars)} />
    </Card>
  );
}

function PathNames({ rows }: { rows: PathName[] }) {
  const column = columnsOf<PathName>();
  if (rows.length === 0) return null;
  return (
    <Card title={t.path} note={t.pathNote}>
      <Table
        label={t.path}
        rows={rows}
        columns={[
          { ...column.name("name", words.name), cell: (row) => row.name ?? causeName(row.cause) },
          column.text("cause", whatIf.cause, causeName),
          column.duration("duration_ns", words.duration, { bar: true }),
        ]}
      />
    </Card>
  );
}

export function Report({ data }: { data: ReportData }) {
  const { diagnosis, job, findings, finding_count, plan, health } = data[useStore(language)];
  const hasSteps = data.steps.length > 0;
  const isCut = finding_count > findings.length;
  return (
    <RunCaptures.Provider value={data.captures}>
      <header class="top-bar">
        <span class="brand">{data.name}</span>
        <span class="spacer" />
        <span class="muted">{t.madeBy(data.version)}</span>
        <Switches />
      </header>
      <main>
        <div class="page">
          <header class="verdict">
            <div class="spacer">
              <p>
                <HealthBadge health={health} />
              </p>
              {job && <p class="job">{job}</p>}
              <h1>{diagnosis}</h1>
            </div>
          </header>
          <HealthAlerts health={health} />
          {hasSteps && <Headline rows={data.steps} isSample={data.is_sample} />}
          <Plan plan={plan} />
          {hasSteps && <StepStrip rows={data.steps} all={data.model_parts} />}
          <Card
            title={overview.findings}
            note={
              isCut
                ? t.firstOf(formatCount(findings.length), formatCount(finding_count))
                : overview.findingsNote
            }
          >
            <FindingList findings={{ items: findings, total: findings.length }} />
          </Card>
          <div class="columns">
            <StepBars data={data} by="rank" />
            <StepBars data={data} by="step" />
          </div>
          <PathNames rows={data.path_names} />
          <Card id="health" title={healthText.title}>
            <HealthSummary {...health} />
          </Card>
        </div>
      </main>
    </RunCaptures.Provider>
  );
}
