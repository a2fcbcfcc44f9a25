// Step time as stacked bars, per rank or per step. A click goes from a mean to what it was made
// of, and from one step of one rank to the timeline.
import { useMemo } from "preact/hooks";
import type { RunStepTime } from "#api";
import { StackedBars } from "../../chart/StackedBars";
import { Segmented } from "../../components/Controls";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Card } from "../../components/Layout";
import { Picker } from "../../components/Picker";
import { Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { runPath } from "../../kit/api";
import type { Fetched } from "../../kit/fetch";
import { language } from "../../kit/i18n";
import { timelineHref } from "../../kit/links";
import { groupBy } from "../../kit/lists";
import type { Query } from "../../kit/query";
import { follow, useRoute } from "../../kit/router";
import type { PageProps } from "../../kit/types";
import { captureNames } from "../shared/captures";
import { Missing } from "../shared/health";
import { useRankName } from "../shared/rankNames";
import { StepPicker, StepsPager, setScope, useChoice, useStepsPage } from "../shared/Scope";
import { meanTimes, type StepTimes, stepNamer } from "../shared/steps";
import { stepParts, stepTerms } from "../shared/stepTerms";
import { type Steps, useSteps } from "../shared/useSteps";
import { t } from "./text";

interface Bar extends StepTimes {
  name: string;
  first: RunStepTime;
  isMean: boolean;
}

function stepHref(run: string, step: RunStepTime): string | null {
  const [start, end] = [step.wall_start_ns ?? step.start_ns, step.wall_end_ns ?? step.end_ns];
  return start ? timelineHref(run, { capture: step.capture, start, end }) : null;
}

export function barsOf(
  { by, rows }: Pick<Steps, "by" | "rows">,
  names: Map<string, string>,
): Bar[] {
  const bar = (name: string, members: RunStepTime[]): Bar[] =>
    members[0]
      ? [{ ...meanTimes(members), name, first: members[0], isMean: members.length > 1 }]
      : [];
  if (by === "rank") {
    const groups = groupBy(rows, (row) => row.capture);
    return [...names].flatMap(([id, name]) => bar(name, groups.get(id) ?? []));
  }
  const ofOneCapture = rows.every((row) => row.capture === rows[0]?.capture);

  const groups = groupBy(rows, stepNamer(ofOneCapture ? rows : []));
  return [...groups].flatMap(([name, members]) => bar(name, members));
}

interface StepChartProps extends PageProps {
  /** Every rank over all steps, which the page has loaded anyway. */
  whole: Fetched<Steps>;
  slowRanks: readonly number[];
}

export function StepChart({ whole, slowRanks, ...props }: StepChartProps) {
  const { run, captures } = props;
  const { params } = useRoute();
  const several = captures.length > 1;
  const by = useChoice<"rank" | "step">("by", several ? ["rank", "step"] : ["step"]);
  const only = params.get(by === "rank" ? "step" : "capture");
  const isWhole = by === "rank" && !only;
  const page = useStepsPage();
  const narrowed = useSteps(props, isWhole ? null : { by, only, page });
  const steps = isWhole
    ? whole
    : { ...narrowed, data: narrowed.data ?? (several ? whole.data : undefined) };
  const names = useMemo(() => captureNames(captures), [captures, language.value]);
  const bars = useMemo(
    () => (steps.data ? barsOf(steps.data, names) : []),
    [steps.data, names, slowRanks],
  );

  const isMean = bars.some((bar) => bar.isMean);
  const meanNote = by === "rank" ? t.meanOfSteps : t.meanOfRanks;
  const meanHint = by === "rank" ? t.clickRank : t.clickStep;
  const regroup = (to: "rank" | "step", narrowing?: Query) =>
    setScope({ by: to, step: null, capture: null, bars: null, ...narrowing });
  const pick = ({ first, isMean }: Bar) => {
    if (isMean && by === "rank") regroup("step", { capture: first.capture });
    else if (isMean) regroup("rank", { step: first.step });
    else follow(stepHref(run.id, first));
  };
  const controls = several && (
    <>
      {by === "rank" ? (
        <StepPicker steps={steps.data?.numbers} />
      ) : (
        <Picker
          label={words.rank[0]}
          value={only ?? ""}
          choices={[["", t.allRanks], ...names]}
          onChange={(capture) => setScope({ capture })}
        />
      )}
      <Segmented
        label={t.oneBarPer}
        value={by}
        choices={[
          ["rank", t.byRank],
          ["step", t.byStep],
        ]}
        onChange={regroup}
      />
    </>
  );

  return (
    <Card
      title={t.stepTime}
      note={steps.data?.isSample ? t.meanOfSample : isMean && meanNote}
      controls={controls}
    >
      <Loaded from={steps}>
        {(loaded) =>
          bars.length === 0 ? (
            <Missing run={run.id} analysis="steps" />
          ) : (
            <StackedBars<Bar>
              label={t.stepTime}
              rows={bars}
              name={(bar) => bar.name}
              parts={stepParts(bars)}
              marked={({ first }) => loaded.by === "rank" && slowRanks.includes(first.rank ?? -1)}
              hint={isMean ? meanHint : words.clickForTimeline}
              onPick={pick}
            />
          )
        }
      </Loaded>
      {steps.data?.by === "step" && <StepsPager total={steps.data.total} />}
    </Card>
  );
}

export function StepTable({ run }: { run: string }) {
  const { params } = useRoute();
  const nameOf = useRankName();
  const column = columnsOf<RunStepTime>();
  return (
    <DataTable<RunStepTime>
      id="steps"
      title={t.stepTable}
      path={`${runPath(run)}/step-times`}
      query={{ step: params.get("step"), capture: params.get("capture") }}
      search={false}
      pageSize={10}
      columns={[
        { key: "rank", term: words.rank, cell: (row) => nameOf(row.rank, row.capture) },
        column.text("step", words.step),
        column.text("device", words.device),
        column.duration("preparing_ns", stepTerms.preparing),
        column.duration("before_step_ns", stepTerms.beforeStep),
        column.duration("computing_ns", stepTerms.computing),
        column.duration("overlapped_communication_ns", stepTerms.overlapped),
        column.duration("exposed_communication_ns", stepTerms.exposed),
        column.duration("bubble_ns", stepTerms.bubble),
        column.duration("free_ns", stepTerms.free),
        column.duration("wall_ns", stepTerms.wall, { bar: true }),
      ]}
      link={(row) => stepHref(run, row)}
      empty={<Missing run={run} analysis="steps" />}
    />
  );
}
