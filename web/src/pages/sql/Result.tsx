// The rows of a query. They are all here, so paging is the browser's work.

import { PagedTable } from "../../components/PagedTable";
import { Empty } from "../../components/Status";
import type { Column } from "../../components/Table";
import { formatDuration } from "../../kit/format";
import type { Capture } from "../../kit/types";
import { sliceHref } from "../shared/captures";
import { t } from "./text";

const PAGE_SIZE = 50;

type Row = (string | number | null)[];

export interface Rows {
  columns: string[];
  rows: Row[];
}

/** A bare `id` is a slice's beside `track` and `row`, or if the query reads no other table. */
function slicePlace(columns: readonly string[], sql: string): number {
  const tables = [
    ...sql.matchAll(/\b(?:from|join)\s+"?(\w+)"?(?:(?:\s+as)?\s+(?!join\b)\w+)?\s*(,?)/gi),
  ];
  const readsSlices =
    tables.length > 0 && tables.every(([, name, comma]) => /^slice$/i.test(name ?? "") && !comma);
  const isOfSlices = readsSlices || (columns.includes("track") && columns.includes("row"));
  const names = ["slice", "dst_slice", "src_slice", ...(isOfSlices ? ["id"] : [])];
  return columns.indexOf(names.find((name) => columns.includes(name)) ?? "");
}

/** Where rows lead. "unplaced" if they name a slice, but not which of several captures has it. */
export function linkOf(
  run: string,
  captures: readonly Capture[],
  sql: string,
  columns: readonly string[],
) {
  const [slice, capture] = [slicePlace(columns, sql), columns.indexOf("capture")];
  if (slice < 0) return undefined;
  if (capture < 0 && captures.length !== 1) return "unplaced";
  return (row: Row) => {
    const id = row[slice];
    return typeof id === "number"
      ? sliceHref(run, String(row[capture] ?? captures[0]?.id), id)
      : null;
  };
}

interface ResultProps extends Rows {
  link: ((row: Row) => string | null) | undefined;
  busy: boolean;
}

export function Result({ link, columns, rows, busy }: ResultProps) {
  if (rows.length === 0) return <Empty title={t.noRows} />;

  // Values stay exactly as they came; a time's unit shows on hover.
  const column = (name: string, place: number): Column<Row> => ({
    key: `${place}`,
    term: [name],
    kind: rows.some((row) => typeof row[place] === "number") ? "number" : undefined,
    cell: (row) => row[place] ?? <span class="muted">NULL</span>,
    exact: (row) => {
      const value = row[place];
      return typeof value === "number" && name.endsWith("_ns")
        ? formatDuration(value)
        : `${value ?? ""}`;
    },
  });
  return (
    <PagedTable
      id="rows"
      pageSize={PAGE_SIZE}
      label={t.result}
      rows={rows}
      columns={columns.map(column)}
      link={link}
      busy={busy}
    />
  );
}
