// The offsets between the hosts' clocks, and how they move from step to step.
import type { ClusterClock } from "#api";
import { Chart, Legend } from "../../chart/Chart";
import { tooltip, valueAxis } from "../../chart/options";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Card } from "../../components/Layout";
import { Empty } from "../../components/Status";
import { words } from "../../components/words";
import { getJson, runPath } from "../../kit/api";
import { useLoad } from "../../kit/fetch";
import { formatDuration, signed } from "../../kit/format";
import { SERIES } from "../../kit/theme";
import type { List } from "../../kit/types";
import { rankRanges } from "../shared/rankNames";
import { t } from "./text";

const formatOffset = signed(formatDuration);

/** The hosts that are furthest ahead and furthest behind. Each brings an offset for every step. */
async function loadExtremes(path: string, signal: AbortSignal): Promise<ClusterClock[]> {
  const ends = await Promise.all(
    ["offset_ns", "-offset_ns"].map((sort) =>
      getJson<List<ClusterClock>>(path, { sort, limit: SERIES.length }, signal),
    ),
  );
  return [
    ...new Map(ends.flatMap(({ items }) => items).map((clock) => [clock.id, clock])).values(),
  ];
}

/** The hosts that are furthest off, as many as there are colours. */
function Drift({ clocks }: { clocks: ClusterClock[] }) {
  const lines = clocks
    .filter((clock) => (clock.steps?.length ?? 0) > 1)
    .sort((a, b) => Math.abs(b.offset_ns ?? 0) - Math.abs(a.offset_ns ?? 0))
    .slice(0, SERIES.length)
    .map(({ ranks, steps }, place) => ({
      term: [words.rankName(rankRanges(ranks))] as const,
      color: SERIES[place] ?? ("grey" as const),
      offsets: new Map(steps?.map(({ step, offset_ns }) => [step, offset_ns])),
    }));
  if (lines.length === 0) return null;
  const steps = [...new Set(lines.flatMap(({ offsets }) => [...offsets.keys()]))].sort(
    (a, b) => a - b,
  );
  return (
    <Card title={t.drift}>
      <Chart
        label={t.drift}
        height={200}
        inputs={[clocks]}
        option={(palette) => ({
          xAxis: { type: "category", data: steps.map(words.stepName) },
          yAxis: valueAxis(formatOffset),
          tooltip: tooltip("axis", ({ dataIndex, name }) => ({
            title: name,
            rows: lines.map(({ term, color, offsets }) => [
              term[0],
              formatOffset(offsets.get(steps[dataIndex] ?? -1)),
              palette[color],
            ]),
          })),
          series: lines.map(({ color, offsets }) => ({
            type: "line",
            color: palette[color],
            symbol: "circle",
            data: steps.map((step) => offsets.get(step)),
          })),
        })}
      />
      <Legend items={lines} />
    </Card>
  );
}

export function Clocks({ run }: { run: string }) {
  const path = `${runPath(run)}/cluster/clocks`;
  const clocks = useLoad(path, (signal) => loadExtremes(path, signal)).data;
  const column = columnsOf<ClusterClock>();
  const members = (clock: ClusterClock) => rankRanges(clock.ranks);
  return (
    <>
      {clocks && <Drift clocks={clocks} />}
      <DataTable<ClusterClock>
        id="clocks"
        title={t.clocks}
        path={path}
        search={false}
        columns={[
          {
            key: "ranks",
            term: words.rank,
            kind: "name",
            unsorted: true,
            cell: members,
            exact: members,
          },
          column.text("host", t.host),
          {
            ...column.duration("offset_ns", t.offset),
            cell: (clock) => formatOffset(clock.offset_ns),
          },
          column.duration("error_ns", t.error),
          column.duration("drift_ns", t.driftTerm),
          column.count("samples", t.samples),
          {
            key: "is_applied",
            term: t.applied,
            cell: (clock) => (clock.is_applied ? words.yes : words.no),
          },
        ]}
        empty={<Empty title={t.noClocks}>{t.noClocksWhy}</Empty>}
      />
    </>
  );
}
