// Device time by operator type, kernel, shape, or the PyTorch operator that launched it.
import type { KernelTotal, OperatorTotal } from "#api";
import { type Part, StackedBars } from "../../chart/StackedBars";
import { Segmented } from "../../components/Controls";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Icon } from "../../components/Icon";
import { Badge, Card, Page } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import type { Column } from "../../components/Table";
import { words } from "../../components/words";
import { useFetch } from "../../kit/fetch";
import { follow, useRoute } from "../../kit/router";
import type { List, PageProps } from "../../kit/types";
import { sliceHref } from "../shared/captures";
import { Missing } from "../shared/health";
import { type CaptureScope, setScope, useCaptureScope, useChoice } from "../shared/Scope";
import { t } from "./text";

const GROUPINGS = ["type", "name", "shape", "operator"] as const;
type Grouping = (typeof GROUPINGS)[number];

const CHARTED = 10;

/** The grouping decides which of the two a row is. */
type Total = Pick<KernelTotal | OperatorTotal, "name" | "count" | "slice"> &
  Partial<KernelTotal & OperatorTotal>;

function columns(by: Grouping): Column<Total>[] {
  const column = columnsOf<Total>();
  if (by === "operator") {
    return [
      column.name("name", words.name),
      column.count("count", words.count),
      column.duration("host_self_ns", t.hostSelf),
      column.duration("host_total_ns", t.hostTotal),
      column.duration("device_self_ns", t.deviceSelf),
      column.duration("device_total_ns", t.deviceTotal, { bar: true }),
    ];
  }
  const core = column.text("core_type", t.core);
  const identity = {
    type: [],
    name: [column.text("op_type", words.type)],
    shape: [column.name("input_shapes", t.shapes), column.name("input_types", t.dataTypes)],
  };
  return [
    column.name("name", words.name),
    ...identity[by],
    {
      ...core,
      cell: (row) =>
        row.core_type === "AI_CPU" ? <Badge tone="warning">AI_CPU</Badge> : core.cell(row),
    },
    column.count("count", words.count),
    column.duration("min_ns", words.shortest),
    column.duration("mean_ns", words.mean),
    column.duration("max_ns", words.longest),
    column.number("tflops", t.tflops),
    column.percent("ratio", t.share),
    column.duration("total_ns", words.total, { bar: true }),
  ];
}

function parts(by: Grouping): Part<Total>[] {
  if (by !== "operator")
    return [{ term: words.total, color: "blue", value: (row) => row.total_ns ?? 0 }];
  return [
    { term: t.deviceSelf, color: "blue", value: (row) => row.device_self_ns ?? 0 },
    {
      term: t.deviceInner,
      color: "sky",
      value: (row) => (row.device_total_ns ?? 0) - (row.device_self_ns ?? 0),
    },
  ];
}

function Operators({ run, capture, path }: CaptureScope) {
  const by = useChoice("by", GROUPINGS);
  const sort = by === "operator" ? "-device_total_ns" : "-total_ns";
  const { params } = useRoute();
  const type = by === "shape" ? params.get("type") : null;
  const query = { by: by === "type" ? "op_type" : by, op_type: type };
  const q = params.get("operators.q")?.trim();
  const top = useFetch<List<Total>>(`${path}/operators`, { ...query, q, sort, limit: CHARTED });
  const link = (row: Total) => sliceHref(run, capture.id, row.slice);
  const regroup = (to: Grouping, only?: string) =>
    setScope({ by: to, type: only, "operators.sort": null, "operators.q": null });
  const pick = (row: Total) => {
    if (by === "type" && row.op_type) regroup("shape", row.op_type);
    else follow(link(row));
  };
  const empty = (
    <Missing run={run} analysis={by === "operator" ? "framework_operators" : "operators"} />
  );
  const shown = top.data?.items.length ?? 0;
  const narrows = by === "type" && top.data?.items.some((row) => row.op_type);
  const hint = narrows
    ? t.clickToNarrow
    : top.data?.items.some(link)
      ? words.clickForTimeline
      : undefined;

  return (
    <>
      <Card
        title={t.chart}
        note={shown < (top.data?.total ?? 0) && t.chartNote(shown)}
        controls={
          <>
            {type && (
              <button type="button" class="button" onClick={() => setScope({ type: null })}>
                {t.onlyType(type)} <Icon name="close" />
              </button>
            )}
            <Segmented
              label={t.groupBy}
              value={by}
              choices={GROUPINGS.map((grouping) => [grouping, t.groupings[grouping]])}
              onChange={(to) => regroup(to)}
            />
          </>
        }
      >
        <Loaded from={top}>
          {({ items }) =>
            items.length === 0 ? (
              q ? (
                <Empty icon="search" title={words.noMatch} />
              ) : (
                empty
              )
            ) : (
              <StackedBars
                label={t.chart}
                rows={items}
                name={(row) =>
                  by === "shape" ? `${row.name ?? ""} ${row.input_shapes ?? ""}` : (row.name ?? "")
                }
                parts={parts(by)}
                hint={hint}
                onPick={hint ? pick : undefined}
              />
            )
          }
        </Loaded>
      </Card>
      {(shown > 0 || q) && (
        <DataTable<Total>
          id="operators"
          title={t.table}
          note={t.tableNote}
          path={`${path}/operators`}
          query={query}
          sort={sort}
          columns={columns(by)}
          link={link}
          empty={empty}
        />
      )}
    </>
  );
}

export function OperatorsPage(props: PageProps) {
  const { scope, picker } = useCaptureScope(props, ["type"]);
  return (
    <Page title={t.title} lead={t.lead} controls={picker}>
      <Operators {...scope} />
    </Page>
  );
}
