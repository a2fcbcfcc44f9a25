// Draws the ruler: its ticks, the lengths of marks and selections, and the pointer's time.

import { formatDuration } from "../../kit/format";
import { HEADER_PX, MINIMAP_PX, RULER_PX } from "../model/layout";
import { formatOffset, type Tick, tickStep } from "../model/ticks";
import { lengthNs, type TimeRange, timeAt } from "../model/viewport";
import { causeOf } from "../text";
import { drawTag, fill, isOnCanvas, type Scene, snap, spanOf, tagWidth } from "./scene";

const MIDDLE = MINIMAP_PX + RULER_PX / 2;

/** A stretch of the ruler that is in use. */
type Taken = [left: number, right: number];

/** It goes under the lanes. */
export function drawGrid(scene: Scene, ticks: readonly Tick[]): void {
  for (const { share } of ticks) {
    fill(scene, scene.palette.grid, [snap(scene, share * scene.width), HEADER_PX, 1, scene.height]);
  }
}

/** Two edges down the lanes, and the length between them. */
function drawRange(scene: Scene, range: TimeRange, color: string, label?: string): Taken[] {
  const [left, width] = spanOf(scene, range);
  if (!isOnCanvas(scene, left, width)) return [];
  for (const x of [left, left + width - 1]) fill(scene, color, [x, MINIMAP_PX, 1, scene.height]);
  fill(scene, color, [left, MIDDLE, width, 1]);
  const length = formatDuration(lengthNs(range));
  const text = label ? `${label} · ${length}` : length;
  const size = tagWidth(scene, text);
  const [from, to] = [Math.max(0, left), Math.min(scene.width, left + width)];
  const x = to - from > size + 8 ? (from + to - size) / 2 : to + 3;
  return [[from, to], drawTag(scene, text, x, MIDDLE, color)];
}

function drawPointer(scene: Scene): Taken[] {
  const { pointerX, view, width, palette } = scene;
  if (pointerX === null) return [];
  const offset = timeAt(view, pointerX / width) - scene.extent.bounds.start;
  const text = formatOffset(offset, tickStep(view.spanNs / width / 2));
  fill(scene, palette.text, [Math.round(pointerX), MINIMAP_PX, 1, scene.height], 0.18);
  return [drawTag(scene, text, pointerX - tagWidth(scene, text) / 2, MIDDLE, palette.muted)];
}

export function drawRuler(scene: Scene, ticks: readonly Tick[]): void {
  const { context, palette, width } = scene;
  const { marks, selection } = scene.state;
  const { gap } = scene.overlay;
  fill(scene, palette.border, [0, HEADER_PX - 1, width, 1]);
  const taken: Taken[] = [
    [-Infinity, -5],
    [width, Infinity],
    ...marks.flatMap((mark) => drawRange(scene, mark, palette.violet)),
    ...(selection?.kind === "area" ? drawRange(scene, selection.range, palette.accent) : []),
    ...(gap ? drawRange(scene, gap, palette.danger, causeOf(gap.cause)[0]) : []),
    ...drawPointer(scene),
  ];
  for (const { share, label } of ticks) {
    const x = snap(scene, share * width);
    // Part of a number would be another number.
    if (taken.some(([left, right]) => x < right && left < x + tagWidth(scene, label) - 4)) continue;
    fill(scene, palette.border, [x, MINIMAP_PX + 4, 1, RULER_PX - 4]);
    context.fillStyle = palette.muted;
    context.fillText(label, x + 5, MIDDLE + 1);
  }
}
