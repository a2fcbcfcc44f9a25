// Each measured point under its roof: the slope of a memory path, then the flat of the cores.
import type { RoofPoint } from "#api";
import { Chart, Legend } from "../../chart/Chart";
import { tooltip } from "../../chart/options";
import { roofAxis, roofLine } from "../../chart/roof";
import { Select } from "../../components/Controls";
import { Card } from "../../components/Layout";
import { formatNumber, formatPercent } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { setParams, useRoute } from "../../kit/router";
import { SERIES } from "../../kit/theme";
import { t } from "./text";

type Drawable = RoofPoint & Record<"x" | "y" | "bw" | "computility", number>;

/** Logarithmic axes have no place for zero. */
const isDrawable = (point: RoofPoint): point is Drawable =>
  [point.x, point.y, point.bw, point.computility].every((value) => (value ?? 0) > 0);

const ridgeOf = ({ computility, bw }: Drawable) => computility / bw;

export function Roofline({ all, advice }: { all: RoofPoint[]; advice: string[] }) {
  const wanted = useRoute().params.get("roof");
  const drawable = all.filter(isDrawable).map((point) => ({ ...point, title: point.title ?? "" }));
  const titles = [...new Set(drawable.map(({ title }) => title))];
  const title = titles.find((candidate) => candidate === wanted) ?? titles[0];
  if (title === undefined) return null;

  const points = drawable.filter((point) => point.title === title);
  const colorOf = (place: number) => SERIES[place % SERIES.length] ?? "grey";
  const axis = roofAxis(
    t.intensity,
    points.flatMap((point) => [point.x, ridgeOf(point)]),
  );
  const chooser = titles.length > 1 && (
    <Select
      label={t.roofline}
      value={title}
      choices={titles.map((name) => [name, name])}
      onChange={(roof) => setParams({ roof })}
    />
  );
  return (
    <Card title={t.roofline} note={advice.join("; ")} controls={chooser}>
      <Chart
        label={t.roofline}
        height={300}
        inputs={[all, title]}
        option={(palette) => ({
          grid: { top: 28 },
          xAxis: axis,
          yAxis: { type: "log", name: t.performance },
          tooltip: tooltip("item", ({ dataIndex }) => {
            const point = points[dataIndex];
            return (
              point && {
                title: `${point.bw_name} · ${point.computility_name}`,
                rows: [
                  [t.intensity, formatNumber(point.x)],
                  [t.performance, formatNumber(point.y)],
                  [t.ofRoof, formatPercent(point.ratio)],
                ],
                hint: wordsFor(t.roofSides, point.side ?? ""),
              }
            );
          }),
          series: [
            ...points.map(({ computility, bw }, place) =>
              roofLine(axis, { peak: computility, slope: bw }, palette[colorOf(place)]),
            ),
            {
              type: "scatter",
              symbolSize: 11,
              data: points.map(({ x, y }, place) => ({
                value: [x, y],
                itemStyle: { color: palette[colorOf(place)], opacity: 1 },
              })),
            },
          ],
        })}
      />
      <Legend
        items={points.map(({ bw_name, ratio }, place) => ({
          term: [`${bw_name} ${formatPercent(ratio)}`],
          color: colorOf(place),
        }))}
      />
    </Card>
  );
}
