// Selecting things, bringing them into view, and moving from one to the next.

import { adjacentSlice, gapAt, inspect, withMembers } from "./data/inspect";
import { keysLeadingTo, trackKey } from "./model/lanes";
import { placeOfRow, scrollShowing } from "./model/layout";
import { gapRange, overlayOf } from "./model/overlay";
import { findTrack, type Row, spotOf } from "./model/tracks";
import type { Selection } from "./model/view_state";
import { framing, hull, revealing, type TimeRange } from "./model/viewport";
import type { Timeline } from "./timeline";

/** How far to move the time range for a new selection: not at all, as little as will do, or to fit. */
export type Move = "stay" | "reveal" | "fit";

/** Its place is the header of its capture, if that is closed. */
const NO_TRACK = -1;

/** Resolves once a change of the page, such as the panel opening, has reached the stage's size. */
export function pageSettled(): Promise<unknown> {
  return new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
}

/** Selects and loads the details. False if they failed, or something else was selected meanwhile. */
export async function setSelection(timeline: Timeline, selection: Selection | null) {
  const load = new AbortController();
  timeline.selecting.load.abort();
  timeline.selecting.load = load;
  if (selection !== timeline.state.value.selection) timeline.update({ selection, flameFocus: [] });
  const capture = selection && selection.kind !== "area" && timeline.tree.find(selection.capture);
  if (!capture) {
    timeline.inspected.set(null);
    return true;
  }
  const { run, tree, inspected } = timeline;
  const isWanted = () => !load.signal.aborted && !timeline.signal.aborted;
  try {
    const [inspection] = await Promise.all([
      inspect(run, capture, selection, load.signal),
      timeline.loadCapture(capture.capture),
    ]);
    if (!isWanted()) return false;
    inspected.set({ selection, inspection });
    withMembers(run, inspection, tree.value, load.signal).then(
      (whole) =>
        isWanted() && whole !== inspection && inspected.set({ selection, inspection: whole }),
      timeline.fail,
    );
    await pageSettled();
  } catch (error) {
    if (isWanted()) inspected.set({ selection, error: error as Error });
    return false;
  }
  return isWanted();
}

function selectedRange(timeline: Timeline): TimeRange | undefined {
  const { selection } = timeline.state.value;
  if (selection?.kind === "area") return selection.range;
  const { capture, slice, gap } = timeline.inspection ?? {};
  if (!capture) return undefined;
  return slice ? spotOf(capture, slice) : gap && gapRange(capture, gap);
}

/** Opens what hides `spot`, and with `whole` also what squeezes it. */
function uncover(timeline: Timeline, spot: Row, whole: boolean) {
  const capture = timeline.tree.find(spot.capture);
  const found = capture && findTrack(capture, spot.track);
  const placeNow = () => placeOfRow(timeline.layout.value, timeline.scroll.value, spot);
  if (!found || placeNow()?.pinned) return;
  const keys = keysLeadingTo(capture, found.process, found.track);
  const closed = () =>
    timeline.layout.value.lanes.find(({ lane }) => lane.open === false && keys.includes(lane.key));
  const openAll = () => {
    for (let next = closed(); next && (whole || !placeNow()?.band); next = closed()) {
      timeline.setOpen([next.lane.key], true);
    }
  };
  openAll();
  if (placeNow()?.band) return;
  timeline.update({ revealed: trackKey(spot.capture, spot.track) });
  openAll();
}

/** Scrolls to show them all, or as many as fit along with the first. */
function scrollToRows(timeline: Timeline, spots: readonly Row[]) {
  for (const spot of [...spots].reverse()) {
    const [layout, scroll] = [timeline.layout.value, timeline.scroll.value];
    const place = placeOfRow(layout, scroll, spot);
    if (!place || place.pinned) continue;
    timeline.scrollTo(scrollShowing(layout, scroll, place.y, place.y + place.height));
  }
}

/** Brings the selection, once it has loaded, into view. */
export function showSelection(timeline: Timeline, move: Move, { open = true } = {}): void {
  const { selection } = timeline.state.value;
  const spots = overlayOf(timeline.inspection).highlights.map(({ spot }) => spot);
  const rows =
    selection?.kind === "gap"
      ? [{ ...selection, track: selection.track ?? NO_TRACK, row: 0 }]
      : spots;
  if (open && rows[0]) uncover(timeline, rows[0], true);
  scrollToRows(timeline, open ? rows : rows.slice(0, 1));
  const range = selectedRange(timeline);
  if (!range || move === "stay") return;
  timeline.glideTo(move === "fit" ? framing(range) : revealing(timeline.view.value, range));
}

export async function select(timeline: Timeline, selection: Selection | null, move: Move = "stay") {
  if (selection === null && timeline.state.value.selection === null) return;
  timeline.checkpoint();
  timeline.selecting.done = setSelection(timeline, selection).then((loaded) => {
    // What was clicked is in sight, but for the panel that may open over it.
    if (loaded) showSelection(timeline, move, { open: move !== "stay" });
  });
  await timeline.selecting.done;
}

export function selectSlice(timeline: Timeline, capture: string, slice: number, move?: Move) {
  return select(timeline, { kind: "slice", capture, slice }, move);
}

/** Selects the device's idle time at `at`. False if there is none of at least `leastNs`. */
export async function selectGap(
  timeline: Timeline,
  { capture: id, track, at }: { capture: string; track: number | null; at: bigint },
  leastNs: number,
): Promise<boolean> {
  const capture = timeline.tree.find(id);
  const gap =
    capture &&
    !timeline.artifact &&
    (await gapAt(timeline.run, capture, track, at, timeline.signal));
  if (!gap || gap.duration_ns < leastNs) return false;
  await select(timeline, { kind: "gap", capture: id, track, at });
  return true;
}

/** Fits the selection, or with none the whole run. */
export function fitSelection(timeline: Timeline): void {
  timeline.checkpoint();
  if (selectedRange(timeline)) showSelection(timeline, "fit", { open: false });
  else timeline.glideTo(timeline.wholeView);
}

/** Frames the selected slice with its whole chain, or with the same collective on the other ranks. */
export function fitRelated(timeline: Timeline, what: "chain" | "members"): void {
  const { highlights, members } = overlayOf(timeline.inspection);
  const spots = highlights.map(({ spot }) => spot);
  const ranges = what === "chain" ? spots : [...members.values()];
  if (ranges.length === 0) return;
  timeline.jumpTo(framing(hull(ranges)));
  if (what === "chain") {
    for (const spot of spots) uncover(timeline, spot, false);
    scrollToRows(timeline, spots);
    return;
  }
  // Closed ranks lie side by side, where their parts can be compared.
  const open = timeline.layout.value.lanes.filter(
    ({ lane }) => lane.kind === "capture" && lane.open,
  );
  timeline.setOpen(
    open.map(({ lane }) => lane.key),
    false,
  );
  const late = [...members.values()].find((member) => member.late);
  if (late) scrollToRows(timeline, [{ capture: late.capture.capture, track: NO_TRACK, row: 0 }]);
}

/** Marks the selection's time, or unmarks it. Other marks stay only with `keep`. */
export function toggleMark(timeline: Timeline, keep: boolean): void {
  const range = selectedRange(timeline);
  const { marks } = timeline.state.value;
  const others = marks.filter(({ start, end }) => start !== range?.start || end !== range.end);
  if (others.length < marks.length) timeline.update({ marks: others });
  else if (range) {
    const mark = { start: range.start, end: range.end };
    timeline.update({ marks: keep ? [...marks, mark] : [mark] });
  } else timeline.update({ marks: [] });
}

/** Goes one hop along the chain: -1 towards the operator, 1 towards the device. */
export async function followChain(timeline: Timeline, direction: -1 | 1): Promise<void> {
  const { capture, slice } = timeline.inspection ?? {};
  if (!capture || !slice) return;
  const place = slice.chain.findIndex(({ id }) => id === slice.id);
  const link = slice.links.find((it) => (direction < 0 ? it.dst_slice : it.src_slice) === slice.id);
  const linked = direction < 0 ? link?.src_slice : link?.dst_slice;
  const next = (place < 0 ? undefined : slice.chain[place + direction]?.id) ?? linked;
  if (next !== undefined) await selectSlice(timeline, capture.capture, next, "reveal");
}

/** Goes to the neighbour in the selected slice's row. */
export async function followRow(timeline: Timeline, direction: -1 | 1): Promise<void> {
  const { capture, slice } = timeline.inspection ?? {};
  if (!capture || !slice) return;
  const next = await adjacentSlice(timeline.run, capture, slice, direction, timeline.signal);
  if (next) await selectSlice(timeline, capture.capture, next.id, "reveal");
}
