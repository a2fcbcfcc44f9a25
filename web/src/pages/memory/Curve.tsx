// Allocated and reserved memory over time, with the peak marked.
import { Chart, Legend } from "../../chart/Chart";
import { binaryTicks, SLIDER_HEIGHT, tooltip, valueAxis, zoomSlider } from "../../chart/options";
import { words } from "../../components/words";
import { addNs, elapsedNs, formatBytes, formatDuration } from "../../kit/format";
import { timelineHref } from "../../kit/links";
import { navigate } from "../../kit/router";
import type { CaptureScope } from "../shared/Scope";
import { t } from "./text";

export interface Point {
  time_ns: string;
  allocated_bytes: number | null;
  reserved_bytes: number | null;
}

interface CurveProps extends CaptureScope {
  points: Point[];
  peakNs: string | null;
}

/** A click opens this share of the curve's length on either side. */
const OPENED_SHARE = 0.01;

export function Curve({ run, capture, points, peakNs }: CurveProps) {
  const origin = capture.first_ns ?? points[0]?.time_ns ?? "0";
  const times = points.map((point) => elapsedNs(origin, point.time_ns));
  const lines = (
    [
      { key: "allocated_bytes", term: t.allocated, color: "blue" },
      { key: "reserved_bytes", term: t.reserved, color: "orange" },
    ] as const
  ).filter(({ key }) => points.some((point) => point[key] !== null));
  const largest = Math.max(...lines.flatMap(({ key }) => points.map((point) => point[key] ?? 0)));
  const hasTimeline = capture.slices > 0;

  const open = (x: number) => {
    const margin = Math.max(1000, (times.at(-1) ?? 0) * OPENED_SHARE);
    const [start, end] = [addNs(origin, x - margin), addNs(origin, x + margin)];
    navigate(timelineHref(run, { capture: capture.id, start, end }));
  };

  return (
    <>
      <Chart
        label={t.curve}
        height={300}
        inputs={[points, peakNs]}
        onPickAt={hasTimeline ? open : undefined}
        option={(palette) => ({
          grid: { top: 22, bottom: SLIDER_HEIGHT },
          xAxis: {
            ...valueAxis(formatDuration),
            scale: true,
            splitNumber: 8,
            splitLine: { show: false },
          },
          yAxis: { ...valueAxis(formatBytes), ...binaryTicks(largest) },
          dataZoom: zoomSlider(palette),
          tooltip: tooltip(
            "axis",
            ({ dataIndex }) => ({
              title: formatDuration(times[dataIndex]),
              rows: lines.map(({ key, term, color }) => [
                term[0],
                formatBytes(points[dataIndex]?.[key]),
                palette[color],
              ]),
              hint: hasTimeline ? words.clickForTimeline : undefined,
            }),
            "line",
          ),
          series: lines.map(({ key, color }, place) => ({
            type: "line",
            step: "end",
            showSymbol: points.length === 1,
            color: palette[color],
            lineStyle: { width: 1.5 },
            areaStyle: { opacity: place === 0 ? 0.16 : 0 },
            emphasis: { disabled: true },
            data: points.map((point, index) => [times[index], point[key]]),
            markLine: {
              silent: true,
              symbol: "none",
              lineStyle: { color: palette.muted },
              label: { formatter: () => t.peak, color: palette.muted },
              data: place === 0 && peakNs ? [{ xAxis: elapsedNs(origin, peakNs) }] : [],
            },
          })),
        })}
      />
      <Legend items={lines} />
    </>
  );
}
