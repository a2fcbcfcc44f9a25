// What the wheel, a swipe or a pinch means on a canvas that pans and zooms sideways. Pure.

const LINE_PX = 30;
/** A pinch sends many small deltas and a wheel few large ones: the cap makes both feel right. */
const ZOOM_PER_PX = 0.01;
const MAX_ZOOM_PX = 30;

/** `widen` multiplies the stretch in view. */
export type WheelMove = { widen: number } | { panPx: number };

/** Null for plain scrolling, which is the browser's. */
export function wheelMove(event: WheelEvent): WheelMove | null {
  const unit = event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : LINE_PX;
  const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
  if (event.ctrlKey || event.metaKey) {
    return { widen: Math.exp(Math.max(-MAX_ZOOM_PX, Math.min(MAX_ZOOM_PX, dy)) * ZOOM_PER_PX) };
  }
  return event.shiftKey || Math.abs(dx) > Math.abs(dy) ? { panPx: dx || dy } : null;
}
