// The cache of what the server sent to draw. Pure: it never fetches.
//
// A tile is one track's (or one activity summary's) data for one window at one resolution. Each key
// keeps a few, so that while a sharper or wider one is on its way the picture is pieced together
// from the old ones, scaled. The total is bounded: the keys drawn longest ago go first.

import type { Activity, DrawnCounter, DrawnRow } from "#api";
import {
  earlier,
  later,
  lengthNs,
  offsetOf,
  type TimeRange,
  timeAt,
  type Viewport,
} from "./viewport";

export interface Window extends TimeRange {
  readonly width: number;
}

export interface Tile extends Window {
  readonly names: readonly string[];
  readonly rows?: readonly DrawnRow[];
  readonly counter?: DrawnCounter;
  readonly activity?: Activity;
}

/** The stretch of the view, in ns from its left edge, that is drawn from `tile`. */
export interface Piece {
  readonly tile: Tile;
  /** Where the tile starts. */
  readonly originNs: number;
  readonly fromNs: number;
  readonly toNs: number;
}

const TILES_PER_KEY = 4;
/** Of the view's span, on each side: what is asked for, and what must be there not to ask again. */
const FETCHED_MARGIN = 0.4;
const NEEDED_MARGIN = 0.1;
/** A tile is asked for again once its pixels are this much wider than the screen's. */
const MAX_STRETCH = 1.25;
const MAX_WINDOW_WIDTH = 8000;

const pixelNs = (window: Window) => lengthNs(window) / window.width;

/** What to ask the server for, given a view `widthPx` wide, and data only within `bounds`. */
export function windowFor(
  view: Viewport,
  widthPx: number,
  bounds: TimeRange,
  margin = FETCHED_MARGIN,
): Window {
  const start = later(timeAt(view, -margin) - 1n, bounds.start);
  const end = later(earlier(timeAt(view, 1 + margin), bounds.end), start) + 1n;
  const spanNs = Number(end - start);
  const width = Math.min(Math.ceil((spanNs / view.spanNs) * widthPx), spanNs, MAX_WINDOW_WIDTH);
  return { start, end, width: Math.max(1, width) };
}

/** What a tile must at least hold for the view to need no other. */
export function neededFor(view: Viewport, widthPx: number, bounds: TimeRange): Window {
  return windowFor(view, Math.min(widthPx, MAX_WINDOW_WIDTH / 2), bounds, NEEDED_MARGIN);
}

const contains = (outer: TimeRange, inner: TimeRange) =>
  outer.start <= inner.start && outer.end >= inner.end;

/** How many numbers the tile holds. */
function weightOf(tile: Tile): number {
  const blocks = tile.rows?.reduce((sum, row) => sum + 8 + row.slice.length, 0) ?? 0;
  const pixels = tile.activity?.busy.length ?? 0;
  return 64 + blocks * 6 + (tile.counter?.value.length ?? 0) * 4 + pixels * 3;
}

const weightOfAll = (tiles: readonly Tile[]) => tiles.reduce((sum, t) => sum + weightOf(t), 0);

export class TileCache {
  /** In order of last use. Each list is in order of arrival. */
  private readonly tiles = new Map<string, Tile[]>();
  private weight = 0;

  constructor(private readonly maxNumbers = 6_000_000) {}

  add(key: string, tile: Tile): void {
    const kept = this.remove(key).filter(
      (old) => !(contains(tile, old) && pixelNs(tile) <= pixelNs(old)),
    );
    if (kept.length >= TILES_PER_KEY) {
      // The widest stays, because it is what shows first on zooming out.
      const widest = kept.reduce((a, b) => (lengthNs(b) >= lengthNs(a) ? b : a));
      kept.splice(kept[0] === widest ? 1 : 0, 1);
    }
    kept.push(tile);
    this.weight += weightOfAll(kept);
    for (const oldest of this.tiles.keys()) {
      if (this.weight <= this.maxNumbers) break;
      this.remove(oldest);
    }
    this.tiles.set(key, kept);
  }

  /** Whether some tile covers `needed` sharply enough. Counts as a use of the key. */
  satisfies(key: string, needed: Window): boolean {
    const tiles = this.tiles.get(key);
    if (!tiles) return false;
    this.tiles.delete(key);
    this.tiles.set(key, tiles);
    const coarsestNs = pixelNs(needed) * MAX_STRETCH;
    return tiles.some((tile) => contains(tile, needed) && pixelNs(tile) <= coarsestNs);
  }

  /** Covers as much of the view as it can, each stretch from the tile that suits it best. */
  pieces(key: string, view: Viewport, widthPx: number): Piece[] {
    const screenNs = view.spanNs / widthPx;
    // Too coarse is wrong, while too fine is only more work.
    const misfit = (tile: Tile) => {
      const ratio = pixelNs(tile) / Math.max(1, screenNs);
      return ratio > 1 ? ratio - 1 : (1 - ratio) / 100;
    };
    const pieces: Piece[] = [];
    let gaps: [number, number][] = [[0, view.spanNs]];
    for (const tile of [...(this.tiles.get(key) ?? [])].sort((a, b) => misfit(a) - misfit(b))) {
      const originNs = offsetOf(view, tile.start);
      const endNs = offsetOf(view, tile.end);
      gaps = gaps.flatMap(([from, to]): [number, number][] => {
        const fromNs = Math.max(from, originNs);
        const toNs = Math.min(to, endNs);
        if (fromNs >= toNs) return [[from, to]];
        pieces.push({ tile, originNs, fromNs, toNs });
        const rest: [number, number][] = [
          [from, fromNs],
          [toNs, to],
        ];
        return rest.filter(([a, b]) => a < b);
      });
    }
    return pieces;
  }

  private remove(key: string): Tile[] {
    const tiles = this.tiles.get(key) ?? [];
    this.tiles.delete(key);
    this.weight -= weightOfAll(tiles);
    return tiles;
  }
}
