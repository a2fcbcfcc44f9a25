// The stretch of time on screen, and its arithmetic. Pure.
//
// Epoch nanoseconds pass 2^53, so an instant is always a bigint. Only distances from the left edge
// are doubles, and those are small whenever the zoom is deep enough for a nanosecond to show.

/** Covers [start, end) on the aligned axis. */
export interface TimeRange {
  readonly start: bigint;
  readonly end: bigint;
}

export interface Viewport {
  /** The left edge lies at `start + fraction`, with `fraction` in [0, 1). */
  readonly start: bigint;
  readonly fraction: number;
  readonly spanNs: number;
}

const MIN_SPAN_NS = 1;
/** Of the data's span: the room left on each side when zoomed all the way out. */
const OVERSCAN = 0.02;

export const earlier = (a: bigint, b: bigint) => (a < b ? a : b);
export const later = (a: bigint, b: bigint) => (a > b ? a : b);
export const lengthNs = (range: TimeRange) => Number(range.end - range.start);

export function rangeAt(start: bigint, durationNs: number): TimeRange {
  return { start, end: start + BigInt(Math.round(durationNs)) };
}

/** The smallest range that holds them all. There must be at least one. */
export function hull(ranges: readonly TimeRange[]): TimeRange {
  return ranges.reduce((a, b) => ({ start: earlier(a.start, b.start), end: later(a.end, b.end) }));
}

export function panned(view: Viewport, byNs: number): Viewport {
  const offset = view.fraction + byNs;
  const whole = Math.floor(offset);
  return { start: view.start + BigInt(whole), fraction: offset - whole, spanNs: view.spanNs };
}

/** Shows `range` with `margin` times its length to spare on each side. */
export function viewportOf(range: TimeRange, margin = 0): Viewport {
  const length = Math.max(MIN_SPAN_NS, lengthNs(range));
  const view = { start: range.start, fraction: 0, spanNs: length * (1 + 2 * margin) };
  return panned(view, -length * margin);
}

/** The view to the nearest nanosecond. */
export function rangeOf(view: Viewport): TimeRange {
  const start = timeAt(view, 0);
  return { start, end: later(start + 1n, timeAt(view, 1)) };
}

/** The instant at `share` of the way across: 0 is the left edge and 1 the right. */
export function timeAt(view: Viewport, share: number): bigint {
  return view.start + BigInt(Math.round(view.fraction + share * view.spanNs));
}

/** Nanoseconds from the left edge to `time`. */
export function offsetOf(view: Viewport, time: bigint): number {
  return Number(time - view.start) - view.fraction;
}

export function shareOf(view: Viewport, time: bigint): number {
  return offsetOf(view, time) / view.spanNs;
}

/** How far `range` lies past the right edge, or if negative before the left. 0 if it is in view. */
export function distanceTo(view: Viewport, range: TimeRange): number {
  return (
    Math.min(0, offsetOf(view, range.end)) + Math.max(0, offsetOf(view, range.start) - view.spanNs)
  );
}

function widestSpanNs(bounds: TimeRange): number {
  return Math.max(MIN_SPAN_NS, lengthNs(bounds)) * (1 + 2 * OVERSCAN);
}

/** Multiplies the span by `factor`; the instant at `share` of the way across stays put. */
export function zoomed(view: Viewport, factor: number, share: number, bounds: TimeRange): Viewport {
  const spanNs = Math.max(MIN_SPAN_NS, Math.min(view.spanNs * factor, widestSpanNs(bounds)));
  return panned({ ...view, spanNs }, (view.spanNs - spanNs) * share);
}

/** Keeps the view on the data, with a little room past each end. */
export function clamped(view: Viewport, bounds: TimeRange): Viewport {
  if (view.spanNs >= widestSpanNs(bounds)) return viewportOf(bounds, OVERSCAN);
  const slackNs = Math.max(view.spanNs * 0.5, 1);
  const roomNs = Math.min(slackNs, Math.max(1, lengthNs(bounds)) * OVERSCAN);
  const at = (start: bigint) => ({ start, fraction: 0, spanNs: view.spanNs });
  if (offsetOf(view, bounds.start) > roomNs) return panned(at(bounds.start), -roomNs);
  if (offsetOf(view, bounds.end) < view.spanNs - roomNs) {
    return panned(at(bounds.end), roomNs - view.spanNs);
  }
  return view;
}

export function centredOn(view: Viewport, range: TimeRange): Viewport {
  const atStart = { start: range.start, fraction: 0, spanNs: view.spanNs };
  return panned(atStart, (lengthNs(range) - view.spanNs) / 2);
}

/** Frames `range` with some of its surroundings; an instant gets a microsecond of them. */
export function framing(range: TimeRange): Viewport {
  if (range.end > range.start) return viewportOf(range, 0.15);
  return viewportOf({ start: range.start - 500n, end: range.start + 500n });
}

/** Changes the view as little as it takes for `range` to be on screen and wide enough to see. */
export function revealing(view: Viewport, range: TimeRange): Viewport {
  const length = lengthNs(range);
  if (length > view.spanNs) return framing(range);
  if (length > 0 && length < view.spanNs / 400) return viewportOf(range, 20);
  const inside = offsetOf(view, range.start) >= 0 && offsetOf(view, range.end) <= view.spanNs;
  return inside ? view : centredOn(view, range);
}

/** The view `progress` (0 to 1) of the way through a smooth move from `from` to `to`. */
export function between(from: Viewport, to: Viewport, progress: number): Viewport {
  if (progress >= 1) return to;
  const spanNs = from.spanNs * (to.spanNs / from.spanNs) ** progress;
  // Moving in step with the span keeps one point of the screen still, as a zoom by hand does.
  const change = from.spanNs - to.spanNs;
  const left = Math.abs(change) > from.spanNs / 100 ? (spanNs - to.spanNs) / change : 1 - progress;
  return panned({ ...to, spanNs }, (offsetOf(to, from.start) + from.fraction) * left);
}
