// Allocated and reserved memory over time, with the peak marked. Zooming in loads more detail.

import { useMemo } from "preact/hooks";
import type { MemoryCurve, MemoryPoint, MemorySeries } from "#api";
import { Chart, Legend } from "../../chart/Chart";
import { binaryTicks, SLIDER_HEIGHT, tooltip, valueAxis, zoomSlider } from "../../chart/options";
import { isWhole, parseZoom } from "../../chart/zoom";
import { Loaded } from "../../components/Status";
import { words } from "../../components/words";
import type { Fetched } from "../../kit/fetch";
import { useFetch } from "../../kit/fetch";
import { addNs, elapsedNs, formatBytes, formatDuration, trimZeros } from "../../kit/format";
import { timelineHref } from "../../kit/links";
import type { Query } from "../../kit/query";
import { navigate, useRoute } from "../../kit/router";
import type { List } from "../../kit/types";
import { formatElapsed } from "../shared/captures";
import type { CaptureScope } from "../shared/Scope";
import { t } from "./text";

interface CurveProps extends CaptureScope {
  pool: MemorySeries;
  peakNs: string | null;
}

const ZOOM_KEY = "zoom";
/** The columns that the server reduces the records to. */
const WIDTH = 1600;
/** A click opens this share of what is in view on either side. */
const OPENED_SHARE = 0.01;

/** A null `window` loads nothing. */
function usePoints({ path, pool }: CurveProps, window: Query | null): Fetched<MemoryPoint[]> {
  const query = {
    ...window,
    component: pool.component,
    device: pool.device ?? "null",
    width: WIDTH,
  };
  const curves = useFetch<List<MemoryCurve>>(window && `${path}/memory/curves`, query);
  const data = useMemo(() => curves.data && (curves.data.items[0]?.points ?? []), [curves.data]);
  return { ...curves, data };
}

/** The whole curve, with `detail` in place of the stretch that it covers. */
function spliced(whole: MemoryPoint[], detail: MemoryPoint[] = []): MemoryPoint[] {
  const [first, last] = [detail[0], detail.at(-1)];
  if (!first || !last) return whole;
  return [
    ...whole.filter(({ time_ns }) => elapsedNs(first.time_ns, time_ns) < 0),
    ...detail,
    ...whole.filter(({ time_ns }) => elapsedNs(last.time_ns, time_ns) > 0),
  ];
}

function Lines({ whole, ...props }: CurveProps & { whole: MemoryPoint[] }) {
  const { run, capture, peakNs } = props;
  const origin = capture.first_ns ?? whole[0]?.time_ns ?? "0";
  const [min = 0, max = 0] = [whole[0], whole.at(-1)].map(
    (point) => point && elapsedNs(origin, point.time_ns),
  );
  const zoom = parseZoom(useRoute().params.get(ZOOM_KEY));
  const [from = 0, to = 0] = [zoom.start, zoom.end].map((at) => min + ((max - min) * at) / 100);
  const inView = { start_ns: addNs(origin, from), end_ns: addNs(origin, to + 1) };
  const detail = usePoints(props, isWhole(zoom) ? null : inView).data;
  const points = useMemo(() => spliced(whole, detail), [whole, detail]);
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
    const margin = Math.max(1000, (to - from) * OPENED_SHARE);
    const [start, end] = [addNs(origin, x - margin), addNs(origin, x + margin)];
    navigate(timelineHref(run, { capture: capture.id, start, end }));
  };

  return (
    <>
      <Chart
        label={t.curve}
        height={300}
        inputs={[points, peakNs]}
        zoomKey={ZOOM_KEY}
        onPickAt={hasTimeline ? open : undefined}
        option={(palette) => ({
          grid: { top: 22, bottom: SLIDER_HEIGHT },
          xAxis: {
            type: "value",
            // Fixed ends, so that a zoom means the same stretch whatever detail has come.
            ...(min < max ? { min, max } : { scale: true }),
            axisLabel: {
              formatter: (ns: number) => trimZeros((detail ? formatElapsed : formatDuration)(ns)),
              showMinLabel: false,
              showMaxLabel: false,
            },
            splitNumber: 8,
            splitLine: { show: false },
          },
          yAxis: { ...valueAxis(formatBytes), ...binaryTicks(largest) },
          dataZoom: zoomSlider(palette),
          tooltip: tooltip(
            "axis",
            ({ dataIndex }) => ({
              title: formatElapsed(times[dataIndex] ?? 0),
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

export function Curve(props: CurveProps) {
  return (
    <Loaded from={usePoints(props, {})}>{(whole) => <Lines {...props} whole={whole} />}</Loaded>
  );
}
