// The look that all charts share, and the pieces that their options are made of.
import type { EChartsOption, TooltipComponentOption } from "echarts";
import type { CallbackDataParams } from "echarts/types/dist/shared";
import { trimZeros } from "../kit/format";
import type { Palette } from "../kit/theme";

export function chartTheme(palette: Palette): object {
  const axis = {
    axisLine: { lineStyle: { color: palette.border } },
    axisTick: { show: false },
    axisLabel: { color: palette.muted, fontSize: 11, hideOverlap: true },
    nameTextStyle: { color: palette.muted, fontSize: 11 },
  };
  const measured = { ...axis, splitLine: { lineStyle: { color: palette.grid } } };
  return {
    color: palette.series,
    textStyle: { fontFamily: palette.font },
    grid: { left: 4, right: 16, top: 10, bottom: 4, outerBoundsMode: "same" },
    categoryAxis: axis,
    valueAxis: measured,
    logAxis: measured,
    tooltip: {
      backgroundColor: palette.surface,
      borderColor: palette.border,
      textStyle: { color: palette.text, fontSize: 12 },
      axisPointer: { shadowStyle: { color: `${palette.muted}22` } },
    },
  };
}

export interface TipContent {
  title: string;
  rows: readonly (readonly [label: string, value: string, color?: string])[];
  hint?: string;
}

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** ECharts takes a string for HTML. It gets nodes, so that a name stays text. */
function tipElement({ title, rows, hint }: TipContent): HTMLElement {
  const lines = rows.map(([label, value, color]) => {
    const swatch = element("span", color ? "swatch" : "visually-hidden");
    swatch.style.background = color ?? "";
    return element("div", "", swatch, element("span", "spacer muted", label), value);
  });
  const footer = hint ? [element("p", "muted", hint)] : [];
  return element("div", "chart-tip", element("strong", "", title), ...lines, ...footer);
}

export function tooltip(
  trigger: "item" | "axis",
  describe: (point: CallbackDataParams) => TipContent | undefined,
  pointer: "line" | "shadow" = "shadow",
): TooltipComponentOption {
  return {
    trigger,
    confine: true,
    transitionDuration: 0,
    axisPointer: { type: pointer },
    formatter: (points) => {
      const point = Array.isArray(points) ? points[0] : points;
      const content = point && describe(point);
      return content ? tipElement(content) : "";
    },
  };
}

export function valueAxis(format: (value: number) => string) {
  return {
    type: "value",
    splitNumber: 4,
    axisLabel: { formatter: (value: number) => trimZeros(format(value)) },
  } as const;
}

/** Ticks at round numbers of KiB, MiB or GiB, where decimal ticks would read 95.4 MiB. */
export function binaryTicks(largest: number) {
  const interval = 2 ** Math.ceil(Math.log2(Math.max(largest, 4) / 4));
  return { min: 0, max: Math.max(1, Math.ceil(largest / interval)) * interval, interval };
}

export const SLIDER_HEIGHT = 26;

/** A slider under the plot. The wheel is left to the page unless Ctrl is held. */
export function zoomSlider(palette: Palette): EChartsOption["dataZoom"] {
  return [
    {
      type: "inside",
      zoomOnMouseWheel: "ctrl",
      filterMode: "none",
      preventDefaultMouseMove: false,
    },
    {
      type: "slider",
      filterMode: "none",
      height: 12,
      bottom: 6,
      showDetail: false,
      showDataShadow: false,
      brushSelect: false,
      borderColor: palette.border,
      backgroundColor: palette.raised,
      fillerColor: `${palette.accent}33`,
      handleStyle: { color: palette.surface, borderColor: palette.muted },
    },
  ];
}
