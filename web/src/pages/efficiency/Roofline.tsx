// Each shape of matrix work under the chip's roof. A point opens its longest call.
import type { WithUtilization, Work } from "#api";
import { Chart, Legend } from "../../chart/Chart";
import { tooltip } from "../../chart/options";
import { roofAxis, roofLine } from "../../chart/roof";
import { Card } from "../../components/Layout";
import { words } from "../../components/words";
import { formatDuration, formatNumber, formatPercent } from "../../kit/format";
import { follow } from "../../kit/router";
import type { Token } from "../../kit/theme";
import { t } from "./text";

const COLORS: Record<Work["family"], Token> = {
  matmul: "blue",
  attention: "orange",
  convolution: "green",
  other: "grey",
};
const LARGEST_POINT = 34;
const SMALLEST_POINT = 6;

interface RooflineProps {
  rows: readonly Work[];
  chip: WithUtilization["chip"];
  link: (row: Work) => string | null;
}

export function Roofline({ rows, chip, link }: RooflineProps) {
  const points = rows.flatMap((row) =>
    row.flops && row.moved_bytes && row.total_ns
      ? { row, x: row.flops / row.moved_bytes, y: row.flops / row.total_ns / 1e3 }
      : [],
  );
  if (points.length === 0) return null;
  const roof =
    chip?.peak_tflops && chip.memory_gb_per_s
      ? { peak: chip.peak_tflops, slope: chip.memory_gb_per_s / 1e3 }
      : null;
  const axis = roofAxis(t.intensity, [
    ...points.map(({ x }) => x),
    ...(roof ? [roof.peak / roof.slope] : []),
  ]);
  const longest = Math.max(...points.map(({ row }) => row.total_ns));
  const families = [...new Set(points.map(({ row }) => row.family))];
  return (
    <Card title={t.roofline} note={t.rooflineNote}>
      <Chart
        label={t.roofline}
        height={280}
        inputs={[rows]}
        onPick={({ dataIndex }) => follow(points[dataIndex] && link(points[dataIndex].row))}
        option={(palette) => ({
          grid: { top: 28 },
          xAxis: axis,
          yAxis: { type: "log", name: "TFLOPS" },
          tooltip: tooltip("item", ({ dataIndex }) => {
            const point = points[dataIndex];
            return (
              point && {
                title: `${point.row.type} ${point.row.input_shapes}`,
                rows: [
                  ["TFLOPS", formatNumber(point.y)],
                  [t.ofRoof[0], formatPercent(point.row.roof_ratio)],
                  [words.total[0], formatDuration(point.row.total_ns)],
                ],
                hint: link(point.row) ? words.clickForTimeline : undefined,
              }
            );
          }),
          series: [
            {
              type: "scatter",
              data: points.map(({ row, x, y }) => ({
                value: [x, y],
                symbolSize: Math.max(
                  SMALLEST_POINT,
                  LARGEST_POINT * Math.sqrt(row.total_ns / longest),
                ),
                itemStyle: { color: palette[COLORS[row.family]], opacity: 0.7 },
              })),
            },
            ...(roof ? [roofLine(axis, roof, palette.muted)] : []),
          ],
        })}
      />
      <Legend
        items={families.map((family) => ({ term: [t.families[family]], color: COLORS[family] }))}
      />
    </Card>
  );
}
