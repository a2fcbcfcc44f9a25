// The figures of a graph, and for a SuperKernel dump the options that can be tried.
import type { FusionCounts, TaskGraphDrawing } from "#api";
import { Select } from "../../components/Controls";
import { Badge, Card, Metric, Metrics, type Term } from "../../components/Layout";
import { formatCount } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { hrefWith, setParams } from "../../kit/router";
import { at } from "./graph";
import { t } from "./text";

export const WHAT_IFS = [
  "cube_cores",
  "vector_cores",
  "value_breaker_bypass",
  "task_breaker_bypass",
] as const;

const MAX_CORES = 65535;

function Matched({ drawing: { profile } }: { drawing: TaskGraphDrawing }) {
  if (!profile) return null;
  const value = `${formatCount(profile.matched_kernels)} / ${formatCount(profile.kernels)}`;
  return <Metric term={t.matched} value={value} />;
}

function WhatIf({ drawing: { options = {}, is_what_if } }: { drawing: TaskGraphDrawing }) {
  const cores = (key: string, label: string) => (
    <label>
      {label}
      <input
        type="number"
        min={0}
        max={MAX_CORES}
        value={options[key]}
        onChange={({ currentTarget: input }) =>
          input.reportValidity() && setParams({ [key]: input.value || null, graph: null })
        }
      />
    </label>
  );
  const bypass = (key: string, label: string, names: readonly string[]) => (
    <span>
      {label}
      <Select
        label={label}
        value={`${options[key]}`}
        choices={names.map((name, value) => [`${value}`, name])}
        onChange={(value) => setParams({ [key]: value, graph: null })}
      />
    </span>
  );
  return (
    <div class="task-graph-row divided">
      {cores("cube_cores", t.cubeCores)}
      {cores("vector_cores", t.vectorCores)}
      {bypass("value_breaker_bypass", "valueBreakerBypass", t.valueBypass)}
      {bypass("task_breaker_bypass", "taskBreakerBypass", t.taskBypass)}
      {is_what_if && (
        <a href={hrefWith(Object.fromEntries(WHAT_IFS.map((key) => [key, null])))}>{t.reset}</a>
      )}
    </div>
  );
}

export function FusionSummary({ drawing }: { drawing: TaskGraphDrawing }) {
  const { computed, recorded, error, approximate_because: doubts = [] } = drawing;
  const metric = (term: Term, read: (counts: FusionCounts) => number) => {
    const [ours, theirs] = [computed && read(computed), recorded && read(recorded)];
    const differs = theirs !== undefined && theirs !== ours;
    const note = differs && t.beside(formatCount(ours));
    return <Metric term={term} value={formatCount(theirs ?? ours)} note={note} />;
  };
  const source = drawing.is_what_if ? t.whatIf : recorded ? t.asRecorded : t.recomputed;
  return (
    <Card title={t.fusion} note={source}>
      <Metrics>
        {metric(t.kernels, (counts) => counts.kernels)}
        {metric(t.fused, (counts) => counts.fused_kernels)}
        {metric(t.superKernels, (counts) => counts.super_kernels)}
        {metric(t.launches, (of) => of.kernels - of.fused_kernels + of.super_kernels)}
        <Matched drawing={drawing} />
      </Metrics>
      {error && !recorded && (
        <div class="task-graph-row divided" role="alert">
          <Badge tone="danger">{t.rejected}</Badge>
          {wordsFor(t.errors, error)}
          {drawing.error_nodes?.slice(0, 8).map((node) => (
            <a key={node} href={hrefWith({ item: node })}>
              {t.task(node)}
            </a>
          ))}
        </div>
      )}
      {doubts.length > 0 && !drawing.error_nodes && (
        <div class="task-graph-row divided">
          <Badge tone="warning">{t.approximate}</Badge>
          {doubts.map((code) => wordsFor(t.doubts, code)).join(" ")}
        </div>
      )}
      {!drawing.error_nodes && <WhatIf drawing={drawing} />}
    </Card>
  );
}

export function AclSummary({ drawing }: { drawing: TaskGraphDrawing }) {
  const { shape, notify } = drawing.nodes;
  const count = (keep: (letter: string, place: number) => boolean) =>
    formatCount([...shape].filter(keep).length);
  return (
    <Card title={t.synchronization}>
      <Metrics>
        <Metric term={t.tasks} value={formatCount(shape.length)} />
        <Metric term={t.streams} value={formatCount(drawing.streams.length)} />
        <Metric term={t.pairs} value={count((_, place) => at(notify, place) >= 0)} />
        <Metric
          term={t.unpairedWaits}
          value={count((letter, place) => letter === "w" && at(notify, place) < 0)}
        />
        <Metric term={t.blocked} value={count((letter) => letter === "b")} />
        <Matched drawing={drawing} />
      </Metrics>
    </Card>
  );
}
