// Allocated and reserved memory over time, with the peak marked. Zooming in loads more detail.

import { useMemo } from "preact/hooks";
import type { MemoryCurve, MemoryPoint, MemorySeries } from "#api";
import { isWhole, parseZoom } from "../../chart/zoom";
import { Loaded } from "../../components/Status";
import type { Fetched } from "../../kit/fetch";
import { useFetch } from "../../kit/fetch";
import { addNs, elapsedNs, formatDuration, trimZeros } from "../../kit/format";
import { timelineHref } from "../../kit/links";
import type { Query } from "../../kit/query";
import { navigate, useRoute } from "../../kit/router";
import type { List } from "../../kit/types";
import { formatElapsed } from "../shared/captures";
import type { CaptureScope } from "../shared/Scope";
import { Levels, ZOOM_KEY } from "./Levels";
import { t } from "./text";

interface CurveProps extends CaptureScope {
  pool: MemorySeries;
  peakNs: string | null;
}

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

  const open = (x: number) => {
    const margin = Math.max(1000, (to - from) * OPENED_SHARE);
    const [start, end] = [addNs(origin, x - margin), addNs(origin, x + margin)];
    navigate(timelineHref(run, { capture: capture.id, start, end }));
  };

  return (
    <Levels
      points={points.map((point) => [
        elapsedNs(origin, point.time_ns),
        point.allocated_bytes,
        point.reserved_bytes,
      ])}
      ends={[min, max]}
      marks={peakNs ? [[elapsedNs(origin, peakNs), t.peak]] : []}
      tick={(ns) => trimZeros((detail ? formatElapsed : formatDuration)(ns))}
      title={formatElapsed}
      inputs={[points, peakNs]}
      onOpen={capture.slices > 0 ? open : undefined}
    />
  );
}

export function Curve(props: CurveProps) {
  return (
    <Loaded from={usePoints(props, {})}>{(whole) => <Lines {...props} whole={whole} />}</Loaded>
  );
}
