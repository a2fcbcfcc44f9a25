// Rows that are all here, a page at a time. The URL holds the page as ID.page.

import { setParams } from "../kit/router";
import { Pager, usePage } from "./Pager";
import type { TableProps } from "./Table";
import { Table } from "./Table";

interface PagedTableProps<Row> extends TableProps<Row> {
  id: string;
  pageSize?: number;
}

export function PagedTable<Row>({ id, rows, pageSize = 20, ...table }: PagedTableProps<Row>) {
  const key = `${id}.page`;
  const page = Math.min(usePage(key), Math.ceil(rows.length / pageSize) || 1);
  return (
    <>
      <Table {...table} rows={rows.slice((page - 1) * pageSize, page * pageSize)} />
      <Pager
        page={page}
        size={pageSize}
        total={rows.length}
        onChange={(to) => setParams({ [key]: to })}
      />
    </>
  );
}
