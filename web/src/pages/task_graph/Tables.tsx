// The unfused kernels, the scopes and the differences of a SuperKernel dump. A row selects its task.
import type { FusionScope, TaskGraphDrawing, UnfusedKernel } from "#api";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Badge, Card } from "../../components/Layout";
import { PagedTable } from "../../components/PagedTable";
import { Empty } from "../../components/Status";
import { words } from "../../components/words";
import { wordsFor } from "../../kit/i18n";
import type { Query } from "../../kit/query";
import { hrefWith } from "../../kit/router";
import type { Difference } from "./graph";
import { t } from "./text";

const select = (node: number) => hrefWith({ item: node, graph: null });

interface TablesProps {
  drawing: TaskGraphDrawing;
  path: string;
  query: Query;
}

function UnfusedKernels({ drawing, path, query }: TablesProps) {
  const column = columnsOf<UnfusedKernel>();
  const { reason, shape } = drawing.nodes;
  const used = new Set(reason.filter((_, place) => shape[place] === "k"));
  const reasons = drawing.reasons.flatMap((one, index) => (one && used.has(index) ? [one] : []));
  return (
    <DataTable<UnfusedKernel>
      id="unfused"
      title={t.unfused}
      path={`${path}/unfused-kernels`}
      query={query}
      filters={[
        { key: "reason", all: t.allReasons, choices: reasons.map(({ code }) => [code, code]) },
      ]}
      columns={[
        { ...column.count("node", t.node), cell: ({ node }) => node },
        column.name("name", t.kernel),
        { ...column.text("explanation", t.why), cell: (row) => <Prose text={row.explanation} /> },
        { ...column.text("remedy", t.remedy), cell: (row) => <Prose text={row.remedy} /> },
        ...(drawing.profile ? [column.duration("total_ns", t.time, { bar: true })] : []),
      ]}
      link={({ node }) => select(node)}
      empty={<Empty title={t.allFused} />}
    />
  );
}

const Prose = ({ text }: { text: string }) => <span class="task-graph-prose">{text}</span>;

function Scopes({ drawing, path, query }: TablesProps) {
  const column = columnsOf<FusionScope>();
  return (
    <DataTable<FusionScope>
      id="scopes"
      title={t.scopes}
      note={t.scopesNote}
      path={`${path}/scopes`}
      query={query}
      columns={[
        column.count("id", t.scopeId),
        column.name("names", t.scopeNames),
        column.count("nodes", t.tasks),
        column.count("kernels", t.kernels),
        {
          key: "status",
          term: t.status,
          cell: ({ status }) => (
            <Badge tone={status === "SUCCESS" ? "good" : "warning"}>
              {wordsFor(t.statuses, status)}
            </Badge>
          ),
        },
        column.text("break_reason", t.breakReason, (code) => wordsFor(t.breaks, code)),
        column.text("trigger_name", t.trigger),
        ...(drawing.profile ? [column.duration("total_ns", t.time, { bar: true })] : []),
      ]}
      link={({ first_node }) => select(first_node)}
      empty={<Empty title={t.noScopes} />}
    />
  );
}

function Differences({ rows, total = 0 }: { rows: readonly Difference[]; total?: number }) {
  const column = columnsOf<Difference>();
  return (
    <Card title={t.differences} note={total > rows.length && words.firstOf(rows.length, total)}>
      <PagedTable
        id="differences"
        label={t.differences}
        rows={rows}
        columns={[
          { ...column.count("node", t.node), cell: ({ node }) => node },
          column.text("kind", t.differenceKind, (code) => wordsFor(t.differenceKinds, code)),
          column.text("recorded", t.recorded),
          column.text("computed", t.computed),
        ]}
        link={({ node }) => select(node)}
      />
    </Card>
  );
}

export function Tables(props: TablesProps) {
  const { differences = [], difference_count, error, recorded } = props.drawing;
  if (error && !recorded) return null;
  return (
    <>
      {differences.length > 0 && <Differences rows={differences} total={difference_count} />}
      <UnfusedKernels {...props} />
      <Scopes {...props} />
    </>
  );
}
