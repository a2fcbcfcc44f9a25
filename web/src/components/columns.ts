// The usual columns, checked against the row's type: `const column = columnsOf<Kernel>()`.
import {
  formatBandwidth,
  formatBytes,
  formatCount,
  formatDuration,
  formatExactDuration,
  formatNumber,
  formatPercent,
  UNKNOWN,
} from "../kit/format";
import type { Term } from "./Layout";
import type { Column } from "./Table";

type KeyOf<Row, Value> = {
  [Key in keyof Row]-?: Row[Key] extends Value | null | undefined ? Key : never;
}[keyof Row] &
  string;

type Format = (value: number | null) => string;

export function columnsOf<Row>() {
  const numeric =
    (format: Format, exact?: Format) =>
    (key: KeyOf<Row, number>, term: Term, { bar = false } = {}): Column<Row> => {
      const read = (row: Row) => (row[key] ?? null) as number | null;
      return {
        key,
        term,
        kind: "number",
        cell: (row) => format(read(row)),
        exact: (row) => (read(row) === null ? undefined : exact?.(read(row))),
        bar: bar ? (row) => read(row) ?? 0 : undefined,
      };
    };
  const text =
    (kind?: "name" | "path") =>
    (
      key: KeyOf<Row, string | number>,
      term: Term,
      words?: (code: string) => string,
    ): Column<Row> => {
      const cell = (row: Row) => {
        const value = String(row[key] ?? "");
        return value === "" ? UNKNOWN : (words?.(value) ?? value);
      };
      return { key, term, kind, cell, exact: kind && cell };
    };
  return {
    name: text("name"),
    path: text("path"),
    text: text(),
    count: numeric(formatCount),
    number: numeric(formatNumber),
    percent: numeric(formatPercent),
    bandwidth: numeric(formatBandwidth),
    duration: numeric(formatDuration, formatExactDuration),
    bytes: numeric(formatBytes, (bytes) => `${formatCount(bytes)} B`),
  };
}
