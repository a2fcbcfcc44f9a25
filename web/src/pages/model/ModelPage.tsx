// The model behind the kernels: its iterations, what one is made of, and its modules.
import type { DecodeBatch, Iteration, IterationKind, ModelPart, Module, Serving } from "#api";
import { Segmented } from "../../components/Controls";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Metric, Metrics, Page } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { useFetchAll } from "../../kit/fetch";
import { addNs, formatCount, formatDuration, formatPercent } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { timelineHref } from "../../kit/links";
import { useRoute } from "../../kit/router";
import type { PageProps } from "../../kit/types";
import { Missing } from "../shared/health";
import { type CaptureScope, setScope, useCaptureScope } from "../shared/Scope";
import { structureTerms } from "../shared/structure";
import { Breakdown, LayerChart } from "./Breakdown";
import { t } from "./text";
import "./model.css";

const CHOSEN = ["phase", "layer", "category"];
const kindName = (kind: string | null) => wordsFor(structureTerms.kinds, String(kind));

function KindMetrics({ kind }: { kind: IterationKind }) {
  const layers = kind.dense_layers + kind.moe_layers;
  return (
    <Metrics>
      <Metric
        term={t.iterations}
        value={formatCount(kind.iterations)}
        note={`${kindName(kind.kind)} · ${t.sources[kind.source]}`}
      />
      <Metric
        term={t.median}
        value={formatDuration(kind.median_ns)}
        note={kind.iterations > 1 && `p99 ${formatDuration(kind.p99_ns)}`}
      />
      {layers > 0 && (
        <Metric
          term={t.layers}
          value={layers}
          note={t.layerKinds(kind.dense_layers, kind.moe_layers)}
        />
      )}
      {kind.tokens !== null && (
        <Metric
          term={t.tokens}
          value={formatCount(kind.tokens)}
          note={t.each(formatDuration(kind.time_per_token_ns))}
        />
      )}
      {kind.gap_ns !== null && <Metric term={t.gap} value={formatDuration(kind.gap_ns)} />}
      {kind.graph_ratio !== null && kind.kind !== "training" && (
        <Metric term={t.replayed} value={formatPercent(kind.graph_ratio)} />
      )}
    </Metrics>
  );
}

function ServingMetrics({ serving }: { serving: Serving }) {
  return (
    <Metrics>
      <Metric term={t.perToken} value={formatDuration(serving.median_ns)} note={t.isMedian} />
      <Metric term={["p90"]} value={formatDuration(serving.p90_ns)} />
      <Metric term={["p99"]} value={formatDuration(serving.p99_ns)} />
      {serving.prefill_delay_ns !== null && (
        <Metric
          term={t.prefillDelay}
          value={formatDuration(serving.prefill_delay_ns)}
          note={t.ofIntervals(serving.delayed_intervals, serving.intervals)}
        />
      )}
    </Metrics>
  );
}

function Tables({ run, capture, path, kind }: CaptureScope & { kind: IterationKind }) {
  const batch = columnsOf<DecodeBatch>();
  const iteration = columnsOf<Iteration>();
  const module = columnsOf<Module>();
  return (
    <>
      {kind.kind === "decode" && (
        <DataTable<DecodeBatch>
          id="batches"
          title={t.byBatch}
          path={`${path}/serving/batches`}
          search={false}
          pageSize={10}
          columns={[
            batch.count("batch", t.batch),
            batch.count("iterations", t.iterations),
            batch.duration("median_ns", t.median, { bar: true }),
            batch.duration("time_per_token_ns", t.overBatch, { bar: true }),
          ]}
          empty={<Empty title={t.noBatch}>{t.noBatchWhy}</Empty>}
        />
      )}
      <DataTable<Iteration>
        id="iterations"
        title={t.iterations[0]}
        path={`${path}/iterations`}
        search={false}
        pageSize={10}
        columns={[
          iteration.text("step", words.step),
          iteration.text("kind", structureTerms.kind, kindName),
          iteration.count("tokens", [t.tokens[0]]),
          iteration.count("requests", t.requests),
          iteration.count("kernels", t.kernels),
          iteration.count("graph_kernels", t.replayed),
          iteration.duration("gap_ns", [t.gap[0]]),
          iteration.duration("duration_ns", words.duration, { bar: true }),
        ]}
        link={({ start_ns: start, duration_ns }) =>
          capture.slices > 0
            ? timelineHref(run, { capture: capture.id, start, end: addNs(start, duration_ns) })
            : null
        }
        empty={<Missing run={run} analysis="structure" />}
      />
      <DataTable<Module>
        id="modules"
        title={t.modules}
        note={t.modulesNote}
        path={`${path}/modules`}
        sort="-forward_ns"
        pageSize={10}
        columns={[
          module.name("class", t.moduleClass),
          module.count("calls", [t.calls[0]]),
          module.duration("recomputation_ns", [structureTerms.phases.recomputation]),
          module.duration("backward_ns", [structureTerms.phases.backward]),
          module.duration("forward_ns", [structureTerms.phases.forward], { bar: true }),
        ]}
        link={(row) => timelineHref(run, { capture: capture.id, q: `nn.Module: ${row.class}` })}
        empty={<Missing run={run} analysis="modules" />}
      />
    </>
  );
}

function OneKind({ kind, ...scope }: CaptureScope & { kind: IterationKind }) {
  const all = useFetchAll<ModelPart>(`${scope.path}/model-parts`);
  const [serving] = useFetchAll<Serving>(`${scope.path}/serving`).data ?? [];
  return (
    <>
      <KindMetrics kind={kind} />
      {serving && <ServingMetrics serving={serving} />}
      <Loaded from={all}>
        {(loaded) => {
          const parts = loaded.filter((part) => part.kind === kind.kind);
          return (
            <>
              <Breakdown {...scope} kind={kind} parts={parts} />
              <LayerChart {...scope} kind={kind} parts={parts} />
            </>
          );
        }}
      </Loaded>
      <Tables {...scope} kind={kind} />
    </>
  );
}

export function ModelPage(props: PageProps) {
  const { scope, picker } = useCaptureScope(props, CHOSEN);
  const fetched = useFetchAll<IterationKind>(`${scope.path}/iteration-kinds`);
  const kinds = fetched.data ?? [];
  const wanted = useRoute().params.get("kind");
  const kind = kinds.find((one) => String(one.kind) === wanted) ?? kinds[0];
  const controls = (
    <>
      {kind && kinds.length > 1 && (
        <Segmented
          label={structureTerms.kind[0]}
          value={String(kind.kind)}
          choices={kinds.map((one) => [String(one.kind), kindName(one.kind)])}
          onChange={(to) => setScope({ kind: to })}
        />
      )}
      {picker}
    </>
  );
  return (
    <Page title={t.title} lead={t.lead} controls={controls}>
      <Loaded from={fetched}>
        {() =>
          kind ? (
            <OneKind {...scope} kind={kind} />
          ) : (
            <Missing run={scope.run} analysis="structure" />
          )
        }
      </Loaded>
    </Page>
  );
}
