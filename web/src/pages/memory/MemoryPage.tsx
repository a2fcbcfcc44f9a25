// Memory curves, the peak and what was live at it, and growth per step.

import type { ComponentChildren } from "preact";
import type { LiveBlock, MemorySeries, MemoryStep } from "#api";
import { Segmented, Select } from "../../components/Controls";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Card, Metric, Metrics, Page } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { useFetchAll } from "../../kit/fetch";
import { formatBytes, signed } from "../../kit/format";
import { pageHref } from "../../kit/links";
import { navigate, useRoute } from "../../kit/router";
import type { PageProps } from "../../kit/types";
import { hasArtifact } from "../artifacts/kinds";
import { sinceStart, sliceHref, startColumn } from "../shared/captures";
import { Missing } from "../shared/health";
import { type CaptureScope, setScope, useCaptureScope } from "../shared/Scope";
import { Curve } from "./Curve";
import { Snapshots } from "./Snapshot";
import { s } from "./snapshotText";
import { t } from "./text";

const poolKey = ({ component, device }: MemorySeries) => `${component}.${device ?? ""}`;

/** The server lists them for the first pool of each device, which is the `owner`. */
function LiveBlocks({
  run,
  capture,
  path,
  pool,
  owner,
}: CaptureScope & Record<"pool" | "owner", MemorySeries>) {
  const column = columnsOf<LiveBlock>();
  const { live_bytes: live, peak_allocated_bytes: peak } = owner;
  // PTA+GE is the same as PTA while GE holds nothing.
  if (pool.peak_allocated_bytes !== peak) {
    return (
      <Card title={t.live(pool.component ?? "")}>
        <Empty title={t.noLive}>{t.otherPool(owner.component ?? "")}</Empty>
      </Card>
    );
  }
  return (
    <DataTable<LiveBlock>
      id="live"
      title={t.live(pool.component ?? "")}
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
    >
      {live !== null && peak !== null && peak > live && (
        <p class="card-body">
          {t.liveShare(formatBytes(live), formatBytes(peak), formatBytes(peak - live))}
        </p>
      )}
    </DataTable>
  );
}

function Steps({ path, pool }: { path: string; pool: MemorySeries }) {
  const column = columnsOf<MemoryStep>();
  return (
    <DataTable<MemoryStep>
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
  const column = columnsOf<MemorySeries>();
  return (
    <DataTable<MemorySeries>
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

function Pools({ pools, ...scope }: CaptureScope & { pools: MemorySeries[] }) {
  const { run, capture, path } = scope;
  const wanted = useRoute().params.get("pool");
  const pool = pools.find((candidate) => poolKey(candidate) === wanted) ?? pools[0];
  if (!pool) return <Missing run={run} analysis="memory" />;

  const name = ({ component, device }: MemorySeries) =>
    device === null ? component : `${component} · ${words.deviceName(device)}`;
  const chooser = pools.length > 1 && (
    <Select
      label={t.component[0]}
      value={poolKey(pool)}
      choices={pools.map((choice) => [poolKey(choice), name(choice) ?? ""])}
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
      <LiveBlocks
        {...scope}
        pool={pool}
        owner={pools.find(({ device }) => device === pool.device) ?? pool}
      />
      <div class="columns">
        <Steps path={path} pool={pool} />
        <Modules path={path} />
      </div>
    </>
  );
}

function Memory(scope: CaptureScope) {
  const pools = useFetchAll<MemorySeries>(`${scope.path}/memory`);
  return <Loaded from={pools}>{(rows) => <Pools {...scope} pools={rows} />}</Loaded>;
}

function OfProfile({ chooser, ...props }: PageProps & { chooser: ComponentChildren }) {
  const { scope, picker } = useCaptureScope(props, ["pool"]);
  return (
    <Page title={t.title} lead={t.lead} controls={[chooser, picker]}>
      <Memory {...scope} />
    </Page>
  );
}

export function MemoryPage(props: PageProps) {
  const { params } = useRoute();
  const hasSnapshots = hasArtifact(props, "memory_snapshot");
  const showsSnapshots =
    hasSnapshots &&
    (props.captures.length === 0 || params.has("snapshot") || !params.has("capture"));
  const chooser = hasSnapshots && props.captures.length > 0 && (
    <Segmented
      label={s.source}
      value={showsSnapshots ? "snapshots" : "profile"}
      choices={[
        ["snapshots", s.snapshots],
        ["profile", s.profile],
      ]}
      onChange={(source) =>
        navigate(
          pageHref(
            props.run.id,
            "memory",
            source === "profile" ? { capture: props.captures[0]?.id } : {},
          ),
        )
      }
    />
  );
  return showsSnapshots ? (
    <Page title={t.title} lead={t.lead} controls={chooser}>
      <Snapshots run={props.run.id} />
    </Page>
  ) : (
    <OfProfile {...props} chooser={chooser} />
  );
}
