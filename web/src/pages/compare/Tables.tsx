// The tables of a comparison.
import type { Comparison, MemoryDifference, TimeDifference } from "#api";
import { Segmented } from "../../components/Controls";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Badge, Card, type Tone } from "../../components/Layout";
import { Empty } from "../../components/Status";
import { type Column, Table } from "../../components/Table";
import { words } from "../../components/words";
import { formatBytes, formatDuration, formatNumber, signed, trimZeros } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import type { Query } from "../../kit/query";
import { useRoute } from "../../kit/router";
import { setScope } from "../shared/Scope";
import { stepTerms } from "../shared/stepTerms";
import { formatChange, formatNoise } from "./format";
import { t } from "./text";

const TONES: Record<string, Tone> = {
  slower: "danger",
  larger: "danger",
  faster: "good",
  smaller: "good",
  new: "accent",
  gone: "accent",
  inconclusive: "warning",
};

function outcomeColumns<Row extends TimeDifference | MemoryDifference>(
  ...between: Column<Row>[]
): Column<Row>[] {
  const label = (status: string) => wordsFor({ ...t.statuses, ...t.sizeStatuses }, status);
  return [
    {
      key: "change_ratio",
      term: t.ratio,
      kind: "number",
      cell: (row) => formatChange(row.change_ratio),
    },
    ...between,
    {
      key: "status",
      term: t.status,
      cell: (row) => {
        const isHidden = "run_ns" in row && row.status in t.sizeStatuses;
        return TONES[row.status] && !isHidden ? (
          <Badge tone={TONES[row.status]}>{label(row.status)}</Badge>
        ) : (
          <span class="muted">{label(row.status)}</span>
        );
      },
    },
  ];
}

function timeColumns(): Column<TimeDifference>[] {
  const column = columnsOf<TimeDifference>();
  return [
    column.duration("baseline_ns", t.baseline),
    column.duration("run_ns", t.run),
    {
      ...column.duration("change_ns", t.change),
      cell: (row) => signed(formatDuration)(row.change_ns),
      bar: (row) => Math.abs(row.change_ns ?? 0),
    },
    ...outcomeColumns<TimeDifference>({
      ...column.duration("noise_ns", t.noise),
      cell: (row) => <span class="muted">{formatNoise(row.noise_ns)}</span>,
    }),
  ];
}

function figureName(name: string): string {
  const parts = {
    before_step: stepTerms.beforeStep[0],
    computing: stepTerms.computing[0],
    exposed_communication: stepTerms.exposed[0],
    free: stepTerms.free[0],
    overlapped_communication: stepTerms.overlapped[0],
  };
  return wordsFor({ ...t.figures, ...parts }, name);
}

export function Steps({ result }: { result: Comparison }) {
  const name = columnsOf<TimeDifference>().name("name", words.name, figureName);
  return (
    <Card title={t.steps} note={t.perDevice}>
      <Table
        label={t.steps}
        rows={[result.step_time, ...result.parts]}
        columns={[name, ...timeColumns()]}
      />
    </Card>
  );
}

function calls({ baseline_count, run_count }: TimeDifference): string {
  const [before, after] = [baseline_count, run_count].map((n) => trimZeros(formatNumber(n ?? 0)));
  return before === after ? `${after}` : `${before} → ${after}`;
}

export function Differences({ result, query }: { result: Comparison; query: Query }) {
  const { params } = useRoute();
  const crosses = result.notes.some(({ code }) => code === "platforms_differ");
  const kinds = Object.entries(t.kinds).filter(([kind]) => !crosses || kind !== "kernel");
  const wanted = params.get("kind") ?? result.causes[0]?.kind;
  const kind = (kinds.find(([candidate]) => candidate === wanted) ?? kinds[0])?.[0] ?? "";
  const hidden = kind === "communication" ? { larger: t.sizeStatuses.larger } : {};
  const statuses = Object.entries({ ...t.statuses, ...hidden });
  return (
    <DataTable<TimeDifference>
      id="differences"
      title={t.differences}
      note={t.perDevice}
      path="/compare/differences"
      query={{ ...query, kind }}
      pageSize={12}
      filters={[{ key: "status", all: t.allStatuses, choices: statuses }]}
      controls={
        <Segmented
          label={t.differences}
          value={kind}
          choices={kinds}
          onChange={(to) => setScope({ kind: to })}
        />
      }
      columns={[
        columnsOf<TimeDifference>().name("name", words.name),
        { key: "run_count", term: t.calls, kind: "number", cell: calls },
        ...timeColumns(),
      ]}
      empty={<Empty title={t.nothing}>{t.nothingWhy}</Empty>}
    />
  );
}

export function Memory({ result }: { result: Comparison }) {
  const column = columnsOf<MemoryDifference>();
  const rows = result.memory.filter((row) => (row.baseline_bytes ?? row.run_bytes) !== null);
  const columns: Column<MemoryDifference>[] = [
    column.name("name", words.name, figureName),
    column.bytes("baseline_bytes", t.baseline),
    column.bytes("run_bytes", t.run),
    {
      ...column.bytes("change_bytes", t.change),
      cell: (row) => signed(formatBytes)(row.change_bytes),
    },
    ...outcomeColumns<MemoryDifference>(),
  ];
  return (
    <Card title={t.memory} note={t.memoryNote}>
      {rows.length > 0 ? (
        <Table label={t.memory} rows={rows} columns={columns} />
      ) : (
        <Empty title={t.noMemory} />
      )}
    </Card>
  );
}

export function Settings({ result: { settings } }: { result: Comparison }) {
  const column = columnsOf<Comparison["settings"][number]>();
  const columns = [
    column.name("name", words.name),
    column.name("baseline", t.baseline),
    column.name("run", t.run),
  ];
  return (
    <Card id="compared-settings" title={t.settings}>
      {settings.length > 0 ? (
        <Table label={t.settings} rows={settings} columns={columns} />
      ) : (
        <Empty icon="check" title={t.sameSettings} />
      )}
    </Card>
  );
}
