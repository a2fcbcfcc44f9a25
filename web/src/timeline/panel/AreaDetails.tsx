// What lies in a dragged area: a table by name, and a flame graph.

import type { AreaTotal, AreaTotals } from "#api";
import { Search, Segmented } from "../../components/Controls";
import { columnsOf } from "../../components/columns";
import { Icon } from "../../components/Icon";
import { Empty, Loaded } from "../../components/Status";
import { type Column, Table } from "../../components/Table";
import { words } from "../../components/words";
import { runPath, send } from "../../kit/api";
import { saveFile } from "../../kit/download";
import { useLoad } from "../../kit/fetch";
import { formatCount, formatDuration } from "../../kit/format";
import { sum } from "../../kit/lists";
import { useStore } from "../../kit/store";
import { type AreaPart, fileStem, partsOf } from "../model/area";
import { flameTree, type Sum, totalsCsv } from "../model/totals";
import { ownWindow } from "../model/tracks";
import type { AreaSelection } from "../model/view_state";
import { lengthNs } from "../model/viewport";
import { t } from "../text";
import type { Timeline } from "../timeline";
import { Flame } from "./Flame";
import { Heading, SliceLink, Swatch, useListed } from "./parts";

/** The server gives those with the largest totals. */
const MAX_ITEMS = 10_000;
const PAGE_ROWS = 200;

interface Props {
  timeline: Timeline;
  area: AreaSelection;
  parts: readonly AreaPart[];
}

function useArea<Joined>(
  { timeline, area, parts }: Props,
  query: string,
  join: (items: AreaTotal[]) => Joined,
) {
  return useLoad([area.range.start, area.range.end, ...area.keys].join(), async (signal) => {
    // Listed one by one, many thousands of ranks would be too large a request.
    const all = { start_ns: `${area.range.start}`, end_ns: `${area.range.end}` };
    const isAll = area.keys.length === 0 && !timeline.artifact;
    const body = isAll
      ? { all }
      : {
          parts: parts.map(({ capture, tracks }) => {
            const { start_ns, end_ns } = ownWindow(capture, area.range);
            return {
              capture: capture.capture,
              start_ns: `${start_ns}`,
              end_ns: `${end_ns}`,
              tracks: tracks?.map(Number),
            };
          }),
        };
    const path = `${runPath(timeline.run)}/selection${query}`;
    const { items, total } = await send<AreaTotals>("POST", path, body, signal);
    return { joined: join(items), cut: total > items.length };
  });
}

type NameRow = Sum & { mean_ns: number };

function sorted(rows: readonly NameRow[], sort: string): NameRow[] {
  const key = sort.replace("-", "") as keyof NameRow;
  const sign = sort.startsWith("-") ? -1 : 1;
  return [...rows].sort((a, b) => (a[key] < b[key] ? -sign : a[key] > b[key] ? sign : 0));
}

function nameColumns(timeline: Timeline): Column<NameRow>[] {
  const column = columnsOf<NameRow>();
  const cell = ({ capture, slice, name }: NameRow) => (
    <>
      <Swatch name={name} />
      <SliceLink timeline={timeline} capture={capture} slice={{ id: slice, name }} />
    </>
  );
  return [
    { ...column.name("name", words.name), cell },
    column.count("count", words.count),
    column.duration("total_ns", t.total, { bar: true }),
    column.duration("self_ns", t.self, { bar: true }),
    column.duration("mean_ns", words.mean),
  ];
}

function downloadCsv(stem: string, rows: readonly Sum[]): void {
  saveFile(`${stem}.csv`, new Blob([totalsCsv(rows)], { type: "text/csv" }));
}

function Nothing() {
  return (
    <Empty title={t.emptyArea}>
      <p>{t.emptyAreaWhy}</p>
    </Empty>
  );
}

interface NameTableProps {
  timeline: Timeline;
  rows: NameRow[];
  cut: boolean;
  /** The rows are still those of the area before. */
  busy: boolean;
  stem: string;
}

function NameTable({ timeline, rows, cut, busy, stem }: NameTableProps) {
  const sort = timeline.state.value.areaSort;
  const [listed, more] = useListed(sorted(rows, sort), PAGE_ROWS);
  return (
    <div class="tl-scroll">
      <Table
        label={t.byName}
        rows={listed}
        columns={nameColumns(timeline)}
        busy={busy}
        sort={sort}
        onSort={(areaSort) => timeline.update({ areaSort })}
      />
      <footer class="muted">
        {t.areaSum(
          formatCount(sum(rows, (row) => row.count)),
          formatCount(rows.length),
          formatDuration(sum(rows, (row) => row.self_ns)),
        )}
        {more}
        {cut && <span class="warning">{t.firstNames(formatCount(MAX_ITEMS))}</span>}
        <span class="spacer" />
        <button
          type="button"
          class="accent"
          disabled={busy}
          onClick={() => downloadCsv(stem, sorted(rows, sort))}
        >
          <Icon name="download" /> CSV
        </button>
      </footer>
    </div>
  );
}

function ByName({ filter, ...props }: Props & { filter: string }) {
  const loaded = useArea(props, "", (items) =>
    items.map((sum) => ({ ...sum, mean_ns: sum.total_ns / sum.count })),
  );
  const matches = ({ name }: NameRow) => name.toLowerCase().includes(filter.trim().toLowerCase());
  return (
    <Loaded from={loaded}>
      {({ joined, cut }) =>
        joined.length > 0 ? (
          <NameTable
            timeline={props.timeline}
            rows={joined.filter(matches)}
            cut={cut}
            busy={loaded.loading}
            stem={fileStem(
              props.parts.map(({ capture }) => capture),
              props.area.range,
              props.timeline.extent.bounds.start,
            )}
          />
        ) : (
          <Nothing />
        )
      }
    </Loaded>
  );
}

function ByStack({ filter, ...props }: Props & { filter: string }) {
  const loaded = useArea(props, "?flame=true", flameTree);
  return (
    <Loaded from={loaded}>
      {({ joined: root, cut }) =>
        root.children.size > 0 ? (
          <div class="tl-scroll">
            <Flame timeline={props.timeline} root={root} filter={filter} />
            {cut && <footer class="warning">{t.firstPaths(formatCount(MAX_ITEMS))}</footer>}
          </div>
        ) : (
          <Nothing />
        )
      }
    </Loaded>
  );
}

export function AreaDetails({ timeline, area }: Omit<Props, "parts">) {
  const { areaView, areaFilter: filter } = useStore(timeline.state);
  const parts = partsOf(area.keys, timeline.tree.value);
  const View = areaView === "flame" ? ByStack : ByName;
  return (
    <>
      <Heading timeline={timeline} title={t.area(formatDuration(lengthNs(area.range)))}>
        <Segmented
          label={words.view}
          value={areaView}
          choices={[
            ["names", t.byName],
            ["flame", t.flame],
          ]}
          onChange={(value) => timeline.update({ areaView: value })}
        />
        <Search
          label={words.filterByName}
          value={filter}
          onChange={(areaFilter) => timeline.update({ areaFilter })}
        />
        <span class="muted">{parts.length > 1 && t.overCaptures(parts.length)}</span>
      </Heading>
      <View timeline={timeline} area={area} parts={parts} filter={filter} />
    </>
  );
}
