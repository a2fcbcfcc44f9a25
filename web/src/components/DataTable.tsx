// A list of the API as a table. The server sorts, filters and pages; the URL holds the state as
// ID.sort, ID.q, ID.page and ID.<filter>, so that a page can have several tables.
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { useFetch } from "../kit/fetch";
import { defineText } from "../kit/i18n";
import type { Query } from "../kit/query";
import { setParams, useRoute } from "../kit/router";
import type { List } from "../kit/types";
import { type Choice, Download, Search, Select } from "./Controls";
import { Card } from "./Layout";
import { Pager, pageQuery, usePage } from "./Pager";
import { Empty, Loaded } from "./Status";
import { Table, type TableProps } from "./Table";
import { words } from "./words";

const t = defineText(
  {
    noMatch: "No row matches",
    clear: "Clear the filters",
  },
  {
    noMatch: "没有匹配的行",
    clear: "清除筛选条件",
  },
);

export interface Filter {
  /** The query parameter. */
  key: string;
  /** Names the choice of no filter: "All types". */
  all: string;
  choices: readonly Choice[];
}

interface DataTableProps<Row> extends Pick<TableProps<Row>, "columns" | "link" | "selected"> {
  id: string;
  title: string;
  /** In a table with `link` it is about where rows lead, and shows only if some do. */
  note?: string;
  path: string;
  query?: Query;
  /** The order until the person chooses another: "name", or "-name" for descending. */
  sort?: string;
  filters?: readonly Filter[];
  /** The search box's label; false for a list with no names. */
  search?: string | false;
  /** The parameters for what is typed there, if not `q`. */
  searchAs?: (typed: string) => Query;
  pageSize?: number;
  controls?: ComponentChildren;
  /** Says why there are no rows. */
  empty: ComponentChildren;
  /** Loads the page again when it changes. */
  version?: number;
  onRows?: (rows: Row[]) => void;
  /** Goes between the heading and the rows. */
  children?: ComponentChildren;
}

export function DataTable<Row>(props: DataTableProps<Row>) {
  const {
    id,
    title,
    path,
    filters = [],
    search = words.filterByName,
    pageSize = 20,
    searchAs = (q) => ({ q }),
  } = props;
  const { params } = useRoute();
  const get = (key: string) => params.get(`${id}.${key}`) ?? "";
  const set = (patch: Query, replace = false) => {
    const own = Object.entries({ page: null, ...patch }).map(([key, v]) => [`${id}.${key}`, v]);
    setParams(Object.fromEntries(own), { replace });
  };

  const filterKeys = ["q", ...filters.map(({ key }) => key)];
  // A choice that is no longer offered would filter with no control to show it.
  const isOffered = ({ key, choices }: Filter) => choices.some(([value]) => value === get(key));
  const active = ["q", ...filters.filter(isOffered).map(({ key }) => key)];
  const chosen = active
    .filter(get)
    .flatMap((key) =>
      Object.entries(key === "q" ? searchAs(get(key).trim()) : { [key]: get(key) }),
    );
  const sort = get("sort") || props.sort;
  const query: Query = { ...props.query, ...Object.fromEntries(chosen), sort };
  const page = usePage(`${id}.page`);

  const list = useFetch<List<Row>>(path, { ...query, ...pageQuery(page, pageSize) });
  const total = list.data?.total ?? 0;

  const version = useRef(props.version);
  useEffect(() => {
    if (version.current !== props.version) list.reload();
    version.current = props.version;
  }, [props.version]);
  useEffect(() => {
    if (!list.data) return;
    props.onRows?.(list.data.items);
    // The list has shrunk since the URL was made.
    if (page > 1 && list.data.items.length === 0) set({}, true);
  }, [list.data]);

  const bare = total === 0 && chosen.length === 0 && !list.loading;
  const controls = (
    <>
      {props.controls}
      {!bare &&
        filters.map(({ key, all, choices }) => (
          <Select
            key={key}
            label={all}
            value={active.includes(key) ? get(key) : ""}
            choices={[["", all], ...choices]}
            onChange={(value) => set({ [key]: value })}
          />
        ))}
      {!bare && search && (
        <Search label={search} value={get("q")} onChange={(q) => set({ q }, true)} />
      )}
      {!bare && (
        <Download path={path} query={{ ...query, format: "csv" }} name={`${id}.csv`}>
          CSV
        </Download>
      )}
    </>
  );
  const clear = () => set(Object.fromEntries(filterKeys.map((key) => [key, null])));
  const noMatch = (
    <Empty icon="search" title={t.noMatch}>
      <button type="button" class="button" onClick={clear}>
        {t.clear}
      </button>
    </Empty>
  );

  const leadsNowhere = props.link && list.data?.items.every((row) => !props.link?.(row));

  return (
    <Card id={id} title={title} note={!leadsNowhere && props.note} controls={controls}>
      {props.children}
      <Loaded from={list}>
        {({ items }) =>
          items.length === 0 ? (
            chosen.length > 0 ? (
              noMatch
            ) : (
              props.empty
            )
          ) : (
            <Table
              label={title}
              rows={items}
              columns={props.columns}
              link={props.link}
              selected={props.selected}
              busy={list.loading}
              sort={sort}
              onSort={(order) => set({ sort: order })}
            />
          )
        }
      </Loaded>
      <Pager page={page} size={pageSize} total={total} onChange={(to) => set({ page: to })} />
    </Card>
  );
}
