// Stacks lanes, and says which of them are on screen for a scroll position. Pure.
//
// From the top, the stage holds the minimap, the ruler, the steps, the pinned tracks and the part
// that scrolls. Placing costs the lanes on screen, however many there are in all.

import type { CaptureTracks } from "#api";
import { firstIndex } from "../../kit/lists";
import {
  type Band,
  captureOfKey,
  type Lane,
  type LaneOptions,
  lanesOf,
  ROW_PX,
  trackKey,
  trackLane,
} from "./lanes";
import { findTrack, type Row } from "./tracks";

export const MINIMAP_PX = 32;
export const RULER_PX = 20;
export const STEPS_PX = 18;
/** Where the lanes begin. */
export const HEADER_PX = MINIMAP_PX + RULER_PX + STEPS_PX;
const PINNED_RULE_PX = 3;
/** Of the height under the header. */
const MAX_PINNED_SHARE = 0.6;

/** A lane, and the y of its top. */
export interface Placed {
  readonly lane: Lane;
  readonly y: number;
  /** It stays while the others scroll under it. */
  readonly fixed?: "pinned" | "sticky";
}

export interface Layout {
  /** With y counted from the first. */
  readonly lanes: readonly Placed[];
  /** With y on the stage. */
  readonly pinned: readonly Placed[];
  /** The stretch of the stage that scrolls. */
  readonly top: number;
  readonly bottom: number;
  readonly maxScroll: number;
  /** By track key or capture id: the lane that draws it, or the closed group that hides it. */
  readonly homes: ReadonlyMap<string, Placed>;
}

function stacked(lanes: readonly Lane[], top: number, fixed?: Placed["fixed"]): Placed[] {
  let y = top;
  return lanes.map((lane) => {
    y += lane.height;
    return { lane, y: y - lane.height, fixed };
  });
}

const bottomOf = ({ lane, y }: Placed) => y + lane.height;

function pinnedLanes(
  captures: readonly CaptureTracks[],
  keys: readonly string[],
  options: LaneOptions,
  roomPx: number,
): Placed[] {
  const lanesWithin = (limitPx?: number) =>
    keys.flatMap((key) => {
      const capture = captures.find((candidate) => candidate.capture === captureOfKey(key));
      const found = capture && findTrack(capture, Number(key.split(".")[1]));
      if (!found) return [];
      const lane = trackLane(capture, found.process, found.track, options.toggled, limitPx);
      return [{ ...lane, depth: 0 }];
    });
  const whole = lanesWithin();
  const fits = whole.reduce((sum, lane) => sum + lane.height, 0) <= roomPx;
  const lanes = fits ? whole : lanesWithin(Math.max(ROW_PX, Math.floor(roomPx / keys.length) - 3));
  return stacked(lanes, HEADER_PX, "pinned").filter((placed) => placed.y < HEADER_PX + roomPx);
}

export function layoutOf(
  captures: readonly CaptureTracks[],
  options: LaneOptions & { readonly pinned: readonly string[] },
  heightPx: number,
): Layout {
  const roomPx = (heightPx - HEADER_PX) * MAX_PINNED_SHARE;
  const pinned = pinnedLanes(captures, options.pinned, options, roomPx);
  const lanes = stacked(lanesOf(captures, options), 0);
  const homes = new Map<string, Placed>();
  for (const placed of [...lanes, ...pinned]) {
    const { kind, capture, tracks } = placed.lane;
    if (kind === "capture") homes.set(capture.capture, placed);
    for (const track of tracks) homes.set(trackKey(capture.capture, track.id), placed);
  }
  const [lastPinned, last] = [pinned.at(-1), lanes.at(-1)];
  const top = lastPinned ? bottomOf(lastPinned) + PINNED_RULE_PX : HEADER_PX;
  const maxScroll = Math.max(0, (last ? bottomOf(last) : 0) - (heightPx - top));
  return { lanes, pinned, top, bottom: heightPx, maxScroll, homes };
}

/** The index of the lane at `y`, counted from the first lane's top; the count if past the last. */
export function laneIndexAt({ lanes }: Layout, y: number): number {
  return firstIndex(lanes.length, (index) => bottomOf(lanes[index] as Placed) > y);
}

/** The scrolling lanes on the stage or within `marginPx` of it. */
export function lanesInView(layout: Layout, scroll: number, marginPx = 0): Placed[] {
  const first = laneIndexAt(layout, scroll - marginPx);
  const last = laneIndexAt(layout, scroll + layout.bottom - layout.top + marginPx - 1);
  return layout.lanes
    .slice(first, last + 1)
    .map(({ lane, y }) => ({ lane, y: y - scroll + layout.top }));
}

/** Every lane to draw, each after those that it covers. */
export function place(layout: Layout, scroll: number): Placed[] {
  const scrolling = lanesInView(layout, scroll);
  const header = layout.homes.get(scrolling[0]?.lane.capture.capture ?? "");
  if (!header?.lane.open || header.y >= scroll) return [...scrolling, ...layout.pinned];
  // The header of the capture being scrolled through stays, until the next one pushes it out.
  const { lane } = header;
  const next = scrolling.find((placed) => placed.lane.capture !== lane.capture);
  const y = Math.min(layout.top, next ? next.y - lane.height : layout.top);
  const others = scrolling.filter((placed) => placed.lane !== lane);
  return [...others, { lane, y, fixed: "sticky" }, ...layout.pinned];
}

/** Where the lanes that scroll begin to show: under the header that sticks, if there is one. */
export function clearTop(layout: Layout, placed: readonly Placed[]): number {
  const sticky = placed.find(({ fixed }) => fixed === "sticky");
  return sticky ? sticky.y + sticky.lane.height : layout.top;
}

/** Where a row is drawn on the stage; that may be off it. */
export interface RowPlace {
  readonly y: number;
  readonly height: number;
  readonly pinned: boolean;
  /** Undefined if the row is hidden in a closed group, whose header is then the place. */
  readonly band?: Band;
}

/** Null if the filter hides the row. */
export function placeOfRow(layout: Layout, scroll: number, spot: Row): RowPlace | null {
  const own = layout.homes.get(trackKey(spot.capture, spot.track));
  const home = own ?? layout.homes.get(spot.capture);
  if (!home || (!own && home.lane.open)) return null;
  const pinned = home.fixed === "pinned";
  const y = pinned ? home.y : home.y - scroll + layout.top;
  const band = home.lane.bands.find(({ track }) => track.id === spot.track);
  if (!band) return { y: y + 2, height: home.lane.height - 5, pinned };
  return { y: y + band.top + spot.row * band.rowPx, height: band.rowPx, pinned, band };
}

/** The nearest scroll position that shows the stage's rows from `top` to `bottom` clear of the edges. */
export function scrollShowing(layout: Layout, scroll: number, top: number, bottom: number): number {
  const under = Math.max(0, bottom + ROW_PX - layout.bottom);
  const over = Math.max(0, layout.top + 3 * ROW_PX - (top - under));
  return Math.round(Math.max(0, Math.min(layout.maxScroll, scroll + under - over)));
}
