// Draws rows that are already here. DataTable feeds it from the API.
import type { ComponentChildren } from "preact";
import { navigate } from "../kit/router";
import { Explain, useExplanation } from "./Explain";
import { Icon } from "./Icon";
import type { Term } from "./Layout";

export interface Column<Row> {
  /** The API's name for it, which `sort` takes. */
  key: string;
  term: Term;
  cell: (row: Row) => ComponentChildren;
  /** "name" takes the spare width and is cut short; so is "path", but at its start.
   * "number" is set right and sorts downwards. */
  kind?: "name" | "path" | "number";
  unsorted?: boolean;
  /** The exact or whole value, shown on hover. */
  exact?: (row: Row) => string | undefined;
  /** Draws a bar beside the value, in proportion to the page's largest. */
  bar?: (row: Row) => number;
}

export interface TableProps<Row> {
  label: string;
  rows: readonly Row[];
  columns: readonly Column<Row>[];
  /** Where a row leads. Its first name becomes the link, and a click anywhere on it follows. */
  link?: (row: Row) => string | null;
  selected?: (row: Row) => boolean;
  busy?: boolean;
  sort?: string;
  onSort?: (sort: string) => void;
}

type HeadingProps<Row> = { column: Column<Row> } & Pick<TableProps<Row>, "sort" | "onSort">;

function Heading<Row>({ column, sort, onSort }: HeadingProps<Row>) {
  const { key, kind, term } = column;
  const { trigger, tip } = useExplanation(term[1]);
  if (!onSort || column.unsorted) {
    return (
      <th scope="col" class={kind}>
        <Explain text={term[1]}>{term[0]}</Explain>
      </th>
    );
  }
  const order = sort === key ? "ascending" : sort === `-${key}` ? "descending" : undefined;
  const downwards = order ? order === "ascending" : kind === "number";
  return (
    <th scope="col" class={kind} aria-sort={order}>
      <button type="button" onClick={() => onSort(downwards ? `-${key}` : key)} {...trigger}>
        {term[0]}
        {order && <Icon name={order === "ascending" ? "up" : "down"} />}
      </button>
      {tip}
    </th>
  );
}

/** Up and down go from one row's link to the next. */
function moveFocus(event: KeyboardEvent): void {
  const row = (event.target as Element).closest("tr");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling };
  const link = next[event.key as keyof typeof next]?.querySelector<HTMLElement>("a.row-link");
  if (!link) return;
  event.preventDefault();
  link.focus();
}

function followRow(event: MouseEvent, target: string): void {
  const onControl = (event.target as Element).closest("a, button, input");
  if (!onControl && getSelection()?.isCollapsed !== false) navigate(target);
}

export function Table<Row>({ label, rows, columns, link, selected, ...props }: TableProps<Row>) {
  const linked = columns.find(({ kind }) => kind === "name" || kind === "path") ?? columns[0];
  const largest = columns.map(({ bar }) => (bar ? Math.max(...rows.map(bar)) : 0));

  const cell = (row: Row, target: string | null, column: Column<Row>, index: number) => {
    const share = column.bar ? Math.max(0, column.bar(row)) / (largest[index] || 1) : null;
    const content = column.kind === "path" ? <bdi>{column.cell(row)}</bdi> : column.cell(row);
    return (
      <td key={column.key} class={column.kind} title={column.exact?.(row)}>
        {column === linked && target ? (
          <a class="row-link" href={target}>
            {content}
          </a>
        ) : (
          content
        )}
        {share !== null && (
          <span class="cell-bar">
            <span style={{ width: `${share * 100}%` }} />
          </span>
        )}
      </td>
    );
  };

  return (
    <div class="table">
      <table aria-label={label} aria-busy={props.busy}>
        <thead>
          <tr>
            {columns.map((column) => (
              <Heading key={column.key} column={column} sort={props.sort} onSort={props.onSort} />
            ))}
          </tr>
        </thead>
        <tbody onKeyDown={moveFocus}>
          {rows.map((row, place) => {
            const target = link?.(row) ?? null;
            return (
              <tr
                key={place}
                class={target ? "linked" : undefined}
                aria-current={selected?.(row) || undefined}
                onClick={target ? (event) => followRow(event, target) : undefined}
              >
                {columns.map((column, index) => cell(row, target, column, index))}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
