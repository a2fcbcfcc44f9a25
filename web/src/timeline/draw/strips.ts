// Paints rows of blocks into lines of pixels. Pure.
//
// A screen can hold 100,000 blocks, and as many calls to a canvas take several frames. So each row
// is written into one line of a bitmap, which the canvas stretches to the row's height in one call.

import type { DrawnRow } from "#api";
import { firstBlockReaching } from "../model/hit";
import type { Piece } from "../model/tiles";

/** Merged blocks fade with the share of their time that is empty, down to this. */
const LEAST_OPACITY = 0.7;
/** A block of this many pixels gives up its last, to part it from the next. */
const PARTED_PX = 4;
const OUTER_OPACITY = 0.3;

export interface Brush {
  readonly pxPerNs: number;
  /** The width of the narrowest block. */
  readonly leastPx: number;
  /** By name. */
  readonly colors: Int32Array;
  /** Whether blocks that span the view are faint. In a squeezed track they would drown the rest. */
  readonly fadesOuter: boolean;
}

const faded = (color: number, opacity: number) =>
  (color & 0xffffff) | (((color >>> 24) * opacity) << 24);

export function paintBlocks(line: Int32Array, row: DrawnRow, piece: Piece, brush: Brush): void {
  const { pxPerNs, leastPx, colors, fadesOuter } = brush;
  const { start_ns: starts, duration_ns: durations, name: names, count: counts } = row;
  const { originNs, fromNs, toNs } = piece;
  const first = Math.max(0, Math.floor(fromNs * pxPerNs));
  const last = Math.min(line.length, Math.ceil(toNs * pxPerNs) + leastPx);
  for (let index = firstBlockReaching(row, fromNs - originNs); index < starts.length; index++) {
    const startNs = originNs + (starts[index] as number);
    if (startNs > toNs) break;
    const durationNs = durations[index] as number;
    const left = Math.round(startNs * pxPerNs);
    let right = Math.max(left + leastPx, Math.round((startNs + durationNs) * pxPerNs));
    let color = colors[names[index] as number] as number;
    if ((counts[index] as number) > 1) {
      const busy = Math.min(1, (row.busy_ns[index] as number) / (durationNs || 1));
      color = faded(color, LEAST_OPACITY + (1 - LEAST_OPACITY) * busy);
    } else if (fadesOuter && left <= 0 && right >= line.length) color = faded(color, OUTER_OPACITY);
    else if (right - left >= PARTED_PX * leastPx) right--;
    const end = Math.min(right, last);
    for (let x = Math.max(left, first); x < end; x++) line[x] = color;
  }
}

/** `percents` has one value for each pixel of the piece's tile; `pixel` is the colour at 100. */
export function paintActivity(
  line: Int32Array,
  percents: readonly number[],
  piece: Piece,
  pxPerNs: number,
  pixel: number,
): void {
  const { tile, originNs } = piece;
  const perPx = percents.length / (Number(tile.end - tile.start) * pxPerNs);
  const originPx = originNs * pxPerNs;
  const end = Math.min(line.length, Math.round(piece.toNs * pxPerNs));
  for (let x = Math.max(0, Math.round(piece.fromNs * pxPerNs)); x < end; x++) {
    const percent = percents[Math.floor((x + 0.5 - originPx) * perPx)] ?? 0;
    if (percent > 0) line[x] = pixel | ((45 + Math.min(100, percent) * 2.1) << 24);
  }
}
