// Fetches what the lanes on screen lack.
//
// One request is under way at a time, and the next is chosen when it ends. So a fast gesture never
// queues up views that are already past, and the server sets the pace.

import type { RunDrawing } from "#api";
import { getJson, runPath } from "../../kit/api";
import { Store } from "../../kit/store";
import { captureOfKey, type Lane, processKey, trackKey } from "../model/lanes";
import { neededFor, type Tile, TileCache, type Window, windowFor } from "../model/tiles";
import type { TimeRange, Viewport } from "../model/viewport";

/** These bound a reply, and so the time that the page stands still to parse it. */
const MAX_KEYS = 96;
const MAX_ROWS = 160;

interface Wish {
  readonly key: string;
  readonly isActivity: boolean;
  readonly rows: number;
}

function wishesOf({ activity, bands }: Lane): Wish[] {
  const tracks = bands.map(({ key, track }) => ({ key, isActivity: false, rows: track.rows }));
  return activity ? [...tracks, { key: activity, isActivity: true, rows: 1 }] : tracks;
}

/** By key; one that the server left out has nothing in the window. */
export async function fetchTiles(
  run: string,
  window: Window,
  keys: { tracks: readonly string[]; activity: readonly string[] },
  signal: AbortSignal,
): Promise<Map<string, Tile>> {
  const list = (of: readonly string[]) => of.map((key) => key.replace(/\.p?/, ":")).join(",");
  const query = {
    format: 1,
    // An artifact is served only when it is named here.
    capture: [...new Set([...keys.tracks, ...keys.activity].map(captureOfKey))].join(","),
    start_ns: window.start,
    end_ns: window.end,
    width: window.width,
    tracks: list(keys.tracks),
    activity: list(keys.activity),
  };
  const reply = await getJson<RunDrawing>(`${runPath(run)}/timeline`, query, signal);
  const empty: Tile = { ...window, names: [] };
  const tiles = new Map([...keys.tracks, ...keys.activity].map((key) => [key, empty]));
  for (const { capture, names, tracks, activity: summaries } of reply.captures) {
    for (const data of tracks) {
      const content = "rows" in data ? { names, rows: data.rows } : { counter: data };
      tiles.set(trackKey(capture, data.track), { ...empty, ...content });
    }
    for (const activity of summaries) {
      const key = activity.process === null ? capture : processKey(capture, activity.process);
      tiles.set(key, { ...empty, activity });
    }
  }
  return tiles;
}

export class TileLoader {
  readonly cache = new TileCache();
  /** Whether a request is under way. When it turns false there is something new to draw. */
  readonly busy = new Store(false);

  constructor(
    private readonly run: string,
    private readonly bounds: TimeRange,
    private readonly signal: AbortSignal,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  /** Says whether `lanes`, those in view, lack nothing. `nearby` ones are served after them. */
  serve(lanes: readonly Lane[], nearby: readonly Lane[], view: Viewport, widthPx: number): boolean {
    const needed = neededFor(view, widthPx, this.bounds);
    const lacking = (of: readonly Lane[]) =>
      of.flatMap(wishesOf).filter(({ key }) => !this.cache.satisfies(key, needed));
    const urgent = lacking(lanes);
    if (this.busy.value) return urgent.length === 0;
    const batch = new Map<string, Wish>();
    let rows = 0;
    for (const wish of urgent.length > 0 ? urgent : lacking(nearby)) {
      if (batch.size >= MAX_KEYS || rows >= MAX_ROWS) break;
      batch.set(wish.key, wish);
      rows += wish.rows;
    }
    if (batch.size > 0) void this.load([...batch.values()], windowFor(view, widthPx, this.bounds));
    return urgent.length === 0;
  }

  private async load(wishes: Wish[], window: Window): Promise<void> {
    const keysOf = (isActivity: boolean) =>
      wishes.filter((wish) => wish.isActivity === isActivity).map(({ key }) => key);
    const keys = { tracks: keysOf(false), activity: keysOf(true) };
    this.busy.set(true);
    try {
      const tiles = await fetchTiles(this.run, window, keys, this.signal);
      for (const [key, tile] of tiles) this.cache.add(key, tile);
    } catch (error) {
      this.onFailure(error);
    }
    this.busy.set(false);
  }
}
