// Draws links as curves. A recorded link is solid, a derived one dashed, and mere nesting dotted.

import { type Layout, placeOfRow } from "../model/layout";
import type { Arrow } from "../model/overlay";
import type { Spot } from "../model/tracks";
import { type Scene, xOf } from "./scene";

export const DASHES: Record<Arrow["style"], number[]> = {
  recorded: [],
  derived: [6, 4],
  nested: [1.5, 3],
};

const HEAD_PX = 7;

/** An end that is scrolled out of sight lies on the edge that it went over. */
function heightOf(layout: Layout, scroll: number, spot: Spot): { y: number; seen: boolean } | null {
  const place = placeOfRow(layout, scroll, spot);
  if (!place) return null;
  const y = place.y + place.height / 2;
  const kept = place.pinned ? y : Math.max(layout.top, Math.min(layout.bottom, y));
  return { y: kept, seen: kept === y };
}

export function drawArrows(scene: Scene, arrows: readonly Arrow[], strong: boolean): void {
  const { context, layout, scroll, palette } = scene;
  const lines = { recorded: new Path2D(), derived: new Path2D(), nested: new Path2D() };
  const heads = new Path2D();
  for (const arrow of arrows) {
    const [x0, x1] = [xOf(scene, arrow.from.start), xOf(scene, arrow.to.start)];
    if (Math.max(x0, x1) < 0 || Math.min(x0, x1) > scene.width) continue;
    const [from, to] = [heightOf(layout, scroll, arrow.from), heightOf(layout, scroll, arrow.to)];
    if (!from || !to || (from.y === to.y && !(from.seen && to.seen))) continue;
    // Level where there is room to be, and upright where the ends lie one above the other.
    const rise = to.y - from.y;
    const level = Math.abs(x1 - x0) > Math.abs(rise) / 2;
    const [dx, dy] = level ? [(x1 - x0) * 0.4, 0] : [0, rise * 0.4];
    const arch = rise === 0 ? -12 : 0;
    lines[arrow.style].moveTo(x0, from.y);
    lines[arrow.style].bezierCurveTo(
      x0 + dx,
      from.y + dy + arch,
      x1 - dx,
      to.y - dy + arch,
      x1,
      to.y,
    );
    if (!to.seen) continue;
    const size = (strong ? HEAD_PX : HEAD_PX - 2) / (Math.hypot(dx, dy - arch) || 1);
    const [backX, backY] = [-dx * size, (arch - dy) * size];
    heads.moveTo(x1, to.y);
    heads.lineTo(x1 + backX + backY / 2, to.y + backY - backX / 2);
    heads.lineTo(x1 + backX - backY / 2, to.y + backY + backX / 2);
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
