// Draws what lies over the lanes: the selection, its chain, and links.

import { coversLane } from "../model/area";
import { ROW_PX } from "../model/lanes";
import { clearTop, HEADER_PX, type Placed, placeOfRow } from "../model/layout";
import type { Highlight } from "../model/overlay";
import { isOnDevice, type Spot } from "../model/tracks";
import type { TimeRange } from "../model/viewport";
import { t } from "../text";
import { drawArrows } from "./arrows";
import { drawPath } from "./path";
import { drawTag, fill, isOnCanvas, type Scene, spanOf, TAG_PX, tagWidth, within } from "./scene";

const MAX_TAG_PX = 220;

type Box = [x: number, y: number, width: number, height: number];

/** The part of a lane that is not covered: its top and height. */
function shownPart(scene: Scene, { lane, y, fixed }: Placed): [number, number] {
  const limit =
    fixed === "pinned" ? y : fixed ? scene.layout.top : clearTop(scene.layout, scene.placed);
  const top = Math.max(y, limit);
  return [top, Math.max(0, y + lane.height - top)];
}

function boxOf(scene: Scene, spot: Spot): Box | null {
  const place = placeOfRow(scene.layout, scene.scroll, spot);
  if (
    !place ||
    (!place.pinned && place.y + place.height / 2 < clearTop(scene.layout, scene.placed))
  )
    return null;
  const [left, width] = spanOf(scene, spot, 2);
  const height = Math.max(2, place.height - (place.height >= 4 ? 1 : 0));
  return isOnCanvas(scene, left, width) ? [left, place.y, width, height] : null;
}

function outline({ context }: Scene, [x, y, width, height]: Box, color: string, weight: number) {
  context.strokeStyle = color;
  context.lineWidth = weight;
  context.strokeRect(x - weight / 2, y - weight / 2, width + weight, height + weight);
  context.lineWidth = 1;
}

/** Names the highlighted slices that are too small to name themselves, where there is room. */
function drawNameTags(scene: Scene, boxes: readonly [Highlight, Box][]): void {
  const taken: Box[] = boxes.map(([, box]) => box);
  const isFree = ([x, y, width, height]: Box) =>
    x >= 0 &&
    x + width <= scene.width &&
    !taken.some(([a, b, w, h]) => x < a + w && a < x + width && y < b + h && b < y + height);
  for (const [{ name, selected }, [x, y, width, height]] of boxes) {
    const shownPx = Math.min(x + width, scene.width) - Math.max(x, 0) - 6;
    const isLegible = shownPx > MAX_TAG_PX || scene.labels.fit(name, shownPx) === name;
    if (isLegible && height >= ROW_PX - 4) continue;
    const text = scene.labels.fit(name, MAX_TAG_PX);
    const size = tagWidth(scene, text);
    const [beside, left] = [y + (height - TAG_PX) / 2, Math.max(0, x)];
    const corners = [
      [x + width + 6, beside],
      [x - size - 8, beside],
      [left + 8, y - TAG_PX - 3],
      [left + 8, y + height + 3],
    ] as const;
    const box = corners.map((corner): Box => [...corner, size, TAG_PX]).find(isFree);
    if (!box || !text) continue;
    taken.push(box);
    drawTag(
      scene,
      text,
      box[0],
      box[1] + TAG_PX / 2,
      selected ? scene.palette.text : scene.palette.accent,
    );
  }
}

function shade(scene: Scene, range: TimeRange, color: string, covers: (placed: Placed) => boolean) {
  const [left, width] = spanOf(scene, range);
  for (const placed of scene.placed.filter(covers)) {
    const [top, height] = shownPart(scene, placed);
    fill(scene, color, [left, top, width, height], 0.16);
  }
}

/** The selected collective, on the summary of each rank that takes part. */
function drawMembers(scene: Scene): void {
  const { palette } = scene;
  for (const placed of scene.placed) {
    const member = scene.overlay.members.get(placed.lane.key);
    if (!member) continue;
    const [left, width] = spanOf(scene, member, 2);
    const [top, height] = shownPart(scene, placed);
    if (!isOnCanvas(scene, left, width)) continue;
    const { y, lane } = placed;
    within(scene, top, top + height, () => {
      const color = member.late ? palette.danger : palette.text;
      outline(scene, [left, y + 4, width, lane.height - 9], color, member.late ? 2 : 1);
      if (!member.late) return;
      // To its right, since what made it late lies to its left.
      drawTag(scene, t.late, left + width + 6, y + lane.height / 2, color);
    });
  }
}

export function drawOverlay(scene: Scene): void {
  const { palette, overlay, state } = scene;
  const { selection } = state;
  const { gap } = overlay;
  if (selection?.kind === "area") {
    shade(scene, selection.range, palette.accent, ({ lane }) => coversLane(selection.keys, lane));
  }
  if (gap) {
    const onDevice = ({ lane }: Placed) =>
      lane.capture.capture === gap.capture &&
      (lane.kind === "capture" || lane.tracks.some(isOnDevice));
    shade(scene, gap, palette.danger, onDevice);
  }
  drawMembers(scene);
  within(scene, HEADER_PX, scene.height, () => {
    const hovered = scene.hovered && boxOf(scene, scene.hovered);
    if (hovered) outline(scene, hovered, palette.muted, 1);
    const boxes = overlay.highlights.flatMap((highlight): [Highlight, Box][] => {
      // On the header of a closed rank, a whole chain would be a heap.
      const isClosed = !scene.layout.homes.get(highlight.spot.capture)?.lane.open;
      const isHidden = isClosed && !placeOfRow(scene.layout, scene.scroll, highlight.spot)?.pinned;
      const box = (highlight.selected || !isHidden) && boxOf(scene, highlight.spot);
      return box ? [[highlight, box]] : [];
    });
    drawPath(scene);
    drawArrows(scene, scene.links, false);
    for (const [{ selected }, box] of [...boxes].reverse()) {
      outline(scene, box, selected ? palette.text : palette.accent, selected ? 2 : 1.5);
    }
    drawArrows(scene, overlay.arrows, true);
    drawNameTags(scene, boxes);
  });
}
