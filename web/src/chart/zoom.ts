// The zoom of a chart that has a slider. The URL holds it as START_END, in per cent of the axis.
import type { ECharts } from "echarts/core";
import { useEffect, useRef } from "preact/hooks";
import { setParams, useRoute } from "../kit/router";

const REST_MS = 250;

export interface Zoom {
  start: number;
  end: number;
}

const WHOLE: Zoom = { start: 0, end: 100 };

export const isWhole = ({ start, end }: Zoom) => start <= 0 && end >= 100;

export function parseZoom(text: string | null): Zoom {
  const [start = 0, end = 0] = (text ?? "").split("_").map(Number);
  return start >= 0 && start < end && end <= 100 ? { start, end } : WHOLE;
}

function zoomText(zoom: Zoom): string | null {
  return isWhole(zoom) ? null : [zoom.start, zoom.end].map((at) => Number(at.toFixed(8))).join("_");
}

/** Keeps the chart's zoom and the parameter `key` the same. `inputs` are those that redraw it. */
export function useZoomInUrl(
  chart: ECharts | undefined,
  key: string | undefined,
  inputs: readonly unknown[],
): void {
  const { params } = useRoute();
  const saved = key ? params.get(key) : null;
  /** Where a gesture has got to, until it rests. */
  const moved = useRef<Zoom | null>(null);

  useEffect(() => {
    if (!chart || !key) return;
    let timer = 0;
    const saveAtRest = () => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        // A new URL may bring new data, and drawing that would take the handle from the pointer.
        if (chart.getDom().matches(":active")) return saveAtRest();
        setParams({ [key]: zoomText(moved.current ?? WHOLE) }, { replace: true });
        moved.current = null;
      }, REST_MS);
    };
    chart.on("datazoom", (event) => {
      const { batch, ...own } = event as Zoom & { batch?: Zoom[] };
      const { start, end } = batch?.[0] ?? own;
      moved.current = { start, end };
      saveAtRest();
    });
    return () => clearTimeout(timer);
  }, [chart, key]);

  useEffect(() => {
    if (!chart || !key || chart.isDisposed()) return;
    const zoom = moved.current ?? parseZoom(saved);
    chart.dispatchAction({ type: "dataZoom", ...zoom }, { silent: true });
  }, [chart, saved, ...inputs]);
}
