// What lies under the pointer. Pure; it costs a binary search.

import type { DrawnCounter, DrawnRow } from "#api";
import { firstIndex } from "../../kit/lists";
import type { Band } from "./lanes";
import type { Placed } from "./layout";
import type { Piece, Tile } from "./tiles";
import { rangeAt, type TimeRange } from "./viewport";

/** One slice, or `count` that are too narrow to tell apart, named after the longest. */
export interface Block extends TimeRange {
  readonly name: string;
  readonly slice: number;
  readonly count: number;
}

export interface RowHit {
  readonly placed: Placed;
  readonly band?: Band;
  readonly row: number;
}

/** `lanes` are in drawing order. */
export function rowAt(lanes: readonly Placed[], y: number): RowHit | null {
  const placed = lanes.filter((at) => y >= at.y && y < at.y + at.lane.height).at(-1);
  if (!placed) return null;
  const { bands } = placed.lane;
  const band = bands.filter(({ top }) => placed.y + top <= y).at(-1) ?? bands[0];
  if (!band) return { placed, row: 0 };
  const row = Math.floor((y - placed.y - band.top) / band.rowPx);
  return { placed, band, row: Math.max(0, Math.min(band.track.rows - 1, row)) };
}

/** The first block that ends at or after `ns`. Blocks of a row do not overlap. */
export function firstBlockReaching(row: DrawnRow, ns: number): number {
  const { start_ns: starts, duration_ns: durations } = row;
  return firstIndex(starts.length, (i) => (starts[i] as number) + (durations[i] as number) >= ns);
}

/** The point whose value holds at `ns`; -1 before the first. */
export function pointAt({ time_ns: times }: DrawnCounter, ns: number): number {
  return firstIndex(times.length, (index) => (times[index] as number) > ns) - 1;
}

function blockOf(tile: Tile, row: DrawnRow, index: number): Block | null {
  const startNs = row.start_ns[index];
  if (startNs === undefined) return null;
  return {
    ...rangeAt(tile.start + BigInt(startNs), row.duration_ns[index] as number),
    name: tile.names[row.name[index] as number] ?? "",
    slice: row.slice[index] as number,
    count: row.count[index] as number,
  };
}

/** The piece at `ns` from the view's left edge, or failing that within `reachNs`. */
export function pieceAt(pieces: readonly Piece[], ns: number, reachNs = 0): Piece | undefined {
  const within = (reach: number) =>
    pieces.find((piece) => piece.fromNs - reach <= ns && ns <= piece.toNs + reach);
  return within(0) ?? within(reachNs);
}

/** The block at `ns` from the view's left edge, or else the nearest within `reachNs`. */
export function blockAt(
  pieces: readonly Piece[],
  rowIndex: number,
  ns: number,
  reachNs: number,
): Block | null {
  const piece = pieceAt(pieces, ns, reachNs);
  const row = piece?.tile.rows?.find((candidate) => candidate.row === rowIndex);
  if (!piece || !row) return null;
  const at = ns - piece.originNs;
  const next = firstBlockReaching(row, at);
  const toNext = (row.start_ns[next] ?? Infinity) - at;
  const toPrevious = at - (row.start_ns[next - 1] ?? -Infinity) - (row.duration_ns[next - 1] ?? 0);
  if (Math.min(toNext, toPrevious) > reachNs) return null;
  return blockOf(piece.tile, row, toNext <= toPrevious ? next : next - 1);
}
