// The mouse, the trackpad and touch on the canvas.

import { wheelMove } from "../../kit/wheel";
import { keysOver } from "../model/area";
import { HEADER_PX, laneIndexAt } from "../model/layout";
import { isOnDevice } from "../model/tracks";
import {
  centredOn,
  earlier,
  later,
  panned,
  rangeOf,
  shareOf,
  type TimeRange,
  timeAt,
  viewportOf,
  zoomed,
} from "../model/viewport";
import { fitSelection, select, selectGap, selectSlice, setSelection } from "../selection";
import type { Timeline } from "../timeline";
import { targetAt } from "./hover";

interface Point {
  readonly x: number;
  readonly y: number;
}

/** Called with each position of the pointer once it has moved far enough not to be a click. */
type Drag = (to: Point) => void;

const CLICK_PX = 4;
const EDGE_PX = 4;

const ordered = (a: bigint, b: bigint) => ({ start: earlier(a, b), end: later(a, b) });

function timeUnder(timeline: Timeline, x: number, view = timeline.view.value): bigint {
  return timeAt(view, Math.max(0, Math.min(1, x / timeline.size.value.width)));
}

/** If `x` is on an edge of `range`, the other edge. */
function oppositeEdge(timeline: Timeline, range: TimeRange, x: number, view = timeline.view.value) {
  const isAt = (time: bigint) =>
    Math.abs(shareOf(view, time) * timeline.size.value.width - x) <= EDGE_PX;
  return isAt(range.end) ? range.start : isAt(range.start) ? range.end : undefined;
}

function panDrag(timeline: Timeline, from: Point): Drag {
  const [view, scroll] = [timeline.view.value, timeline.scroll.value];
  return ({ x, y }) => {
    timeline.setView(panned(view, ((from.x - x) / timeline.size.value.width) * view.spanNs));
    timeline.scrollTo(scroll + from.y - y);
  };
}

/** What a press at `x` on the minimap takes hold of. */
function minimapGrip(timeline: Timeline, x: number) {
  const whole = viewportOf(timeline.extent.bounds);
  const range = rangeOf(timeline.view.value);
  const share = timeline.view.value.spanNs / whole.spanNs;
  const [at, edge] = [timeUnder(timeline, x, whole), oppositeEdge(timeline, range, x, whole)];
  const narrow = share * timeline.size.value.width < 4 * EDGE_PX;
  const inside = at >= range.start && at <= range.end && share < 0.9;
  return { whole, at, edge, moves: edge === undefined ? inside : narrow };
}

function minimapDrag(timeline: Timeline, from: Point): Drag {
  const { whole, at, edge, moves } = minimapGrip(timeline, from.x);
  const view = timeline.view.value;
  return ({ x }) => {
    const to = timeUnder(timeline, x, whole);
    timeline.setView(moves ? panned(view, Number(to - at)) : viewportOf(ordered(edge ?? at, to)));
  };
}

function areaEdge(timeline: Timeline, x: number) {
  const { selection } = timeline.state.value;
  if (selection?.kind !== "area") return undefined;
  const anchor = oppositeEdge(timeline, selection.range, x);
  return anchor === undefined ? undefined : { anchor, keys: selection.keys };
}

function areaDrag(timeline: Timeline, from: Point): Drag {
  const edge = areaEdge(timeline, from.x);
  const anchor = edge?.anchor ?? timeUnder(timeline, from.x);
  const firstScroll = timeline.scroll.value;
  const keysTo = (y: number) => {
    const layout = timeline.layout.value;
    const [top, bottom] = [Math.min(from.y, y), Math.max(from.y, y)];
    const pinned = layout.pinned.filter((at) => at.y <= bottom && at.y + at.lane.height > top);
    const indexOf = (at: number, scroll: number) =>
      laneIndexAt(layout, Math.max(0, at - layout.top) + scroll);
    const ends = [indexOf(from.y, firstScroll), indexOf(y, timeline.scroll.value)];
    const rest =
      bottom < layout.top ? [] : layout.lanes.slice(Math.min(...ends), Math.max(...ends) + 1);
    return keysOver([...pinned, ...rest].map(({ lane }) => lane));
  };
  return ({ x, y }) => {
    const keys = edge?.keys ?? (from.y < HEADER_PX ? [] : keysTo(Math.max(HEADER_PX, y)));
    void setSelection(timeline, {
      kind: "area",
      range: ordered(anchor, timeUnder(timeline, x)),
      keys,
    });
  };
}

async function click(timeline: Timeline, point: Point): Promise<void> {
  const target = targetAt(timeline, point);
  const view = timeline.view.value;
  if (target.kind === "block")
    return selectSlice(timeline, target.spot.capture, target.block.slice);
  if (target.kind === "step") return timeline.jumpTo(viewportOf(target.step, 0.02));
  if (target.kind === "minimap") {
    const { at } = minimapGrip(timeline, point.x);
    return timeline.jumpTo(centredOn(view, { start: at, end: at }));
  }
  if (target.kind === "lane" || target.kind === "activity") {
    const { lane } = target;
    const track = (target.kind === "lane" && target.track) || lane.tracks[0];
    const capture = lane.capture.capture;
    const elsewhere = lane.kind === "capture" && timeline.viewOfHidden(lane.capture);
    if (elsewhere) return timeline.jumpTo(elsewhere);
    if (track ? isOnDevice(track) : timeline.withDevice.has(lane.key)) {
      const place = { capture, track: track?.id ?? null, at: timeUnder(timeline, point.x) };
      if (await selectGap(timeline, place, (2 * view.spanNs) / timeline.size.value.width)) return;
    }
    if (target.kind === "activity" && !lane.open) return timeline.toggle(lane);
  }
  return select(timeline, null);
}

function cursorAt(timeline: Timeline, point: Point): string {
  const { kind } = targetAt(timeline, point);
  if (kind === "minimap") {
    const { moves, edge } = minimapGrip(timeline, point.x);
    return moves ? "grab" : edge === undefined ? "text" : "ew-resize";
  }
  if (areaEdge(timeline, point.x)) return "ew-resize";
  return kind === "block" || kind === "step" ? "pointer" : kind === "ruler" ? "text" : "";
}

function onWheel(timeline: Timeline, event: WheelEvent, x: number): void {
  const move = wheelMove(event);
  if (!move) return;
  event.preventDefault();
  const [view, { width }] = [timeline.view.value, timeline.size.value];
  timeline.setView(
    "widen" in move
      ? zoomed(view, move.widen, Math.max(0, x / width), timeline.extent.bounds)
      : panned(view, (move.panPx / width) * view.spanNs),
  );
}

/** `scroller` holds the canvas and the track names; the browser scrolls it by itself. */
export function bindPointer(timeline: Timeline, canvas: HTMLElement, scroller: HTMLElement): void {
  const options = { signal: timeline.signal };
  const pointOf = ({ clientX, clientY }: MouseEvent): Point => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };
  let press: { from: Point; drag: Drag; pans: boolean } | null = null;
  let dragged = false;

  const onDown = (event: PointerEvent) => {
    if (event.button > 1 || !event.isPrimary) return;
    const from = pointOf(event);
    const pans = event.button === 1 || event.shiftKey || event.pointerType === "touch";
    const onMinimap = targetAt(timeline, from).kind === "minimap";
    const drag = (onMinimap ? minimapDrag : pans ? panDrag : areaDrag)(timeline, from);
    press = { from, drag, pans };
    dragged = false;
    canvas.setPointerCapture(event.pointerId);
  };
  const onMove = (event: PointerEvent) => {
    const to = pointOf(event);
    if (press && !dragged && Math.hypot(to.x - press.from.x, to.y - press.from.y) > CLICK_PX) {
      dragged = true;
      if (press.pans) canvas.style.cursor = "grabbing";
      else timeline.checkpoint();
      timeline.dragging.set(true);
    }
    if (press && dragged) press.drag(to);
    else canvas.style.cursor = cursorAt(timeline, to);
    timeline.pointer.set(to);
  };
  const onUp = () => {
    press = null;
    timeline.dragging.set(false);
  };
  // The second click of two may land elsewhere, because the first can open the panel.
  let clicked = Promise.resolve();
  const onClick = (event: MouseEvent) => {
    if (dragged) return;
    if (event.detail < 2) clicked = click(timeline, pointOf(event)).catch(timeline.fail);
    else void clicked.then(() => timeline.inspection && fitSelection(timeline));
  };
  canvas.addEventListener("pointerdown", onDown, options);
  canvas.addEventListener("pointermove", onMove, options);
  canvas.addEventListener("lostpointercapture", onUp, options);
  canvas.addEventListener("pointerleave", () => timeline.pointer.set(null), options);
  canvas.addEventListener("click", onClick, options);
  // Or the middle button would start the browser's own scrolling.
  canvas.addEventListener(
    "mousedown",
    (event) => event.button === 1 && event.preventDefault(),
    options,
  );
  scroller.addEventListener("wheel", (event) => onWheel(timeline, event, pointOf(event).x), {
    ...options,
    passive: false,
  });
}
