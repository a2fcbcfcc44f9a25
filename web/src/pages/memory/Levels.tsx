// The chart of allocated and reserved memory, over time or over an allocator's events.
import { Chart, Legend } from "../../chart/Chart";
import { binaryTicks, SLIDER_HEIGHT, tooltip, valueAxis, zoomSlider } from "../../chart/options";
import { words } from "../../components/words";
import { formatBytes } from "../../kit/format";
import { t } from "./text";

export const ZOOM_KEY = "zoom";

interface LevelsProps {
  points: readonly (readonly [x: number, allocated: number | null, reserved: number | null])[];
  /** Fixed, so that a zoom means the same stretch whatever detail has come. */
  ends: readonly [number, number];
  marks: readonly (readonly [x: number, label: string])[];
  tick: (x: number) => string;
  title: (x: number) => string;
  /** What the above are made from. */
  inputs: readonly unknown[];
  onOpen?: (x: number) => void;
}

export function Levels({ points, ends: [min, max], marks, onOpen, ...props }: LevelsProps) {
  const lines = (
    [
      { at: 1, term: t.allocated, color: "blue" },
      { at: 2, term: t.reserved, color: "orange" },
    ] as const
  ).filter(({ at }) => points.some((point) => point[at] !== null));
  const largest = Math.max(...lines.flatMap(({ at }) => points.map((point) => point[at] ?? 0)));
  return (
    <>
      <Chart
        label={t.curve}
        height={300}
        inputs={props.inputs}
        zoomKey={ZOOM_KEY}
        onPickAt={onOpen}
        option={(palette) => ({
          grid: { top: 22, bottom: SLIDER_HEIGHT },
          xAxis: {
            type: "value",
            ...(min < max ? { min, max } : { scale: true }),
            axisLabel: { formatter: props.tick, showMinLabel: false, showMaxLabel: false },
            splitNumber: 8,
            splitLine: { show: false },
          },
          yAxis: { ...valueAxis(formatBytes), ...binaryTicks(largest) },
          dataZoom: zoomSlider(palette),
          tooltip: tooltip(
            "axis",
            ({ dataIndex }) => ({
              title: props.title(points[dataIndex]?.[0] ?? 0),
              rows: lines.map(({ at, term, color }) => [
                term[0],
                formatBytes(points[dataIndex]?.[at]),
                palette[color],
              ]),
              hint: onOpen && words.clickForTimeline,
            }),
            "line",
          ),
          series: lines.map(({ at, color }, place) => ({
            type: "line",
            step: "end",
            showSymbol: points.length === 1,
            color: palette[color],
            lineStyle: { width: 1.5 },
            areaStyle: { opacity: place === 0 ? 0.16 : 0 },
            emphasis: { disabled: true },
            data: points.map((point) => [point[0], point[at]]),
            markLine: {
              silent: true,
              symbol: "none",
              lineStyle: { color: palette.muted },
              data: (place === 0 ? marks : []).map(([xAxis, label], nth) => ({
                xAxis,
                label: {
                  formatter: () => label,
                  color: palette.muted,
                  position: nth === 0 ? "end" : "insideMiddleTop",
                },
              })),
            },
          })),
        })}
      />
      <Legend items={lines} />
    </>
  );
}
