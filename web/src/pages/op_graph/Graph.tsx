// One function of a graph dump. The URL holds `function`, the `open` colours (or "all"), the
// operation that the drawing is around (`focus`) and the selected one (`op`).
import { useEffect } from "preact/hooks";
import type {
  OpFunctionDetail,
  OpNode,
  OpOperation,
  OpOperationDetail,
  OpSignature,
  OpTensor,
  OpView,
} from "#api";
import { Swatch } from "../../chart/Chart";
import { Search, Segmented } from "../../components/Controls";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Card, Metric, Metrics } from "../../components/Layout";
import { firstPages } from "../../components/Pager";
import { Picker } from "../../components/Picker";
import { Empty, Loaded } from "../../components/Status";
import { Table } from "../../components/Table";
import { words } from "../../components/words";
import { useFetch, useFetchAll } from "../../kit/fetch";
import { formatCount } from "../../kit/format";
import { hrefWith, route, setParams, useRoute } from "../../kit/router";
import type { Token } from "../../kit/theme";
import type { ArtifactProps, List } from "../../kit/types";
import { type Box, Diagram } from "./Diagram";
import { Details, revealDiagram, sourceColumn, sourceOf } from "./parts";
import { t } from "./text";

const PIPES: Record<string, Token> = {
  S: "grey",
  V: "green",
  M: "orange",
  MTE1: "sky",
  MTE2: "blue",
  MTE3: "violet",
  FIX: "pink",
};
const TILE_GRAPH = 1;
const NO_COLOUR = -1;

const tintOf = (pipe: string) => PIPES[pipe] ?? "yellow";

interface Scope {
  path: string;
  shown: OpFunctionDetail;
  /** Null when all are. */
  open: string[] | null;
}

/** The drawing and the table share one search, in which a number is an operation's own. */
function searchQuery(typed: string) {
  const opmagic = /^(?:#|(?=\d{4}))(\d{1,15})$/.exec(typed)?.[1];
  return opmagic ? { opmagic } : { q: typed };
}

function functionQuery(id: number | string) {
  return { ...firstPages(route.value.params), function: id, open: null, focus: null, op: null };
}

/** The parameters that bring an operation into the drawing. */
function revealQuery({ open }: Scope, index: number, colour: number) {
  const wanted = open && (colour === NO_COLOUR ? open : [...new Set([...open, String(colour)])]);
  return { open: wanted ? wanted.join() || null : "all", focus: index };
}

function boxOf(scope: Scope, node: OpNode): Box {
  const isCritical = node.is_critical;
  if (node.kind === "colour") {
    return {
      key: `c${node.colour}`,
      title: [t.colourName(node.colour), node.label].filter(Boolean).join(" · "),
      note: `${t.opCount(formatCount(node.ops))} · ${t.cycles(formatCount(node.latency))}`,
      tints: Object.entries(node.pipe_latency).map(([pipe, cycles]) => [tintOf(pipe), cycles]),
      isCritical,
      isFolded: true,
      onPick: () => setParams({ ...revealQuery(scope, node.first_index, node.colour), op: null }),
    };
  }
  return {
    key: `o${node.index}`,
    title: node.opcode,
    note: `#${node.opmagic} · ${t.cycles(formatCount(node.latency))}`,
    tints: [[tintOf(node.pipe), 1]],
    group: scope.open?.includes(String(node.colour)) ? String(node.colour) : undefined,
    isCritical,
    onPick: () =>
      setParams({ op: node.index, ...(node.hidden_edges > 0 && { focus: node.index }) }),
  };
}

function tensorList(tensors: OpTensor[]) {
  if (tensors.length === 0) return null;
  return tensors.map(({ magic, symbol, datatype, shape, memory }, i) => (
    <div key={i}>
      {`${datatype ?? ""}[${shape ?? ""}] ${memory ?? ""} `}
      <span class="muted">{`#${magic} ${symbol ?? ""}`}</span>
    </div>
  ));
}

function OperationDetails({ path, shown, index }: Scope & { index: string }) {
  const op = useFetch<List<OpOperationDetail>>(`${path}/operations`, { function: shown.id, index })
    .data?.items[0];
  if (!op) return <aside class="diagram-details" />;
  return (
    <Details
      title={`${op.opcode} #${op.opmagic}`}
      onClose={() => setParams({ op: null })}
      facts={[
        [t.pipe, op.pipe],
        [t.latency, formatCount(op.latency)],
        [t.colour, op.colour === NO_COLOUR ? null : op.colour],
        [t.label, op.label],
        [t.source, sourceOf(op)],
        [words.inputs, tensorList(op.inputs)],
        [words.outputs, tensorList(op.outputs)],
        [t.hash, op.signature && op.hash],
      ]}
    >
      {op.callee !== null && (
        <a class="button" href={hrefWith(functionQuery(op.callee))}>
          {t.openCallee}
        </a>
      )}
    </Details>
  );
}

function Drawing(scope: Scope) {
  const { path, shown, open } = scope;
  const { params } = useRoute();
  const [op, focus] = [params.get("op"), params.get("focus")];
  const query = {
    function: shown.id,
    focus,
    open: open?.join() || null,
    expanded: open ? null : "true",
  };
  const view = useFetch<OpView>(`${path}/view`, query);
  useEffect(() => {
    if (op !== null) revealDiagram();
  }, [op]);

  const search = params.get("operations.q") ?? "";
  const found = useFetch<List<OpOperation>>(search ? `${path}/operations` : null, {
    function: shown.id,
    ...searchQuery(search.trim()),
    limit: 1,
  });
  useEffect(() => {
    const first = found.data?.items[0];
    // Only what is typed here moves the drawing: a link keeps its own selection.
    if (first && document.activeElement?.closest("#diagram .search")) {
      setParams(
        { ...revealQuery(scope, first.index, first.colour), op: first.index },
        { replace: true },
      );
    }
  }, [found.data]);

  const controls = (
    <>
      {found.data && <span class="muted">{t.matches(formatCount(found.data.total ?? 0))}</span>}
      <Search
        label={t.search}
        value={search}
        onChange={(q) =>
          setParams({ "operations.q": q, "operations.page": null }, { replace: true })
        }
      />
      {hasColours(shown) && (
        <Segmented
          label={t.level}
          value={open ? "colours" : "all"}
          choices={[
            ["colours", t.colours[0]],
            ["all", t.operations[0]],
          ]}
          onChange={(level) => setParams({ open: level === "all" ? level : null, op: null })}
        />
      )}
    </>
  );
  return (
    <Card id="diagram" title={t.graph} note={open ? t.graphHint : undefined} controls={controls}>
      <Loaded from={view}>
        {(data) => (
          <Diagram
            view={data}
            boxOf={(node) => boxOf(scope, node)}
            selected={op === null ? undefined : `o${op}`}
            centre={`o${focus}`}
            legend={Object.keys(shown.pipes).map((pipe) => ({
              term: [pipe, t.pipes[pipe]],
              color: tintOf(pipe),
            }))}
            groupName={t.colourName}
            onCloseGroup={(group) =>
              setParams({
                open: open?.filter((colour) => colour !== group).join() || null,
                op: null,
              })
            }
          >
            {op !== null && <OperationDetails {...scope} index={op} />}
          </Diagram>
        )}
      </Loaded>
    </Card>
  );
}

/** Whether colours group anything: a leaf is one colour and its syncs, and a root has one a call. */
function hasColours({ colour_count, ops, graphtype }: OpFunctionDetail): boolean {
  return colour_count < ops && colour_count > (graphtype === TILE_GRAPH ? 1 : 2);
}

const pipeCell = ({ pipe }: { pipe: string }) => (
  <>
    <Swatch color={tintOf(pipe)} />
    {pipe}
  </>
);

function Pipes({ pipes, pipe_latency }: OpFunctionDetail) {
  const rows = Object.entries(pipes).map(([pipe, ops]) => ({
    pipe,
    ops,
    latency: pipe_latency[pipe] ?? 0,
    work: t.pipes[pipe] ?? "",
  }));
  const column = columnsOf<(typeof rows)[number]>();
  return (
    <Card title={t.byPipe} note={t.byPipeNote}>
      <Table
        label={t.byPipe}
        rows={rows.sort((a, b) => b.latency - a.latency)}
        columns={[
          { key: "pipe", term: t.pipe, cell: pipeCell },
          column.name("work", t.work),
          column.count("ops", t.operations),
          column.count("latency", t.latency, { bar: true }),
        ]}
      />
    </Card>
  );
}

function Lists(scope: Scope) {
  const { path, shown } = scope;
  const selected = useRoute().params.get("op");
  const operation = columnsOf<OpOperation>();
  const signature = columnsOf<OpSignature>();
  return (
    <>
      <DataTable<OpOperation>
        id="operations"
        title={t.operations[0]}
        path={`${path}/operations`}
        query={{ function: shown.id }}
        sort="-latency"
        searchAs={searchQuery}
        pageSize={10}
        filters={[
          {
            key: "pipe",
            all: t.allPipes,
            choices: Object.keys(shown.pipes).map((pipe) => [pipe, pipe]),
          },
          { key: "is_critical", all: t.anyPath, choices: [["true", t.onCriticalPath[0]]] },
        ]}
        columns={[
          operation.text("opmagic", ["opmagic"]),
          {
            ...operation.name("signature", t.signature),
            cell: (row) => row.signature ?? row.opcode,
          },
          { key: "pipe", term: t.pipe, cell: pipeCell },
          operation.text("colour", t.colour, (colour) => (colour === "-1" ? "–" : colour)),
          sourceColumn(),
          operation.count("latency", t.latency, { bar: true }),
        ]}
        link={({ index, colour }) => hrefWith({ ...revealQuery(scope, index, colour), op: index })}
        selected={({ index }) => String(index) === selected}
        empty={<Empty title={t.none} />}
      />
      <div class="columns">
        <Pipes {...shown} />
        <DataTable<OpSignature>
          id="signatures"
          title={t.signatures[0]}
          path={`${path}/signatures`}
          query={{ function: shown.id }}
          sort="-latency"
          pageSize={7}
          columns={[
            signature.name("text", t.signature),
            signature.count("count", t.operations),
            signature.count("latency", t.latency, { bar: true }),
          ]}
          link={({ text }) => hrefWith({ "operations.q": text, "operations.page": null })}
          empty={<Empty title={t.none} />}
        />
      </div>
    </>
  );
}

function Functions({ path, functions }: { path: string; functions: OpFunctionDetail[] }) {
  const { params } = useRoute();
  const largest = functions.reduce((best, other) => (other.ops > best.ops ? other : best));
  const shown = functions.find(({ id }) => String(id) === params.get("function")) ?? largest;
  const wanted = params.get("open") ?? "";
  const open = wanted === "all" || !hasColours(shown) ? null : wanted.split(",").filter(Boolean);
  const scope = { path, shown, open };
  return (
    <>
      <div class="function-choice">
        <Picker
          wide
          label={t.function}
          value={String(shown.id)}
          choices={functions.map(({ id, name }) => [String(id), name ?? String(id)])}
          onChange={(id) => setParams(functionQuery(id))}
        />
        <span class="muted">{t.graphTypes[shown.graphtype ?? -1]}</span>
      </div>
      <Metrics>
        <Metric term={t.operations} value={formatCount(shown.ops)} />
        <Metric term={t.edges} value={formatCount(shown.edges)} />
        <Metric term={t.tensors} value={formatCount(shown.tensors)} />
        <Metric term={t.signatures} value={formatCount(shown.distinct_signatures)} />
        <Metric
          term={t.depth}
          value={formatCount(shown.depth)}
          note={shown.depth === null && t.cyclic}
        />
        <Metric
          term={t.criticalLatency}
          value={formatCount(shown.critical_latency)}
          note={t.cycleUnit}
        />
      </Metrics>
      <Drawing key={shown.id} {...scope} />
      <Lists {...scope} />
    </>
  );
}

export function Graph(props: ArtifactProps) {
  const path = `${props.path}/op-graph`;
  const functions = useFetchAll<OpFunctionDetail>(`${path}/functions`);
  return (
    <Loaded from={functions}>
      {(all) =>
        all.length > 0 ? <Functions path={path} functions={all} /> : <Empty title={t.none} />
      }
    </Loaded>
  );
}
