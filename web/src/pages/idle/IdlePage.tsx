// Every gap in the device's work, by cause.
import { useMemo } from "preact/hooks";
import { Swatch } from "../../chart/Chart";
import { StackedBars } from "../../chart/StackedBars";
import { columnsOf } from "../../components/columns";
import { DataTable, type Filter } from "../../components/DataTable";
import { Card, Metric, Metrics, Page } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import type { Column } from "../../components/Table";
import { useFetchAll } from "../../kit/fetch";
import { formatDuration, formatPercent } from "../../kit/format";
import { useRoute } from "../../kit/router";
import type { Token } from "../../kit/theme";
import type { PageProps } from "../../kit/types";
import { spanHref, startColumn } from "../shared/captures";
import { Missing } from "../shared/health";
import { type CaptureScope, StepPicker, setScope, useCaptureScope } from "../shared/Scope";
import { stepNamer, sum } from "../shared/steps";
import { words } from "../shared/words";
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

type IdleStep = { step: number | null; device: number | null; free_ns: number } & {
  [cause in Cause as `${cause}_ns`]: number;
};

interface Blamed {
  cause: Cause;
  name: string | null;
  call_site: string | null;
  start_ns: string;
}

interface Culprit extends Blamed {
  count: number;
  total_ns: number;
  longest_ns: number;
}

interface Gap extends Blamed {
  step: number | null;
  duration_ns: number;
}

function blameColumns(): Column<Blamed>[] {
  const column = columnsOf<Blamed>();
  const cause = ({ cause }: Blamed) => (
    <>
      <Swatch color={COLORS[cause] ?? "grey"} />
      {t.causes[cause]?.[0] ?? cause}
    </>
  );
  return [
    { key: "cause", term: t.cause, cell: cause },
    column.name("name", t.culprit),
    column.name("call_site", t.callSite),
  ];
}

function Causes({ steps, found }: { steps: IdleStep[]; found: Cause[] }) {
  const free = sum(steps, (step) => step.free_ns);
  const totals = found
    .map((cause) => ({ cause, ns: sum(steps, (step) => step[`${cause}_ns`]) }))
    .sort((a, b) => b.ns - a.ns);
  return (
    <Metrics>
      <Metric term={t.idle} value={formatDuration(free)} />
      {totals.slice(0, 5).map(({ cause, ns }) => (
        <Metric
          key={cause}
          term={t.causes[cause]}
          value={formatDuration(ns)}
          note={formatPercent(ns / free)}
        />
      ))}
    </Metrics>
  );
}

function Idle({ run, capture, path, steps }: CaptureScope & { steps: IdleStep[] }) {
  const step = useRoute().params.get("step");
  const found = useMemo(
    () => CAUSES.filter((cause) => steps.some((row) => row[`${cause}_ns`] > 0)),
    [steps],
  );
  if (found.length === 0) return <Empty title={t.none}>{t.neverIdle}</Empty>;

  const filters: Filter[] = [
    { key: "cause", all: t.allCauses, choices: found.map((cause) => [cause, t.causes[cause][0]]) },
  ];
  const culprit = columnsOf<Culprit>();
  const gap = columnsOf<Gap>();
  return (
    <>
      <Causes steps={steps} found={found} />
      <Card title={t.byStep}>
        <StackedBars
          label={t.byStep}
          rows={steps}
          name={stepNamer(steps)}
          parts={found.map((cause) => ({
            term: t.causes[cause],
            color: COLORS[cause],
            value: (row: IdleStep) => row[`${cause}_ns`],
          }))}
          hint={t.clickStep}
          onPick={(row) => {
            setScope({ step: row.step });
            document.getElementById("gaps")?.scrollIntoView({ behavior: "smooth" });
          }}
        />
      </Card>
      <DataTable<Culprit>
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
        link={(row) => spanHref(run, capture.id, row.start_ns, row.longest_ns)}
        empty={<Empty title={t.none} />}
      />
      <DataTable<Gap>
        id="gaps"
        title={t.gaps}
        path={`${path}/idle/gaps`}
        query={{ step }}
        sort="-duration_ns"
        pageSize={10}
        filters={filters}
        controls={<StepPicker steps={steps.map((row) => row.step)} />}
        columns={[
          ...blameColumns(),
          gap.count("step", words.step),
          startColumn(capture),
          gap.duration("duration_ns", t.duration, { bar: true }),
        ]}
        link={(row) => spanHref(run, capture.id, row.start_ns, row.duration_ns)}
        empty={<Empty title={t.none} />}
      />
    </>
  );
}

function IdleOfCapture(scope: CaptureScope) {
  const steps = useFetchAll<IdleStep>(`${scope.path}/idle`);
  return (
    <Loaded from={steps}>
      {(rows) =>
        rows.length > 0 ? (
          <Idle {...scope} steps={rows} />
        ) : (
          <Missing run={scope.run} analysis="idle" />
        )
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
