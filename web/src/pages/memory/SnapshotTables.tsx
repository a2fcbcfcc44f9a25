// The lists of a snapshot: who is fullest, what each line holds, what grows and what has changed.
import type { Run, RunSnapshot, SiteChange, SnapshotLeak, SnapshotSite, SnapshotStep } from "#api";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Card } from "../../components/Layout";
import { Picker } from "../../components/Picker";
import { Empty } from "../../components/Status";
import type { Column } from "../../components/Table";
import { words } from "../../components/words";
import { runPath } from "../../kit/api";
import { useFetch, useFetchAll } from "../../kit/fetch";
import { formatBytes, signed } from "../../kit/format";
import { pageHref } from "../../kit/links";
import type { Query } from "../../kit/query";
import { useRoute } from "../../kit/router";
import type { List } from "../../kit/types";
import { setScope } from "../shared/Scope";
import { shortSite } from "./flame";
import { s } from "./snapshotText";
import { t } from "./text";

interface TableProps {
  path: string;
  query: Query;
}

const keyOf = ({ artifact, device }: RunSnapshot) => `${artifact}.${device}`;

function siteColumn<Row extends { call_site: string | null }>(): Column<Row> {
  return {
    key: "call_site",
    term: s.site,
    kind: "path",
    cell: (row) => row.call_site ?? s.noLine,
    exact: (row) => row.call_site ?? undefined,
  };
}

export function Fullest({ run, chosen }: { run: string; chosen: RunSnapshot }) {
  const column = columnsOf<RunSnapshot>();
  return (
    <DataTable<RunSnapshot>
      id="snapshots"
      title={s.fullest}
      path={`${runPath(run)}/snapshots`}
      search={false}
      pageSize={8}
      columns={[
        column.path("path", s.snapshot),
        column.count("device", words.device),
        column.bytes("peak_live_bytes", t.peakAllocated, { bar: true }),
        column.bytes("peak_reserved_bytes", t.peakReserved),
        column.count("out_of_memory_count", s.failures),
        column.text("top_call_site", s.topSite, shortSite),
        {
          key: "excess_bytes",
          term: s.excess,
          cell: ({ excess_bytes: bytes, excess_call_site: site }) =>
            bytes ? `+${formatBytes(bytes)} ${shortSite(site ?? s.noLine)}` : "",
        },
      ]}
      link={({ artifact, device }) => pageHref(run, "memory", { snapshot: artifact, device })}
      selected={(row) => keyOf(row) === keyOf(chosen)}
      empty={null}
    />
  );
}

export function Sites({ path, query }: TableProps) {
  const column = columnsOf<SnapshotSite>();
  return (
    <DataTable<SnapshotSite>
      id="sites"
      title={s.sites}
      path={`${path}/sites`}
      query={query}
      sort="-live_bytes"
      pageSize={10}
      columns={[
        siteColumn(),
        column.count("block_count", s.blocks),
        column.bytes("live_bytes", words.size, { bar: true }),
      ]}
      empty={<Empty title={s.nothing} />}
    />
  );
}

export function Growth({ path, query }: TableProps) {
  const step = columnsOf<SnapshotStep>();
  const leak = columnsOf<SnapshotLeak>();
  const lists = { query, search: false, pageSize: 10 } as const;
  return (
    <div class="columns">
      <DataTable<SnapshotStep>
        id="steps"
        title={t.steps}
        path={`${path}/steps`}
        {...lists}
        columns={[
          step.text("step", words.step),
          step.bytes("start_bytes", t.atStart),
          {
            ...step.bytes("growth_bytes", t.stepGrowth),
            cell: (row) => signed(formatBytes)(row.growth_bytes),
          },
        ]}
        empty={<Empty title={s.noSteps} />}
      />
      <DataTable<SnapshotLeak>
        id="leaks"
        title={s.leaks}
        path={`${path}/leaks`}
        {...lists}
        columns={[siteColumn(), leak.bytes("growth_per_step_bytes", t.growth, { bar: true })]}
        empty={<Empty title={s.noLeaks} />}
      />
    </div>
  );
}

export function Changes({ run, path, query }: TableProps & { run: string }) {
  const { params } = useRoute();
  const otherRun = params.get("baseline_run") ?? run;
  const runs = useFetch<List<Run>>("/runs", { state: "ready" }).data?.items ?? [];
  const others = useFetchAll<RunSnapshot>(`${runPath(otherRun)}/snapshots`).data ?? [];
  const other = others.find((one) => keyOf(one) === params.get("baseline"));
  const column = columnsOf<SiteChange>();
  const controls = (
    <>
      <Picker
        label={s.otherRun}
        value={otherRun}
        choices={runs.map(({ id, name }) => [id, name])}
        onChange={(id) => setScope({ baseline_run: id, baseline: null })}
      />
      <Picker
        wide
        label={s.against}
        value={other ? keyOf(other) : ""}
        choices={[
          ["", s.nobody],
          ...others.map(
            (one) => [keyOf(one), `${one.path} · ${words.deviceName(one.device)}`] as const,
          ),
        ]}
        onChange={(baseline) => setScope({ baseline })}
      />
    </>
  );
  if (!other) {
    return (
      <Card title={s.compare} controls={controls}>
        {null}
      </Card>
    );
  }
  return (
    <DataTable<SiteChange>
      id="changes"
      title={s.compare}
      controls={controls}
      path={`${path}/changes`}
      query={{
        ...query,
        baseline_run: otherRun,
        baseline: other.artifact,
        baseline_device: other.device,
      }}
      sort="-change_bytes"
      search={false}
      pageSize={10}
      columns={[
        siteColumn(),
        column.bytes("baseline_bytes", s.before),
        column.bytes("live_bytes", s.after),
        {
          ...column.bytes("change_bytes", s.change),
          cell: (row) => signed(formatBytes)(row.change_bytes),
        },
      ]}
      empty={<Empty title={s.nothing} />}
    />
  );
}
