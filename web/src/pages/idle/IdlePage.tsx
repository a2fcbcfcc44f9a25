// Every gap in the device's work, by cause.
import type { IdleCulprit, IdleGap, IdleStep, WithIdleTotals } from "#api";
import { Swatch } from "../../chart/Chart";
import { StackedBars } from "../../chart/StackedBars";
import { columnsOf } from "../../components/columns";
import { DataTable, type Filter } from "../../components/DataTable";
import { Badge, Card, Metric, Metrics, Page } from "../../components/Layout";
import { pageQuery } from "../../components/Pager";
import { Empty, Loaded } from "../../components/Status";
import type { Column } from "../../components/Table";
import { words } from "../../components/words";
import { useFetch } from "../../kit/fetch";
import { addNs, formatDuration, formatPercent } from "../../kit/format";
import { timelineHref } from "../../kit/links";
import { useRoute } from "../../kit/router";
import type { Token } from "../../kit/theme";
import type { List, PageProps } from "../../kit/types";
import { startColumn } from "../shared/captures";
import { Missing } from "../shared/health";
import {
  type CaptureScope,
  StepPicker,
  StepsPager,
  setScope,
  useCaptureScope,
  useStepsPage,
} from "../shared/Scope";
import { useStepNumbers } from "../shared/stepNumbers";
import { ROW_BUDGET, stepNamer } from "../shared/steps";
import { stepTerms } from "../shared/stepTerms";
import { t } from "./text";

const COLORS = {
  host: "blue",
  synchronization: "orange",
  compilation: "green",
  data_loading: "pink",
  garbage_collection: "vermilion",
  copy: "sky",
  stream_wait: "violet",
  launch_overhead: "yellow",
  unknown: "grey",
} satisfies Record<string, Token>;

type Cause = keyof typeof COLORS;
const CAUSES = Object.keys(COLORS) as Cause[];

type IdleSteps = List<IdleStep> & WithIdleTotals;

type Blamed = IdleCulprit | IdleGap;

/** The timeline with the gap selected, and as much time again on either side. */
function gapHref(run: string, capture: string, start: string, durationNs: number): string {
  const at = (share: number) => addNs(start, Math.floor(share * durationNs));
  return timelineHref(run, { capture, gap: at(0.5), start: at(-1), end: at(2) });
}

function blameColumns(): Column<Blamed>[] {
  const column = columnsOf<Blamed>();
  const cause = ({ cause, is_before_step }: Blamed) => (
    <>
      <Swatch color={COLORS[cause] ?? "grey"} />
      {t.causes[cause]?.[0] ?? cause} {is_before_step && <Badge>{stepTerms.beforeStep[0]}</Badge>}
    </>
  );
  return [
    { key: "cause", term: t.cause, cell: cause },
    column.name("name", t.culprit),
    column.name("call_site", t.callSite),
  ];
}

function Causes({ totals, found }: { totals: IdleStep; found: Cause[] }) {
  const free = totals.free_ns;
  const largest = found
    .map((cause) => ({ cause, ns: totals[`${cause}_ns`] }))
    .sort((a, b) => b.ns - a.ns);
  return (
    <Metrics>
      <Metric term={t.idle} value={formatDuration(free)} />
      {largest.slice(0, 4).map(({ cause, ns }) => (
        <Metric
          key={cause}
          term={t.causes[cause]}
          value={formatDuration(ns)}
          note={formatPercent(ns / free)}
        />
      ))}
      <Metric term={stepTerms.beforeStep} value={formatDuration(totals.before_step_ns)} />
    </Metrics>
  );
}

function Idle({ run, capture, path, items: steps, totals, total }: CaptureScope & IdleSteps) {
  const step = useRoute().params.get("step");
  const numbers = useStepNumbers(path);
  const found = CAUSES.filter((cause) => totals[`${cause}_ns`] > 0);
  if (found.length === 0 && totals.before_step_ns === 0)
    return <Empty title={t.none}>{t.neverIdle}</Empty>;

  const filters: Filter[] = [
    { key: "cause", all: t.allCauses, choices: CAUSES.map((cause) => [cause, t.causes[cause][0]]) },
  ];
  // Tables give each step's idle time, but only a timeline has its gaps.
  const empty =
    capture.source === "summary" ? <Missing run={run} analysis="idle" /> : <Empty title={t.none} />;
  const culprit = columnsOf<IdleCulprit>();
  const gap = columnsOf<IdleGap>();
  return (
    <>
      <Causes totals={totals} found={found} />
      <Card title={t.byStep}>
        <StackedBars
          label={t.byStep}
          rows={steps}
          name={stepNamer(steps)}
          parts={[
            ...found.map((cause) => ({
              term: t.causes[cause],
              color: COLORS[cause],
              value: (row: IdleStep) => row[`${cause}_ns`],
            })),
            { term: stepTerms.beforeStep, color: "muted", value: (row) => row.before_step_ns },
          ]}
          hint={t.clickStep}
          onPick={(row) => {
            setScope({ step: row.step });
            document.getElementById("gaps")?.scrollIntoView({ behavior: "smooth" });
          }}
        />
        <StepsPager total={total ?? undefined} />
      </Card>
      <DataTable<IdleCulprit>
        id="culprits"
        title={t.culprits}
        note={t.culpritsNote}
        path={`${path}/idle/culprits`}
        sort="-total_ns"
        pageSize={10}
        filters={filters}
        columns={[
          ...blameColumns(),
          culprit.count("count", t.gapCount),
          culprit.duration("longest_ns", words.longest),
          culprit.duration("total_ns", words.total, { bar: true }),
        ]}
        link={(row) => gapHref(run, capture.id, row.start_ns, row.longest_ns)}
        empty={empty}
      />
      <DataTable<IdleGap>
        id="gaps"
        title={t.gaps}
        path={`${path}/idle/gaps`}
        query={{ step }}
        sort="-duration_ns"
        pageSize={10}
        filters={filters}
        controls={<StepPicker steps={numbers} />}
        columns={[
          ...blameColumns(),
          gap.text("step", words.step),
          startColumn(capture),
          gap.duration("duration_ns", words.duration, { bar: true }),
        ]}
        link={(row) => gapHref(run, capture.id, row.start_ns, row.duration_ns)}
        empty={empty}
      />
    </>
  );
}

function IdleOfCapture(scope: CaptureScope) {
  const steps = useFetch<IdleSteps>(`${scope.path}/idle`, pageQuery(useStepsPage(), ROW_BUDGET));
  return (
    <Loaded from={steps}>
      {(loaded) =>
        loaded.total ? <Idle {...scope} {...loaded} /> : <Missing run={scope.run} analysis="idle" />
      }
    </Loaded>
  );
}

export function IdlePage(props: PageProps) {
  const { scope, picker } = useCaptureScope(props);
  return (
    <Page title={t.title} lead={t.lead} controls={picker}>
      <IdleOfCapture {...scope} />
    </Page>
  );
}
