// The rows of a query. They are all here, so paging is the browser's work.

import { PagedTable } from "../../components/PagedTable";
import { Empty } from "../../components/Status";
import type { Column } from "../../components/Table";
import { formatDuration } from "../../kit/format";
import { sliceHref } from "../shared/captures";
import { t } from "./text";

const PAGE_SIZE = 50;

type Row = (string | number | null)[];

export interface Rows {
  columns: string[];
  rows: Row[];
}

/** Where a row names a capture and a slice. A bare `id` is a slice's only beside `track` and `row`. */
export function slicePlaces(columns: readonly string[]): [capture: number, slice: number] | null {
  const isOfSlices = columns.includes("track") && columns.includes("row");
  const name = ["slice", "dst_slice", "src_slice", ...(isOfSlices ? ["id"] : [])].find(
    (candidate) => columns.includes(candidate),
  );
  return name && columns.includes("capture")
    ? [columns.indexOf("capture"), columns.indexOf(name)]
    : null;
}

export function Result({ run, columns, rows, busy }: Rows & { run: string; busy: boolean }) {
  if (rows.length === 0) return <Empty title={t.noRows} />;

  const places = slicePlaces(columns);
  const link = (row: Row) => {
    const [capture, slice] = places?.map((place) => row[place]) ?? [];
    return typeof slice === "number" ? sliceHref(run, String(capture), slice) : null;
  };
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
