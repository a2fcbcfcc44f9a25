// A run, or a topology with no times. The URL's `item` is the selected task's id, and `focus` that
// of the task that the drawing is around.
import { useEffect } from "preact/hooks";
import type { OpCore, OpLeaf, OpRun, OpRunView, OpTask, OpTaskNode } from "#api";
import { StackedBars } from "../../chart/StackedBars";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { IconButton } from "../../components/Icon";
import { Card, Metric, Metrics } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { useFetch, useFetchAll } from "../../kit/fetch";
import { formatCount, formatDuration, formatPercent } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { artifactHref, timelineHref } from "../../kit/links";
import { hrefWith, navigate, setParams, useRoute } from "../../kit/router";
import type { Token } from "../../kit/theme";
import type { ArtifactProps, List } from "../../kit/types";
import { type Box, Diagram } from "./Diagram";
import { Details, revealDiagram, sourceColumn, sourceOf } from "./parts";
import { t } from "./text";

const CORE_TYPES: Record<string, Token> = { AIC: "orange", AIV: "green" };

type Scope = ArtifactProps & { summary: OpRun };

const nameOf = ({ seq, task }: OpTask) => `Task ${seq > 0 ? `${seq}-` : ""}${task}`;
const coreOf = ({ core_type, block }: OpTask | OpCore) =>
  block === null ? core_type : `${core_type} ${block}`;
const taskHref = (id: number) => hrefWith({ item: id, focus: id });

function Figures({ summary }: Scope) {
  const { span_ns, critical_path_ns, schedule_delay_ns, utilisation_percent } = summary;
  const share = (ns: number | null) => ns !== null && span_ns > 0 && formatPercent(ns / span_ns);
  if (summary.tasks === 0) {
    return (
      <Metrics>
        <Metric term={t.tasks} value={formatCount(summary.topo_tasks)} />
        <Metric term={t.dependencies} value={formatCount(summary.topo_edges)} />
        <Metric term={t.depth} value={formatCount(summary.depth)} />
      </Metrics>
    );
  }
  return (
    <Metrics>
      <Metric
        term={t.span}
        value={formatDuration(span_ns)}
        note={t.taskCount(formatCount(summary.tasks))}
      />
      <Metric
        term={t.utilisation}
        value={formatPercent(utilisation_percent === null ? null : utilisation_percent / 100)}
        note={t.coresUsed(summary.lanes_with_tasks, summary.lanes)}
      />
      <Metric
        term={t.criticalPath}
        value={formatDuration(critical_path_ns)}
        note={share(critical_path_ns)}
      />
      <Metric
        term={t.scheduleDelay}
        value={formatDuration(schedule_delay_ns)}
        note={share(schedule_delay_ns)}
      />
      <Metric term={t.violations} value={formatCount(summary.order_violations)} />
      <Metric
        term={t.tickRate}
        value={formatCount(summary.ticks_per_us)}
        note={wordsFor(t.rateSources, summary.tick_rate_source)}
      />
    </Metrics>
  );
}

function Cores({ path }: Scope) {
  const cores = useFetchAll<OpCore>(`${path}/cores`, { sort: "block" });
  return (
    <Card title={t.byCore}>
      <Loaded from={cores}>
        {(rows) => (
          <StackedBars
            label={t.byCore}
            rows={rows}
            name={(core) => coreOf(core) ?? ""}
            parts={[
              { term: t.busy, color: "blue", value: (core) => core.busy_ns },
              { term: t.scheduleWait, color: "vermilion", value: (core) => core.wait_schedule_ns },
              { term: t.predecessorWait, color: "grey", value: (core) => core.wait_predecessor_ns },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

function boxOf(task: OpTaskNode): Box {
  const leaf = task.leaf?.match(/leaf\d+/)?.[0] ?? task.leaf ?? task.leaf_hash;
  return {
    key: String(task.id),
    title: [nameOf(task), task.duration_ns !== null && formatDuration(task.duration_ns)]
      .filter(Boolean)
      .join(" · "),
    note: [coreOf(task), task.label ?? leaf].filter(Boolean).join(" · "),
    tints: [[CORE_TYPES[task.core_type ?? ""] ?? "grey", 1]],
    isCritical: task.is_critical,
    onPick: () => setParams({ item: task.id, ...(task.hidden_edges > 0 && { focus: task.id }) }),
  };
}

/** Along the critical path, in the order that its tasks ran. */
function CriticalPath({ path, id }: { path: string; id: number }) {
  const tasks =
    useFetchAll<OpTask>(`${path}/tasks`, { is_critical: true, sort: "start_ns" }).data ?? [];
  const place = tasks.findIndex((task) => task.id === id);
  const step = (icon: "left" | "right", label: string, to: OpTask | undefined) => (
    <IconButton
      icon={icon}
      label={label}
      disabled={!to}
      onClick={() => to && navigate(taskHref(to.id))}
    />
  );
  return place < 0 ? null : (
    <p class="path-steps">
      {step("left", t.previousOnPath, tasks[place - 1])}
      {t.placeOnPath(place + 1, tasks.length)}
      {step("right", t.nextOnPath, tasks[place + 1])}
    </p>
  );
}

function TaskDetails({ run, artifact, path, summary: { program }, id }: Scope & { id: string }) {
  const task = useFetch<List<OpTask>>(`${path}/tasks`, { id }).data?.items[0];
  if (!task) return <aside class="diagram-details" />;
  const call = { function: task.root_function, op: task.call_index, focus: task.call_index };
  return (
    <Details
      title={nameOf(task)}
      onClose={() => setParams({ item: null })}
      facts={[
        [t.leaf, task.leaf ?? task.leaf_hash],
        [t.label, task.label],
        [t.source, sourceOf(task)],
        [t.core, coreOf(task)],
        [words.duration, formatDuration(task.duration_ns)],
        [t.scheduleWait, formatDuration(task.wait_schedule_ns)],
        [t.predecessorWait, formatDuration(task.wait_predecessor_ns)],
      ]}
    >
      {task.is_critical && <CriticalPath path={path} id={task.id} />}
      {program && task.leaf_function !== null && (
        <a class="button" href={artifactHref(run.id, program, { function: task.leaf_function })}>
          {t.openLeaf}
        </a>
      )}
      {program && task.call_index !== null && (
        <a class="button" href={artifactHref(run.id, program, call)}>
          {t.openCall}
        </a>
      )}
      {task.slice !== null && (
        <a
          class="button"
          href={timelineHref(run.id, {
            artifact: artifact.id,
            capture: artifact.id,
            slice: task.slice,
          })}
        >
          {t.openSlice}
        </a>
      )}
    </Details>
  );
}

function Topology(scope: Scope) {
  const { params } = useRoute();
  const item = params.get("item");
  const focus = params.get("focus");
  const view = useFetch<OpRunView>(`${scope.path}/view`, { focus });
  useEffect(() => {
    if (item === null) return;
    revealDiagram();
    // A finding's link names only the task.
    if (focus === null && !view.data) setParams({ focus: item }, { replace: true });
  }, [item]);
  return (
    <Card id="diagram" title={t.dependencies[0]}>
      <Loaded from={view}>
        {(data) => (
          <Diagram
            view={data}
            boxOf={boxOf}
            selected={item ?? undefined}
            legend={Object.entries(CORE_TYPES).map(([type, color]) => ({ term: [type], color }))}
          >
            {item !== null && <TaskDetails {...scope} id={item} />}
          </Diagram>
        )}
      </Loaded>
    </Card>
  );
}

function Leaves({ path }: Scope) {
  const column = columnsOf<OpLeaf>();
  return (
    <DataTable<OpLeaf>
      id="leaves"
      title={t.byLeaf}
      path={`${path}/leaves`}
      sort="-critical_ns"
      pageSize={7}
      columns={[
        column.name("leaf", t.leaf),
        sourceColumn(),
        column.count("tasks", t.tasks),
        column.duration("max_ns", words.longest),
        column.duration("total_ns", words.total),
        column.duration("critical_ns", t.onCriticalPath, { bar: true }),
      ]}
      link={(leaf) => taskHref(leaf.longest_task)}
      empty={<Empty title={t.none}>{t.noLeaves}</Empty>}
    />
  );
}

function Tasks({ path, summary }: Scope) {
  const { params } = useRoute();
  const item = params.get("item");
  const timedSort = params.get("tasks.is_critical") ? "start_ns" : "-duration_ns";
  const column = columnsOf<OpTask>();
  const isTimed = summary.tasks > 0;
  const times = [
    column.duration("wait_predecessor_ns", t.predecessorWait),
    column.duration("wait_schedule_ns", t.scheduleWait),
    column.duration("duration_ns", words.duration, { bar: true }),
  ];
  return (
    <DataTable<OpTask>
      id="tasks"
      title={t.tasks[0]}
      path={`${path}/tasks`}
      sort={isTimed ? timedSort : "id"}
      pageSize={10}
      filters={
        isTimed
          ? [{ key: "is_critical", all: t.anyPath, choices: [["true", t.onCriticalPath[0]]] }]
          : []
      }
      columns={[
        { key: "id", term: ["Task"], cell: nameOf },
        { ...column.name("leaf", t.leaf), cell: (task) => task.leaf ?? task.leaf_hash ?? "–" },
        { key: "block", term: t.core, cell: coreOf },
        sourceColumn(),
        ...(isTimed ? times : []),
      ]}
      link={({ id }) => taskHref(id)}
      selected={({ id }) => String(id) === item}
      empty={<Empty title={t.none} />}
    />
  );
}

export function Run(props: ArtifactProps) {
  const path = `${props.path}/op-run`;
  const summary = useFetch<OpRun>(path);
  return (
    <Loaded from={summary}>
      {(data) => {
        const scope = { ...props, path, summary: data };
        return (
          <>
            <Figures {...scope} />
            {data.tasks > 0 && <Cores {...scope} />}
            {data.tasks > 0 && <Leaves {...scope} />}
            <Topology {...scope} />
            <Tasks {...scope} />
          </>
        );
      }}
    </Loaded>
  );
}
