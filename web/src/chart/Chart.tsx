// An ECharts canvas that follows its box, the theme and the language. Every chart has a table or
// a list beside it that gives the same to the keyboard.
import type { EChartsOption } from "echarts";
import type { ECElementEvent, ECharts } from "echarts/core";
import { useEffect, useRef, useState } from "preact/hooks";
import { Explain } from "../components/Explain";
import type { Term } from "../components/Layout";
import { Failure } from "../components/Status";
import { useLoad } from "../kit/fetch";
import { language } from "../kit/i18n";
import { type Palette, type Token, usePalette } from "../kit/theme";
import { chartTheme } from "./options";
import { useZoomInUrl } from "./zoom";

interface ChartProps {
  label: string;
  height: number;
  option: (palette: Palette) => EChartsOption;
  /** What `option` reads. The chart is drawn again when one of them changes. */
  inputs: readonly unknown[];
  /** For an `option` with a zoomSlider(): the parameter of the URL that holds its zoom. */
  zoomKey?: string;
  onPick?: (event: ECElementEvent) => void;
  /** A click anywhere in the plot, in the units of its axes: a category's is its index. */
  onPickAt?: (x: number, y: number) => void;
}

export function Chart(props: ChartProps) {
  const box = useRef<HTMLDivElement>(null);
  const latest = useRef(props);
  latest.current = props;
  const palette = usePalette();
  const library = useLoad("echarts", () => import("./echarts"));
  const [chart, setChart] = useState<ECharts>();

  useEffect(() => {
    if (!library.data || !box.current) return;
    const made = library.data.init(box.current, chartTheme(palette));
    made.on("click", (event) => latest.current.onPick?.(event));
    made.getZr().on("click", ({ offsetX, offsetY }) => {
      if (!made.containPixel("grid", [offsetX, offsetY])) return;
      const [x = 0, y = 0] = made.convertFromPixel("grid", [offsetX, offsetY]);
      latest.current.onPickAt?.(x, y);
    });
    const observer = new ResizeObserver(() => made.resize());
    observer.observe(box.current);
    setChart(made);
    return () => {
      observer.disconnect();
      made.dispose();
    };
  }, [library.data, palette]);

  const inputs = [language.value, ...props.inputs];
  useEffect(() => {
    if (!chart || chart.isDisposed()) return;
    chart.setOption({ animation: false, ...props.option(palette) }, { notMerge: true });
  }, [chart, ...inputs]);
  useZoomInUrl(chart, props.zoomKey, inputs);

  if (library.error) return <Failure error={library.error} retry={() => location.reload()} />;
  return (
    <div class={props.onPickAt ? "chart clickable" : "chart"} role="img" aria-label={props.label}>
      <div ref={box} style={{ height: `${props.height}px` }} />
    </div>
  );
}

export interface LegendItem {
  term: Term;
  color: Token;
}

export function Swatch({ color }: { color: Token }) {
  return <span class="swatch" style={{ background: `var(--${color})` }} />;
}

export function Legend({ items }: { items: readonly LegendItem[] }) {
  return (
    <ul class="legend">
      {items.map(({ term: [label, explanation], color }) => (
        <li key={label}>
          <Swatch color={color} />
          <Explain text={explanation}>{label}</Explain>
        </li>
      ))}
    </ul>
  );
}
