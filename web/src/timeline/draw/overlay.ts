// Draws what lies over the lanes: the selection and its chain, marks, and the pointer's time.

import { formatDuration } from "../../kit/format";
import { coversLane } from "../model/area";
import { ROW_PX } from "../model/lanes";
import { HEADER_PX, MINIMAP_PX, type Placed, placeOfRow, RULER_PX } from "../model/layout";
import type { Highlight } from "../model/overlay";
import { formatOffset, tickStep } from "../model/ticks";
import type { Spot } from "../model/tracks";
import { lengthNs, type TimeRange, timeAt } from "../model/viewport";
import { causeOf, t } from "../text";
import { drawArrows } from "./arrows";
import { drawTag, fill, type Scene, spanOf, TAG_PX, tagWidth, within } from "./scene";

const RULER_MIDDLE = MINIMAP_PX + RULER_PX / 2;
const MAX_TAG_PX = 220;

type Box = [x: number, y: number, width: number, height: number];

const isOnCanvas = (scene: Scene, left: number, width: number) =>
  left + width > 0 && left < scene.width;

/** Where the lanes that scroll begin to show: under the header that sticks, if there is one. */
function clearTop({ placed, layout }: Scene): number {
  const sticky = placed.find(({ fixed }) => fixed === "sticky");
  return sticky ? sticky.y + sticky.lane.height : layout.top;
}

/** The part of a lane that is not covered: its top and height. */
function shownPart(scene: Scene, { lane, y, fixed }: Placed): [number, number] {
  const limit = fixed === "pinned" ? y : fixed ? scene.layout.top : clearTop(scene);
  const top = Math.max(y, limit);
  return [top, Math.max(0, y + lane.height - top)];
}

function boxOf(scene: Scene, spot: Spot): Box | null {
  const place = placeOfRow(scene.layout, scene.scroll, spot);
  if (!place || (!place.pinned && place.y + place.height / 2 < clearTop(scene))) return null;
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
    if (width > 90 && height >= ROW_PX - 4) continue;
    const text = scene.labels.fit(name, MAX_TAG_PX);
    const size = tagWidth(scene, text);
    const top = y + (height - TAG_PX) / 2;
    const box = [x + width + 6, x - size - 10]
      .map((left): Box => [left, top, size, TAG_PX])
      .find(isFree);
    if (!box || !text) continue;
    taken.push(box);
    drawTag(
      scene,
      text,
      box[0],
      y + height / 2,
      selected ? scene.palette.text : scene.palette.accent,
    );
  }
}

/** Two edges down the lanes, and the length on the ruler. */
function drawRange(scene: Scene, range: TimeRange, color: string, label?: string): void {
  const [left, width] = spanOf(scene, range);
  if (!isOnCanvas(scene, left, width)) return;
  for (const x of [left, left + width - 1]) fill(scene, color, [x, MINIMAP_PX, 1, scene.height]);
  fill(
    scene,
    scene.palette.surface,
    [left + 1, MINIMAP_PX, Math.max(0, width - 2), RULER_PX],
    0.85,
  );
  fill(scene, color, [left, RULER_MIDDLE, width, 1]);
  const length = formatDuration(lengthNs(range));
  const text = label ? `${label} · ${length}` : length;
  const size = tagWidth(scene, text);
  const [from, to] = [Math.max(0, left), Math.min(scene.width, left + width)];
  drawTag(scene, text, to - from > size + 8 ? (from + to - size) / 2 : to + 3, RULER_MIDDLE, color);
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
      const before = left - tagWidth(scene, t.late) - 6;
      drawTag(scene, t.late, before >= 0 ? before : left + width + 6, y + lane.height / 2, color);
    });
  }
}

function drawPointer(scene: Scene): void {
  const { pointerX, view, width, palette } = scene;
  if (pointerX === null) return;
  const offset = timeAt(view, pointerX / width) - scene.extent.bounds.start;
  const text = formatOffset(offset, tickStep(view.spanNs / width / 2));
  fill(scene, palette.text, [Math.round(pointerX), MINIMAP_PX, 1, scene.height], 0.18);
  drawTag(scene, text, pointerX - tagWidth(scene, text) / 2, RULER_MIDDLE, palette.muted);
}

export function drawOverlay(scene: Scene): void {
  const { palette, overlay, state } = scene;
  const { selection } = state;
  const { gap } = overlay;
  drawPointer(scene);
  for (const mark of state.marks) drawRange(scene, mark, palette.pink);
  if (selection?.kind === "area") {
    shade(scene, selection.range, palette.accent, ({ lane }) => coversLane(selection.keys, lane));
    drawRange(scene, selection.range, palette.accent);
  }
  if (gap) {
    const onDevice = ({ lane }: Placed) =>
      lane.capture.capture === gap.capture &&
      (lane.kind === "capture" || lane.tracks.some((track) => track.device !== null));
    shade(scene, gap, palette.danger, onDevice);
    drawRange(scene, gap, palette.danger, causeOf(gap.cause)[0]);
  }
  drawMembers(scene);
  within(scene, HEADER_PX, scene.height, () => {
    const hovered = scene.hovered && boxOf(scene, scene.hovered);
    if (hovered) outline(scene, hovered, palette.muted, 1);
    const boxes = overlay.highlights.flatMap((highlight): [Highlight, Box][] => {
      const box = boxOf(scene, highlight.spot);
      return box ? [[highlight, box]] : [];
    });
    drawArrows(scene, scene.links, false);
    for (const [{ selected }, box] of [...boxes].reverse()) {
      outline(scene, box, selected ? palette.text : palette.accent, selected ? 2 : 1.5);
    }
    drawArrows(scene, overlay.arrows, true);
    drawNameTags(scene, boxes);
  });
}
