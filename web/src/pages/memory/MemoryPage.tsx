// Memory curves, the peak and what was live at it, and growth per step.
import { Select } from "../../components/Controls";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Card, Metric, Metrics, Page } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { useFetchAll } from "../../kit/fetch";
import { formatBytes, signed } from "../../kit/format";
import { useRoute } from "../../kit/router";
import type { PageProps } from "../../kit/types";
import { sinceStart, sliceHref, startColumn } from "../shared/captures";
import { Missing } from "../shared/health";
import { type CaptureScope, setScope, useCaptureScope } from "../shared/Scope";
import type { Pool } from "./Curve";
import { Curve } from "./Curve";
import { t } from "./text";

interface PoolUse extends Pool {
  peak_allocated_bytes: number | null;
  peak_reserved_bytes: number | null;
  peak_ns: string | null;
  growth_per_step_bytes: number | null;
}

interface Block {
  name: string | null;
  size_bytes: number;
  start_ns: string | null;
  release_ns: string | null;
  slice: number | null;
}

interface StepUse {
  step: number | null;
  start_bytes: number;
  end_bytes: number;
  peak_bytes: number;
  growth_bytes: number;
}

const poolKey = ({ component, device }: Pool) => `${component}.${device ?? ""}`;

/** The server lists them for the first pool of each device. */
function LiveBlocks({ run, capture, path, pool }: CaptureScope & { pool: Pool }) {
  const column = columnsOf<Block>();
  return (
    <DataTable<Block>
      id="live"
      title={t.live(pool.component)}
      note={t.liveNote}
      path={`${path}/memory/live`}
      query={{ device: pool.device }}
      sort="-size_bytes"
      pageSize={10}
      columns={[
        column.name("name", t.allocatedBy),
        { ...startColumn(capture), term: t.allocatedAt },
        {
          key: "release_ns",
          term: t.releasedAt,
          kind: "number",
          cell: (row) => sinceStart(capture, row.release_ns),
        },
        column.bytes("size_bytes", words.size, { bar: true }),
      ]}
      link={(row) => sliceHref(run, capture.id, row.slice)}
      empty={<Empty title={t.noLive}>{t.noLiveWhy}</Empty>}
    />
  );
}

function Steps({ path, pool }: { path: string; pool: Pool }) {
  const column = columnsOf<StepUse>();
  return (
    <DataTable<StepUse>
      id="steps"
      title={t.steps}
      path={`${path}/memory/steps`}
      query={{ component: pool.component, device: pool.device }}
      sort="step"
      search={false}
      pageSize={10}
      columns={[
        column.text("step", words.step),
        column.bytes("start_bytes", t.atStart),
        column.bytes("end_bytes", t.atEnd),
        column.bytes("peak_bytes", t.stepPeak),
        {
          ...column.bytes("growth_bytes", t.stepGrowth),
          cell: (row) => signed(formatBytes)(row.growth_bytes),
        },
      ]}
      empty={<Empty title={t.noSteps} />}
    />
  );
}

function Modules({ path }: { path: string }) {
  const column = columnsOf<PoolUse>();
  return (
    <DataTable<PoolUse>
      id="modules"
      title={t.modules}
      path={`${path}/memory/modules`}
      sort="-peak_reserved_bytes"
      search={false}
      pageSize={10}
      columns={[
        column.name("component", t.module),
        column.count("device", words.device),
        column.bytes("peak_reserved_bytes", t.peakReserved, { bar: true }),
      ]}
      empty={<Empty title={t.noModules}>{t.noModulesWhy}</Empty>}
    />
  );
}

function Pools({ pools, ...scope }: CaptureScope & { pools: PoolUse[] }) {
  const { run, capture, path } = scope;
  const wanted = useRoute().params.get("pool");
  const pool = pools.find((candidate) => poolKey(candidate) === wanted) ?? pools[0];
  if (!pool) return <Missing run={run} analysis="memory" />;

  const name = ({ component, device }: Pool) =>
    device === null ? component : `${component} · ${words.deviceName(device)}`;
  const chooser = pools.length > 1 && (
    <Select
      label={t.component[0]}
      value={poolKey(pool)}
      choices={pools.map((choice) => [poolKey(choice), name(choice)])}
      onChange={(key) => setScope({ pool: key })}
    />
  );
  return (
    <>
      <Metrics>
        <Metric term={t.component} value={pool.component} />
        <Metric term={t.peakAllocated} value={formatBytes(pool.peak_allocated_bytes)} />
        <Metric term={t.peakReserved} value={formatBytes(pool.peak_reserved_bytes)} />
        <Metric term={t.peakAt} value={sinceStart(capture, pool.peak_ns)} />
        <Metric term={t.growth} value={signed(formatBytes)(pool.growth_per_step_bytes)} />
      </Metrics>
      <Card title={t.curve} controls={chooser}>
        <Curve
          key={`${capture.id} ${poolKey(pool)}`}
          {...scope}
          pool={pool}
          peakNs={pool.peak_ns}
        />
      </Card>
      <LiveBlocks {...scope} pool={pools.find(({ device }) => device === pool.device) ?? pool} />
      <div class="columns">
        <Steps path={path} pool={pool} />
        <Modules path={path} />
      </div>
    </>
  );
}

function Memory(scope: CaptureScope) {
  const pools = useFetchAll<PoolUse>(`${scope.path}/memory`);
  return <Loaded from={pools}>{(rows) => <Pools {...scope} pools={rows} />}</Loaded>;
}

export function MemoryPage(props: PageProps) {
  const { scope, picker } = useCaptureScope(props, ["pool"]);
  return (
    <Page title={t.title} lead={t.lead} controls={picker}>
      <Memory {...scope} />
    </Page>
  );
}
