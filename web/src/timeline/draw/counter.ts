// Draws a counter as steps, scaled to what is in view, with the peaks of merged samples kept.

import { counterFormat } from "../model/counters";
import { pointAt } from "../model/hit";
import type { Band } from "../model/lanes";
import type { Piece } from "../model/tiles";
import { fill, type Scene } from "./scene";

/** Calls `visit` for each point of the piece, with the stretch in ns for which it holds. */
function eachPoint(
  { tile: { counter }, originNs, fromNs, toNs }: Piece,
  visit: (fromNs: number, toNs: number, value: number, min: number, max: number) => void,
): void {
  if (!counter) return;
  const { time_ns: times, value, min, max } = counter;
  for (let i = Math.max(0, pointAt(counter, fromNs - originNs)); i < times.length; i++) {
    const startNs = originNs + (times[i] as number);
    if (startNs > toNs) break;
    const endNs = Math.min(toNs, originNs + (times[i + 1] ?? Infinity));
    const held = value[i] ?? 0;
    if (startNs < fromNs) visit(fromNs, endNs, held, held, held);
    else visit(startNs, endNs, held, min[i] ?? held, max[i] ?? held);
  }
}

export function drawCounter(scene: Scene, band: Band, pieces: readonly Piece[], top: number) {
  const [height, name] = [band.rowPx, band.track.name];
  const { context, palette } = scene;
  let [low, high] = [0, -Infinity];
  for (const piece of pieces) {
    eachPoint(piece, (_from, _to, _value, min, max) => {
      low = Math.min(low, min);
      high = Math.max(high, max);
    });
  }
  if (high === -Infinity) return;
  const pxPerNs = scene.width / scene.view.spanNs;
  const pxPerUnit = (height - 4) / (Math.max(high, 0) - low || 1);
  const yOf = (value: number) => Math.round(top + height - 1 - (value - low) * pxPerUnit) + 0.5;
  for (const piece of pieces) {
    let left: number | undefined;
    let y = Number.NaN;
    context.beginPath();
    eachPoint(piece, (fromNs, _to, value, min, max) => {
      const x = fromNs * pxPerNs;
      const [next, peak, trough] = [yOf(value), yOf(max), yOf(min)];
      if (next === y && peak === trough) return;
      context.lineTo(x, left === undefined ? next : y);
      if (peak !== next) context.lineTo(x, peak);
      if (trough !== next) context.lineTo(x, trough);
      context.lineTo(x, next);
      left ??= x;
      y = next;
    });
    if (left === undefined) continue;
    context.lineTo(piece.toNs * pxPerNs, y);
    context.strokeStyle = context.fillStyle = palette.violet;
    context.stroke();
    context.lineTo(piece.toNs * pxPerNs, yOf(0));
    context.lineTo(left, yOf(0));
    context.globalAlpha = 0.18;
    context.fill();
    context.globalAlpha = 1;
  }
  const label = counterFormat(name)(high);
  fill(scene, palette.surface, [2, top + 1, context.measureText(label).width + 6, 13], 0.8);
  context.fillStyle = palette.muted;
  context.fillText(label, 5, top + 8);
}
