// The record of who changed or deleted what, for admins.
import type { RecordedChange } from "#api";
import { DataTable } from "../../components/DataTable";
import { Empty } from "../../components/Status";
import type { Column } from "../../components/Table";
import { formatInstant } from "../../kit/format";
import { t } from "./text";

function columns(): Column<RecordedChange>[] {
  return [
    { key: "time_ns", term: t.time, cell: (row) => formatInstant(row.time_ns) },
    { key: "who", term: t.who, cell: (row) => row.who },
    { key: "address", term: t.address, cell: (row) => row.address },
    { key: "action", term: t.action, cell: (row) => <code>{row.action}</code> },
    { key: "run_name", term: t.run, cell: (row) => row.run_name },
    {
      key: "detail",
      term: t.detail,
      kind: "name",
      cell: (row) => row.detail,
      exact: (row) => row.detail ?? undefined,
    },
    {
      key: "status",
      term: t.status,
      kind: "number",
      cell: ({ status }) => <span class={(status ?? 0) >= 400 ? "danger" : ""}>{status}</span>,
    },
  ];
}

export function ChangesPage() {
  return (
    <div class="page">
      <h1 class="visually-hidden">{t.changes}</h1>
      <DataTable<RecordedChange>
        id="changes"
        title={t.changes}
        note={t.changesNote}
        path="/changes"
        sort="-time_ns"
        search={t.searchChanges}
        columns={columns()}
        empty={<Empty title={t.noChanges} />}
      />
    </div>
  );
}
