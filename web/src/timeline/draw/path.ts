// Draws the critical path as one line, which moves from track to track and from rank to rank.

import { clearTop, placeOfRow } from "../model/layout";
import { type Scene, within, xOf } from "./scene";

export function drawPath(scene: Scene): void {
  const { context, palette } = scene;
  const [legs, hops] = [new Path2D(), new Path2D()];
  let last: [x: number, y: number] | undefined;
  for (const leg of scene.path) {
    const place = placeOfRow(scene.layout, scene.scroll, leg);
    if (!place) continue;
    const [left, right, y] = [xOf(scene, leg.start), xOf(scene, leg.end), place.y + place.height];
    if (last) {
      hops.moveTo(...last);
      hops.lineTo(left, y);
    }
    legs.moveTo(left, y);
    legs.lineTo(right, y);
    last = [right, y];
  }
  within(scene, clearTop(scene.layout, scene.placed), scene.height, () => {
    for (const [line, width, color] of [
      [legs, 6, palette.surface],
      [legs, 4, palette.danger],
      [hops, 1, palette.danger],
    ] as const) {
      context.lineWidth = width;
      context.strokeStyle = color;
      context.stroke(line);
    }
  });
}
