// Bars that split a duration into its parts: one bar per rank, step or name.
import { formatDuration, formatPercent } from "../kit/format";
import { Chart, Legend, type LegendItem } from "./Chart";
import { SLIDER_HEIGHT, tooltip, valueAxis, zoomSlider } from "./options";

/** Up to here bars lie in rows, with room for their names; beyond, they stand side by side. */
const MOST_ROWS = 16;
const MOST_WITHOUT_ZOOM = 128;
const MOST_FLAGS = 4;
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
}

export function StackedBars<Row>(props: StackedBarsProps<Row>) {
  const { label, rows, name, parts, marked, hint, onPick } = props;
  const inRows = rows.length <= MOST_ROWS;
  const zoomed = !inRows && rows.length > MOST_WITHOUT_ZOOM;
  const pickAt = (x: number, y: number) => {
    const row = rows[inRows ? y : x];
    if (row) onPick?.(row);
  };
  // Among many bars not every name has room, so the marked ones are flagged from above.
  const flagged = inRows ? [] : rows.filter((row) => marked?.(row)).slice(0, MOST_FLAGS);
  const rowHeight = rows.length <= 8 ? ROW_HEIGHT + 8 : ROW_HEIGHT;
  return (
    <>
      <Chart
        label={label}
        height={inRows ? rows.length * rowHeight + 36 : 280}
        inputs={[rows, parts.length]}
        onPickAt={onPick && pickAt}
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
            grid: { top: inRows ? 2 : 20, bottom: zoomed ? SLIDER_HEIGHT : 4 },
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
            series: parts.map(({ value, color }, place) => ({
              type: "bar",
              stack: "all",
              data: rows.map((row) => value(row) ?? 0),
              color: palette[color],
              barMaxWidth: inRows ? 18 : 40,
              barCategoryGap: zoomed ? "0%" : "28%",
              silent: true,
              markLine: {
                symbol: "none",
                lineStyle: { color: palette.danger },
                label: { ...emphasis, formatter: ({ name }) => name },
                data:
                  place === 0
                    ? flagged.map((row) => ({ name: name(row), xAxis: rows.indexOf(row) }))
                    : [],
              },
            })),
          };
        }}
      />
      {parts.length > 1 && <Legend items={parts} />}
    </>
  );
}
