// Every gap in the device's work, by cause.
import type { IdleCulprit, IdleGap, IdlePart, IdleStep, WithIdleTotals } from "#api";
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
import { sum } from "../../kit/lists";
import { useRoute } from "../../kit/router";
import type { Token } from "../../kit/theme";
import type { Capture, List, PageProps } from "../../kit/types";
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

/** None of them is the colour of computing, of communication, or of waiting for ranks. */
const COLORS = {
  host: "violet",
  synchronization: "pink",
  compilation: "green",
  data_loading: "teal",
  garbage_collection: "brown",
  graph_capture: "olive",
  profiler: "plum",
  copy: "mint",
  stream_wait: "lilac",
  launch_overhead: "yellow",
  unknown: "grey",
  unrecorded: "sand",
} satisfies Record<IdleGap["cause"], Token>;

type Cause = keyof typeof COLORS;
const CAUSES = Object.keys(COLORS) as Cause[];

type IdleSteps = List<IdleStep> & WithIdleTotals;

type Blamed = IdleCulprit | IdleGap | IdlePart;

/** The timeline with the gap selected, and as much time again on either side. */
function gapHref(run: string, capture: Capture, start: string, durationNs: number): string {
  const at = (share: number) => addNs(start, Math.floor(share * durationNs));
  return timelineHref(run, {
    capture: capture.id,
    gap: addNs(at(0.5), -capture.clock_offset_ns),
    start: at(-1),
    end: at(2),
  });
}

function blameColumns(): Column<Blamed>[] {
  const column = columnsOf<Blamed>();
  const cause = ({ cause, ...row }: Blamed) => (
    <>
      <Swatch color={COLORS[cause] ?? "grey"} />
      {t.causes[cause]?.[0] ?? cause}{" "}
      {"is_before_step" in row && row.is_before_step && <Badge>{stepTerms.beforeStep[0]}</Badge>}
      {"is_last_wait" in row && row.is_last_wait && <Badge tone="danger">{t.lastWait[0]}</Badge>}
    </>
  );
  return [
    { key: "cause", term: t.cause, cell: cause },
    column.name("name", t.culprit),
    column.path("call_site", t.callSite),
  ];
}

function Causes({ totals, by_cause }: WithIdleTotals) {
  const all = sum(Object.values(by_cause), (ns) => ns);
  const largest = CAUSES.map((cause) => ({ cause, ns: by_cause[cause] ?? 0 }))
    .filter(({ ns }) => ns > 0)
    .sort((a, b) => b.ns - a.ns);
  const outside = totals.before_step_ns + totals.last_wait_ns;
  return (
    <Metrics>
      <Metric
        term={t.idle}
        value={formatDuration(all)}
        note={outside > 0 && t.inSteps(formatDuration(totals.free_ns))}
      />
      {largest.slice(0, 4).map(({ cause, ns }) => (
        <Metric
          key={cause}
          term={t.causes[cause]}
          value={formatDuration(ns)}
          note={formatPercent(ns / all)}
        />
      ))}
    </Metrics>
  );
}

function Idle({
  run,
  capture,
  path,
  items: steps,
  totals,
  by_cause,
  total,
}: CaptureScope & IdleSteps) {
  const step = useRoute().params.get("step");
  const numbers = useStepNumbers(path);
  const found = CAUSES.filter((cause) => totals[`${cause}_ns`] > 0);
  const causes = CAUSES.filter((cause) => by_cause[cause]);
  if (causes.length === 0) {
    const hasWork = capture.kernels > 0 || capture.devices.length > 0;
    return hasWork ? (
      <Empty title={t.none}>{t.neverIdle}</Empty>
    ) : (
      <Missing run={run} analysis="idle" />
    );
  }

  const filters: Filter[] = [
    { key: "cause", all: t.allCauses, choices: causes.map((cause) => [cause, t.causes[cause][0]]) },
  ];
  // Tables give each step's idle time, but only a timeline has its gaps.
  const empty =
    capture.source === "summary" ? <Missing run={run} analysis="idle" /> : <Empty title={t.none} />;
  const culprit = columnsOf<IdleCulprit>();
  const gap = columnsOf<IdleGap>();
  const part = columnsOf<IdlePart>();
  return (
    <>
      <Causes totals={totals} by_cause={by_cause} />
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
            ...(totals.last_wait_ns > 0
              ? [
                  {
                    term: t.lastWait,
                    color: "danger" as const,
                    value: (row: IdleStep) => row.last_wait_ns,
                  },
                ]
              : []),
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
        link={(row) => gapHref(run, capture, row.start_ns, row.longest_ns)}
        empty={empty}
      />
      <DataTable<IdleGap>
        id="gaps"
        title={t.gaps}
        note={t.gapsNote}
        path={`${path}/idle/gaps`}
        query={{ step }}
        sort="-duration_ns"
        pageSize={10}
        filters={filters}
        controls={<StepPicker steps={numbers} />}
        columns={[
          ...blameColumns(),
          gap.duration("culprit_ns", t.culpritTime),
          gap.count("parts", t.partCount),
          gap.text("step", words.step),
          startColumn(capture),
          gap.duration("duration_ns", words.duration, { bar: true }),
        ]}
        link={(row) => gapHref(run, capture, row.start_ns, row.duration_ns)}
        empty={empty}
      />
      <DataTable<IdlePart>
        id="parts"
        title={t.parts}
        note={t.partsNote}
        path={`${path}/idle/parts`}
        sort="-duration_ns"
        pageSize={10}
        filters={filters}
        columns={[
          ...blameColumns(),
          startColumn(capture),
          part.duration("duration_ns", words.duration, { bar: true }),
        ]}
        link={(row) => gapHref(run, capture, row.start_ns, row.duration_ns)}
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
