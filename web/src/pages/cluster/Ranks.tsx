// The ranks: as a heat map, as causes of waiting, and as a table.
import type { ClusterRank } from "#api";
import { Select } from "../../components/Controls";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Badge, Card, type Term } from "../../components/Layout";
import { Loaded } from "../../components/Status";
import type { Column } from "../../components/Table";
import { words } from "../../components/words";
import { runPath } from "../../kit/api";
import { useFetchAll } from "../../kit/fetch";
import { formatBandwidth, formatCount, formatDuration, UNKNOWN } from "../../kit/format";
import { pageHref, timelineHref } from "../../kit/links";
import { setParams, useRoute } from "../../kit/router";
import { useHang } from "../shared/hang";
import { type RankNamer, useRankName } from "../shared/rankNames";
import { stepTerms } from "../shared/stepTerms";
import { Blame } from "./Blame";
import { HeatMap, type Measure } from "./HeatMap";
import { t } from "./text";

type Figure =
  | "blamed_wait_ns"
  | "wait_ns"
  | "late_count"
  | "wall_ns"
  | "computing_ns"
  | "excess_computing_ns"
  | "exposed_communication_ns"
  | "free_ns"
  | "excess_free_ns"
  | "sdma_gb_per_s"
  | "rdma_gb_per_s";

function measures(): Measure<ClusterRank>[] {
  const measure = (key: Figure, term: Term, format = formatDuration) => ({
    key,
    term,
    format,
    value: (rank: ClusterRank) => rank[key],
  });
  return [
    measure("blamed_wait_ns", t.blamed),
    measure("wait_ns", t.waited),
    measure("late_count", t.lateCount, formatCount),
    measure("wall_ns", t.wall),
    measure("computing_ns", stepTerms.computing),
    measure("excess_computing_ns", t.excessComputing),
    measure("exposed_communication_ns", stepTerms.exposed),
    measure("free_ns", stepTerms.free),
    measure("excess_free_ns", t.excessIdle),
    measure("sdma_gb_per_s", t.sdma, formatBandwidth),
    measure("rdma_gb_per_s", t.rdma, formatBandwidth),
  ];
}

function columns(ranks: readonly ClusterRank[], nameOf: RankNamer): Column<ClusterRank>[] {
  const column = columnsOf<ClusterRank>();
  const name = (rank: ClusterRank) => (
    <>
      {nameOf(rank.rank, rank.capture)} {rank.is_slow && <Badge tone="danger">{t.slow}</Badge>}
      {rank.is_stuck && <Badge tone="warning">{t.stuck}</Badge>}
    </>
  );
  const place = ({ pp_index, stage, dp_index, tp_index }: ClusterRank) =>
    [pp_index ?? stage, dp_index, tp_index].map((index) => index ?? UNKNOWN).join(" / ");
  const hasHung = ranks.some((rank) => rank.is_stuck);
  return [
    { key: "rank", term: words.rank, cell: name },
    ...(ranks.some((rank) => rank.host) ? [column.text("host", t.host)] : []),
    { key: "stage", term: t.place, cell: place },
    ...(hasHung ? [column.text("last_collective_name", t.lastCollective)] : []),
    column.duration("wall_ns", t.wall),
    column.duration("computing_ns", stepTerms.computing),
    column.duration("exposed_communication_ns", stepTerms.exposed),
    column.duration("free_ns", stepTerms.free),
    column.count("late_count", t.lateCount),
    column.duration("wait_ns", t.waited, { bar: true }),
    column.duration("blamed_wait_ns", t.blamed, { bar: true }),
  ];
}

export function Ranks({ run }: { run: string }) {
  const path = `${runPath(run)}/cluster/ranks`;
  const nameOf = useRankName();
  const fetched = useFetchAll<ClusterRank>(path);
  const ranks = fetched.data ?? [];
  const hang = useHang(run);
  const wanted = useRoute().params.get("color");
  const offered = measures().filter(({ value }) => ranks.some((rank) => value(rank)));
  const measure = offered.find(({ key }) => key === wanted) ?? offered[0] ?? measures()[0];
  if (!measure) return null;
  const stuck = ranks.filter((rank) => rank.is_stuck).length;
  const chooser = offered.length > 0 && (
    <Select
      label={t.colorBy}
      value={measure.key}
      choices={offered.map(({ key, term }) => [key, term[0]])}
      onChange={(color) => setParams({ color })}
    />
  );
  return (
    <>
      {stuck > 0 && (
        <p>
          <Badge tone="danger">{t.stuck}</Badge> {t.hung(stuck)}{" "}
          <a
            href={pageHref(run, "communication", {
              show: "collectives",
              "collectives.state": "hung",
              collective: hang?.subject.collective,
            })}
          >
            {t.whoIsMissing}
          </a>
        </p>
      )}
      <Card title={t.heatMap} controls={chooser}>
        <Loaded from={fetched}>
          {() => <HeatMap run={run} ranks={ranks} measure={measure} />}
        </Loaded>
      </Card>
      <Blame run={run} />
      <DataTable<ClusterRank>
        id="ranks"
        title={t.rankTable}
        note={t.rankTableNote}
        path={path}
        sort="-blamed_wait_ns"
        search={false}
        pageSize={16}
        columns={columns(ranks, nameOf)}
        link={({ capture }) => timelineHref(run, { capture })}
        empty={null}
      />
    </>
  );
}
