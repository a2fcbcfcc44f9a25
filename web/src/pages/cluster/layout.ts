// Where each rank stands in the heat map: a block for each pipeline stage, in it a row for each
// data-parallel place and a column for each tensor-parallel one.
import { groupBy } from "../../kit/lists";

/** Without tensor groups to give a row its length, it is a host's usual number of devices. */
const PLAIN_ROW = 8;

export interface Placed {
  tp_index: number | null;
  dp_index: number | null;
  pp_index: number | null;
  /** Inferred from the groups, where the metadata gives no index. */
  stage: number | null;
}

export interface Block<Rank> {
  stage: number | null;
  /** Rows and columns stand for the DP and TP index; otherwise the ranks just follow each other. */
  isIndexed: boolean;
  /** The indices that occur, so ranks that were not uploaded leave holes but no empty lines. */
  rows: number[];
  columns: number[];
  cells: { rank: Rank; row: number; column: number }[];
}

function ascending(values: readonly (number | null)[]): number[] {
  return [...new Set(values)].map((value) => value ?? 0).sort((a, b) => a - b);
}

function blockOf<Rank extends Placed>(stage: number | null, ranks: readonly Rank[]): Block<Rank> {
  const places = new Set(ranks.map(({ dp_index, tp_index }) => `${dp_index} ${tp_index}`));
  const isIndexed =
    places.size === ranks.length &&
    ranks.every(({ dp_index, tp_index }) => dp_index !== null && tp_index !== null) &&
    ranks.some(({ tp_index }) => tp_index !== 0);
  const indices = ranks.map((rank, place) =>
    isIndexed
      ? { rank, dp: rank.dp_index ?? 0, tp: rank.tp_index ?? 0 }
      : { rank, dp: Math.floor(place / PLAIN_ROW), tp: place % PLAIN_ROW },
  );
  const rows = ascending(indices.map(({ dp }) => dp));
  const columns = ascending(indices.map(({ tp }) => tp));
  const cells = indices.map(({ rank, dp, tp }) => ({
    rank,
    row: rows.indexOf(dp),
    column: columns.indexOf(tp),
  }));
  return { stage, isIndexed, rows, columns, cells };
}

export function layOut<Rank extends Placed>(ranks: readonly Rank[]): Block<Rank>[] {
  return [...groupBy(ranks, (rank) => rank.pp_index ?? rank.stage)]
    .sort(([a], [b]) => (a ?? Number.MAX_VALUE) - (b ?? Number.MAX_VALUE))
    .map(([stage, members]) => blockOf(stage, members));
}
