// Bars that split a duration into its parts: one bar per rank, step or name. Among very many, a
// bar stands for its neighbours and a click opens them; the URL holds which as `bars`.

import { useMemo } from "preact/hooks";
import { ShowMore } from "../components/Pager";
import { formatCount, formatDuration, formatPercent } from "../kit/format";
import { defineText } from "../kit/i18n";
import { sum } from "../kit/lists";
import { setParams, useRoute } from "../kit/router";
import { barGroups, parseStretch, stretchText } from "./bar_groups";
import { Chart, Legend, type LegendItem } from "./Chart";
import { tooltip, valueAxis } from "./options";

const t = defineText(
  {
    grouped: (count: number) => `Each bar is the tallest of ${count} neighbours.`,
    openGroup: (from: string, to: string) => `Click to see ${from} to ${to}`,
    showAll: (count: string) => `Show all ${count} bars`,
  },
  {
    grouped: (count) => `每根柱是相邻 ${count} 项中最高的一项。`,
    openGroup: (from, to) => `点击查看 ${from} 至 ${to}`,
    showAll: (count) => `显示全部 ${count} 项`,
  },
);

/** Up to here bars lie in rows, with room for their names; beyond, they stand side by side. */
const MOST_ROWS = 16;
/** Narrower ones could be neither seen nor hit. */
const MOST_BARS = 128;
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

interface BarsProps<Row> extends Omit<StackedBarsProps<Row>, "hint" | "onPick"> {
  /** These take the place of a bar. */
  hintAt: (place: number) => string | undefined;
  onPickAt?: (place: number) => void;
}

function totalOf<Row>(row: Row, parts: readonly Part<Row>[]): number {
  return sum(parts, ({ value }) => value(row));
}

function Bars<Row>({ label, rows, name, parts, marked, hintAt, onPickAt }: BarsProps<Row>) {
  const inRows = rows.length <= MOST_ROWS;
  // Among many bars not every name has room, so the marked ones are flagged from above.
  const flagged = inRows ? [] : rows.filter((row) => marked?.(row)).slice(0, MOST_FLAGS);
  const rowHeight = rows.length <= 8 ? ROW_HEIGHT + 8 : ROW_HEIGHT;
  return (
    <Chart
      label={label}
      height={inRows ? rows.length * rowHeight + 36 : 280}
      inputs={[rows, parts.length]}
      onPickAt={onPickAt && ((x, y) => onPickAt(inRows ? y : x))}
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
          grid: { top: inRows ? 2 : 20 },
          xAxis: inRows ? values : names,
          yAxis: inRows ? names : values,

          tooltip: tooltip("axis", ({ dataIndex }) => {
            const row = rows[dataIndex];
            if (!row) return undefined;
            const total = totalOf(row, parts);
            const lines = parts.map(({ term, value, color }) => {
              const share =
                parts.length > 1 ? ` · ${formatPercent((value(row) ?? 0) / total)}` : "";
              return [term[0], formatDuration(value(row)) + share, palette[color]] as const;
            });
            return { title: name(row), rows: lines, hint: hintAt(dataIndex) };
          }),
          series: parts.map(({ value, color }, place) => ({
            type: "bar",
            stack: "all",
            data: rows.map((row) => value(row) ?? 0),
            color: palette[color],
            barMaxWidth: inRows ? 18 : 40,
            barCategoryGap: "28%",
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
  );
}

export function StackedBars<Row>({ hint, onPick, ...props }: StackedBarsProps<Row>) {
  const { rows, name, parts, marked } = props;
  const wanted = useRoute().params.get("bars");
  const [first, end] = parseStretch(rows.length > MOST_BARS ? wanted : null, rows.length);
  const [groups, drawn] = useMemo(() => {
    const weight = (row: Row) => (marked?.(row) ? Infinity : totalOf(row, parts));
    const made = barGroups(rows, [first, end], MOST_BARS, weight);
    return [made, made.map(({ row }) => row)] as const;
  }, [rows, first, end]);
  const isGrouped = groups.length < end - first;

  const hintAt = (place: number) => {
    const [from = 0, to = 0] = groups[place]?.stretch ?? [];
    const [a, b] = [rows[from], rows[to - 1]];
    return isGrouped && a && b ? t.openGroup(name(a), name(b)) : hint;
  };
  const pickAt = (place: number) => {
    const group = groups[place];
    if (group && isGrouped) setParams({ bars: stretchText(group.stretch) });
    else if (group) onPick?.(group.row);
  };
  return (
    <>
      <Bars
        {...props}
        rows={drawn}
        hintAt={hintAt}
        onPickAt={isGrouped || onPick ? pickAt : undefined}
      />
      {parts.length > 1 && <Legend items={parts} />}
      {isGrouped && <p class="legend">{t.grouped(Math.ceil((end - first) / MOST_BARS))}</p>}
      {end - first < rows.length && (
        <ShowMore onClick={() => setParams({ bars: null })}>
          {t.showAll(formatCount(rows.length))}
        </ShowMore>
      )}
    </>
  );
}
