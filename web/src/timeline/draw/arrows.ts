// Draws links as curves. A recorded link is solid, a derived one dashed, and mere nesting dotted.

import { ROW_PX } from "../model/lanes";
import { clearTop, placeOfRow } from "../model/layout";
import type { Arrow } from "../model/overlay";
import type { Spot } from "../model/tracks";
import { type Scene, xOf } from "./scene";

export const DASHES: Record<Arrow["style"], number[]> = {
  recorded: [],
  derived: [6, 4],
  nested: [1.5, 3],
};

const HEAD_PX = 7;
const ARCH_PX = 12;

interface End {
  readonly x: number;
  /** The middle of its row, and half of the row's height. */
  readonly y: number;
  readonly reach: number;
  readonly seen: boolean;
}

/** An end that is scrolled out of sight lies on the edge that it went over. */
function endOf(scene: Scene, spot: Spot, top: number): End | null {
  const place = placeOfRow(scene.layout, scene.scroll, spot);
  if (!place) return null;
  const middle = place.y + place.height / 2;
  const y = place.pinned ? middle : Math.max(top, Math.min(scene.height, middle));
  const seen = y === middle;
  return { x: xOf(scene, spot.start), y, reach: seen ? place.height / 2 : 0, seen };
}

/** From the edge of one row to the edge of the other, clear of their names; within a row, an arch. */
function addArrow(line: Path2D, heads: Path2D, from: End, to: End, headPx: number): void {
  const down = Math.sign(to.y - from.y);
  const y0 = from.y + (down || -1) * from.reach;
  const y1 = to.y - (down || 1) * to.reach;
  const bend = down ? down * Math.max(3, Math.abs(y1 - y0) * 0.4) : -ARCH_PX;
  // It arrives at a slant, or a long arrow would end in a hook.
  const [backX, backY] = [(from.x - to.x) * 0.25, down ? -bend : bend];
  line.moveTo(from.x, y0);
  line.bezierCurveTo(from.x - backX, y0 + bend, to.x + backX, y1 + backY, to.x, y1);
  if (!to.seen) return;
  const size = headPx / Math.hypot(backX, backY);
  const [x, y] = [backX * size, backY * size];
  heads.moveTo(to.x, y1);
  heads.lineTo(to.x + x + y / 2, y1 + y - x / 2);
  heads.lineTo(to.x + x - y / 2, y1 + y + x / 2);
}

export function drawArrows(scene: Scene, arrows: readonly Arrow[], strong: boolean): void {
  const { context, palette } = scene;
  const lines = { recorded: new Path2D(), derived: new Path2D(), nested: new Path2D() };
  const heads = new Path2D();
  const top = clearTop(scene.layout, scene.placed);
  for (const arrow of arrows) {
    const [from, to] = [endOf(scene, arrow.from, top), endOf(scene, arrow.to, top)];
    if (!from || !to || (from.y === to.y && !(from.seen && to.seen))) continue;
    if (Math.max(from.x, to.x) < 0 || Math.min(from.x, to.x) > scene.width) continue;
    // Nesting in the very next row speaks for itself.
    if (arrow.style === "nested" && Math.abs(from.y - to.y) <= ROW_PX) continue;
    addArrow(lines[arrow.style], heads, from, to, strong ? HEAD_PX : HEAD_PX - 2);
  }
  context.save();
  context.globalAlpha = strong ? 1 : 0.5;
  for (const style of ["nested", "derived", "recorded"] as const) {
    if (strong) {
      context.setLineDash([]);
      context.lineWidth = 3.5;
      context.strokeStyle = `${palette.surface}b0`;
      context.stroke(lines[style]);
    }
    context.setLineDash(DASHES[style]);
    context.lineWidth = strong ? 1.5 : 1;
    context.strokeStyle = palette.text;
    context.stroke(lines[style]);
  }
  context.fillStyle = palette.text;
  context.fill(heads);
  context.restore();
}
