// Pages of rows, and their place in the URL: a parameter whose name ends in ".page".

import { LARGEST_PAGE } from "../kit/api";
import { formatCount } from "../kit/format";
import { defineText } from "../kit/i18n";
import type { Query } from "../kit/query";
import { setParams, useRoute } from "../kit/router";
import { IconButton } from "./Icon";
import { words } from "./words";

const t = defineText(
  {
    range: (from: string, to: string, total: string) => `${from}–${to} of ${total}`,
    previous: "Previous page",
    next: "Next page",
  },
  {
    range: (from, to, total) => `第 ${from}–${to} 项，共 ${total} 项`,
    previous: "上一页",
    next: "下一页",
  },
);

const MORE = 20;

/** Counted from 1. */
export function usePage(key: string): number {
  return Math.max(1, Number.parseInt(useRoute().params.get(key) ?? "", 10) || 1);
}

/** What asks a list of the API for that page. */
export function pageQuery(page: number, size: number): Query {
  return { limit: size, cursor: (page - 1) * size || null };
}

/** How many items a list that grows in place shows, and the way to more. */
export function useShown(key: string, atFirst: number): [count: number, showMore: () => void] {
  const wanted = Number.parseInt(useRoute().params.get(key) ?? "", 10);
  const count = wanted > 0 ? Math.min(wanted, LARGEST_PAGE) : atFirst;
  return [count, () => setParams({ [key]: count + MORE }, { replace: true })];
}

/** The parameters that put every table back on its first page, for when its subject changes. */
export function firstPages(params: URLSearchParams): Query {
  const keys = [...params.keys()].filter((key) => key.endsWith(".page"));
  return Object.fromEntries(keys.map((key) => [key, null]));
}

interface PagerProps {
  page: number;
  size: number;
  total: number;
  onChange: (page: number | null) => void;
}

export function Pager({ page, size, total, onChange }: PagerProps) {
  if (total <= size) return null;
  const last = Math.min(page * size, total);
  return (
    <footer class="pager">
      <span class="muted" aria-live="polite">
        {t.range(formatCount((page - 1) * size + 1), formatCount(last), formatCount(total))}
      </span>
      <IconButton
        icon="left"
        label={t.previous}
        disabled={page === 1}
        onClick={() => onChange(page > 2 ? page - 1 : null)}
      />
      <IconButton
        icon="right"
        label={t.next}
        disabled={last === total}
        onClick={() => onChange(page + 1)}
      />
    </footer>
  );
}

/** Under a list that grows in place. */
export function ShowMore({
  onClick,
  children = words.showMore,
}: {
  onClick: () => void;
  children?: string;
}) {
  return (
    <button type="button" class="show-more" onClick={onClick}>
      {children}
    </button>
  );
}
