// Bars that split a duration into its parts: one bar per rank, step or name.
import { formatDuration, formatPercent } from "../kit/format";
import { Chart, Legend, type LegendItem } from "./Chart";
import { SLIDER_HEIGHT, tooltip, valueAxis, zoomSlider } from "./options";

/** Up to here bars lie in rows, with room for their names; beyond, they stand side by side. */
const MOST_ROWS = 16;
const MOST_WITHOUT_ZOOM = 128;
const ROW_HEIGHT = 22;

export interface Part<Row> extends LegendItem {
  value: (row: Row) => number | null;
}

interface StackedBarsProps<Row> {
  label: string;
  rows: readonly Row[];
  name: (row: Row) => string;
  parts: readonly Part<Row>[];
  /** Its name is set in bold and in the colour of danger. */
  marked?: (row: Row) => boolean;
  /** Says what a click does. */
  hint?: string;
  onPick?: (row: Row) => void;
  /** Keeps the bars in rows however many there are: for long names. */
  inRows?: boolean;
}

export function StackedBars<Row>(props: StackedBarsProps<Row>) {
  const { label, rows, name, parts, marked, hint, onPick } = props;
  const inRows = props.inRows || rows.length <= MOST_ROWS;
  const zoomed = !inRows && rows.length > MOST_WITHOUT_ZOOM;
  const rowHeight = rows.length <= 8 ? ROW_HEIGHT + 8 : ROW_HEIGHT;
  return (
    <>
      <Chart
        label={label}
        height={inRows ? rows.length * rowHeight + 36 : 280}
        inputs={[rows, parts.length]}
        onPick={({ dataIndex }) => {
          const row = rows[dataIndex];
          if (row) onPick?.(row);
        }}
        option={(palette) => {
          const emphasis = { color: palette.danger, fontWeight: "bold" } as const;
          const names = {
            type: "category" as const,
            inverse: inRows,
            data: rows.map((row) => ({
              value: name(row),
              textStyle: marked?.(row) ? emphasis : {},
            })),
            axisLabel: { width: 220, overflow: "truncate" as const },
          };
          const values = valueAxis(formatDuration);
          return {
            grid: { top: inRows ? 2 : 10, bottom: zoomed ? SLIDER_HEIGHT : 4 },
            xAxis: inRows ? values : names,
            yAxis: inRows ? names : values,
            dataZoom: zoomed ? zoomSlider(palette) : [],
            tooltip: tooltip("axis", ({ dataIndex }) => {
              const row = rows[dataIndex];
              if (!row) return undefined;
              const total = parts.reduce((sum, part) => sum + (part.value(row) ?? 0), 0);
              const lines = parts.map(({ term, value, color }) => {
                const share =
                  parts.length > 1 ? ` · ${formatPercent((value(row) ?? 0) / total)}` : "";
                return [term[0], formatDuration(value(row)) + share, palette[color]] as const;
              });
              return { title: name(row), rows: lines, hint };
            }),
            series: parts.map(({ value, color }) => ({
              type: "bar",
              stack: "all",
              data: rows.map((row) => value(row) ?? 0),
              color: palette[color],
              barMaxWidth: inRows ? 18 : 40,
              barCategoryGap: zoomed ? "0%" : "28%",
              cursor: onPick ? "pointer" : "default",
              emphasis: { disabled: true },
            })),
          };
        }}
      />
      {parts.length > 1 && <Legend items={parts} />}
    </>
  );
}
