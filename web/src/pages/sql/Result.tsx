// The rows of a query. They are all here, so paging is the browser's work.
import { Pager } from "../../components/DataTable";
import { Empty } from "../../components/Status";
import { type Column, Table } from "../../components/Table";
import { formatDuration } from "../../kit/format";
import { setParams, useRoute } from "../../kit/router";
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
  const wanted = Number.parseInt(useRoute().params.get("page") ?? "", 10) || 1;
  const page = Math.max(1, Math.min(wanted, Math.ceil(rows.length / PAGE_SIZE)));
  const shown = rows.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  if (shown.length === 0) return <Empty title={t.noRows} />;

  const places = slicePlaces(columns);
  const link = (row: Row) => {
    const [capture, slice] = places?.map((place) => row[place]) ?? [];
    return typeof slice === "number" ? sliceHref(run, String(capture), slice) : null;
  };
  // Values stay exactly as they came; a time's unit shows on hover.
  const column = (name: string, place: number): Column<Row> => ({
    key: `${place}`,
    term: [name],
    kind: shown.some((row) => typeof row[place] === "number") ? "number" : undefined,
    cell: (row) => row[place] ?? <span class="muted">NULL</span>,
    exact: (row) => {
      const value = row[place];
      return typeof value === "number" && name.endsWith("_ns")
        ? formatDuration(value)
        : `${value ?? ""}`;
    },
  });
  return (
    <>
      <Table label={t.result} rows={shown} columns={columns.map(column)} link={link} busy={busy} />
      {rows.length > PAGE_SIZE && (
        <Pager
          page={page}
          size={PAGE_SIZE}
          total={rows.length}
          onChange={(to) => setParams({ page: to })}
        />
      )}
    </>
  );
}
