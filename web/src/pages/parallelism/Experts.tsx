// The load of the experts, by layer and rank. A cell opens its kernels.
import type { ExpertLoad } from "#api";
import { Chart } from "../../chart/Chart";
import { tooltip } from "../../chart/options";
import { Download, Segmented } from "../../components/Controls";
import { Card } from "../../components/Layout";
import { words } from "../../components/words";
import { runPath } from "../../kit/api";
import { formatCount, formatDuration } from "../../kit/format";
import { timelineHref } from "../../kit/links";
import { sum } from "../../kit/lists";
import { follow, setParams } from "../../kit/router";
import { useChoice } from "../shared/Scope";
import { t } from "./text";

const MEASURES = ["matmul_ns", "wait_ns", "tokens"] as const;
type Measure = (typeof MEASURES)[number];
type Cell = [ExpertLoad, ...ExpertLoad[]];

function meanOf(cell: Cell, measure: Measure): number | null {
  const known = cell.flatMap((load) => load[measure] ?? []);
  return known.length > 0 ? Math.round(sum(known, (value) => value) / known.length) : null;
}

const formatOf = (measure: Measure) => (measure === "tokens" ? formatCount : formatDuration);

function cellsOf(loads: readonly ExpertLoad[]): Cell[] {
  const cells = new Map<string, Cell>();
  for (const load of loads) {
    const key = `${load.capture} ${load.layer}`;
    if (!cells.get(key)?.push(load)) cells.set(key, [load]);
  }
  return [...cells.values()];
}

export function Experts({
  run,
  loads,
  total,
}: {
  run: string;
  loads: readonly ExpertLoad[];
  total: number;
}) {
  const measure = useChoice("measure", MEASURES);
  const cells = cellsOf(loads);
  const ranks = [...new Map(loads.map(({ capture, rank }) => [capture, rank]))].sort(
    (a, b) => (a[1] ?? 0) - (b[1] ?? 0),
  );
  const rows = new Map(ranks.map(([capture], place) => [capture, place]));
  const layers = 1 + Math.max(...cells.map(([load]) => load.layer));
  const most = Math.max(1, ...cells.map((cell) => meanOf(cell, measure) ?? 0));
  const link = (cell?: Cell) =>
    cell && cell[0].slice !== null
      ? timelineHref(run, { capture: cell[0].capture, slice: cell[0].slice })
      : null;
  const controls = (
    <>
      <Segmented
        label={words.view}
        value={measure}
        choices={MEASURES.map((one) => [one, t.measures[one]])}
        onChange={(to) => setParams({ measure: to })}
      />
      <Download path={`${runPath(run)}/experts`} query={{ format: "csv" }}>
        CSV
      </Download>
    </>
  );
  return (
    <Card
      title={t.experts}
      note={`${t.expertsNote} ${total > loads.length ? words.firstOf(loads.length, total) : ""}`}
      controls={controls}
    >
      <Chart
        label={t.experts}
        height={Math.min(520, 70 + 30 * ranks.length)}
        inputs={[loads, measure]}
        onPick={({ dataIndex }) => follow(link(cells[dataIndex]))}
        option={(palette) => ({
          xAxis: {
            type: "category",
            name: t.layer,
            nameLocation: "middle",
            nameGap: 22,
            data: Array.from({ length: layers }, (_, layer) => layer),
          },
          yAxis: {
            type: "category",
            inverse: true,
            data: ranks.map(([, rank]) => words.rankName(rank)),
          },
          visualMap: { show: false, min: 0, max: most, inRange: { color: palette.ramp } },
          tooltip: tooltip("item", ({ dataIndex }) => {
            const cell = cells[dataIndex];
            return (
              cell && {
                title: `${words.rankName(cell[0].rank)} · ${t.layer} ${cell[0].layer}`,
                rows: MEASURES.map((one) => [t.measures[one], formatOf(one)(meanOf(cell, one))]),
                hint: link(cell) ? words.clickForTimeline : undefined,
              }
            );
          }),
          series: [
            {
              type: "heatmap",
              itemStyle: { borderColor: palette.surface, borderWidth: ranks.length > 32 ? 0 : 1 },
              data: cells.map((cell) => [
                cell[0].layer,
                rows.get(cell[0].capture) ?? 0,
                meanOf(cell, measure) ?? "-",
              ]),
            },
          ],
        })}
      />
      <ul class="legend">
        <li>
          0 <span class="ramp" /> {formatOf(measure)(most)}
        </li>
      </ul>
    </Card>
  );
}
