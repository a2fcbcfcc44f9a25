// Paints the lanes. A frame costs pixels: nodes that share one are skipped by bisection.

import type { LabelFitter } from "../../kit/label_fitter";
import type { Palette, Token } from "../../kit/theme";
import type { Stream, View } from "./graph";
import { at, firstEndingAfter, type Graph, laneOf, nameOf, type Shape, shapeOf } from "./graph";
import { t } from "./text";

export const LANE_HEIGHT = 56;
export const GUTTER = 96;
const NODE_TOP = 19;
const NODE_HEIGHT = 24;
const MIN_ARROW_PIXELS = 4;
const MIN_LABEL_PIXELS = 26;

export const SHAPE_COLORS: Readonly<Record<Shape, Token>> = {
  f: "blue",
  s: "violet",
  k: "orange",
  n: "green",
  w: "sky",
  b: "vermilion",
  r: "pink",
  m: "grey",
  o: "grey",
};

export interface Scene {
  graph: Graph;
  view: View;
  width: number;
  /** The lanes that are scrolled into view, from `top` pixels on. */
  top: number;
  height: number;
  selected: number | null;
  palette: Palette;
  labels: LabelFitter;
}

type Context = CanvasRenderingContext2D;

const pixelOf = ({ view }: Scene, x: number) => GUTTER + (x - view.left) * view.scale;
const topOf = (scene: Scene, lane: number) => lane * LANE_HEIGHT - scene.top;

function label(
  context: Context,
  scene: Scene,
  text: string,
  [left, right]: [number, number],
  y: number,
): void {
  const from = Math.max(left, GUTTER) + 4;
  context.fillText(scene.labels.fit(text, right - from - 3), from, y);
}

function visibleNodes(scene: Scene, stream: Stream): number[] {
  const { graph, view } = scene;
  const places = [];
  let place = firstEndingAfter(graph, stream, view.left);
  while (place < stream.first + stream.count) {
    if (pixelOf(scene, at(graph.nodes.start, place)) > scene.width) break;
    places.push(place);
    const nextPixel = at(graph.nodes.start, place) + 1 / view.scale;
    place = Math.max(place + 1, firstEndingAfter(graph, stream, nextPixel));
  }
  return places;
}

function paintBands(context: Context, scene: Scene, places: number[], top: number): void {
  const { nodes } = scene.graph;
  const chosen = scene.selected === null ? -1 : at(nodes.scope, scene.selected);
  for (let first = 0, end = 0; first < places.length; first = end) {
    const scope = at(nodes.scope, at(places, first));
    while (end < places.length && at(nodes.scope, at(places, end)) === scope) end++;
    const left = pixelOf(scene, at(nodes.start, at(places, first)));
    const right = pixelOf(scene, at(nodes.end, at(places, end - 1)));
    if (scope < 0 || right - left < 3) continue;
    context.globalAlpha = scope === chosen ? 0.34 : 0.15;
    context.fillStyle = scene.palette.violet;
    context.fillRect(left, top + 3, right - left - 1, LANE_HEIGHT - 8);
    context.globalAlpha = 1;
    context.fillStyle = scene.palette.muted;
    if (right - left > 50) label(context, scene, t.scope(scope), [left, right], top + 11);
  }
}

function paintNodes(context: Context, scene: Scene, places: number[], top: number): void {
  const { graph, palette } = scene;
  for (const place of places) {
    const shape = shapeOf(graph, place);
    const left = Math.max(pixelOf(scene, at(graph.nodes.start, place)), 0);
    const right = Math.min(pixelOf(scene, at(graph.nodes.end, place)), scene.width + 9);
    const width = right - left > 4 ? right - left - 3 : Math.max(right - left, 1);
    context.fillStyle = palette[SHAPE_COLORS[shape]];
    context.fillRect(left + (right - left > 4 ? 1 : 0), top + NODE_TOP, width, NODE_HEIGHT);
    if (width > MIN_LABEL_PIXELS) {
      const isDark = palette.theme === "light" && "fsb".includes(shape);
      const isDim = palette.theme === "dark" && "mo".includes(shape);
      context.fillStyle = isDark || isDim ? "#fff" : "#10151c";
      const name = "ms".includes(shape) ? "" : nameOf(graph, place);
      label(context, scene, name || t.shapes[shape], [left, right - 2], top + NODE_TOP + 13);
    }
  }
}

function paintArrow(context: Context, scene: Scene, wait: number, waitLane: number): void {
  const { graph, palette, selected } = scene;
  const notify = at(graph.nodes.notify, wait);
  const isChosen = selected === wait || selected === notify;
  const notifyLane = laneOf(graph, notify);
  const down = notifyLane < waitLane ? 1 : -1;
  const edge = (lane: number, side: number) =>
    topOf(scene, lane) + NODE_TOP + (side > 0 ? NODE_HEIGHT : 0);
  const inset = (place: number) => {
    const end = at(graph.nodes.end, place);
    const room = (end - at(graph.nodes.start, place)) * scene.view.scale;
    return pixelOf(scene, end) - Math.min(10, room / 2);
  };
  const [x0, y0] = [inset(notify), edge(notifyLane, down)];
  // Within one stream the arrow leaves and arrives on the same side.
  const arrival = notifyLane === waitLane ? -down : down;
  const [x1, y1] = [inset(wait), edge(waitLane, -arrival)];
  context.strokeStyle = context.fillStyle = isChosen ? palette.accent : palette.muted;
  context.lineWidth = isChosen ? 2 : 1;
  context.beginPath();
  context.moveTo(x0, y0);
  context.bezierCurveTo(x0, y0 + down * 18, x1, y1 - arrival * 24, x1, y1 - arrival * 5);
  context.stroke();
  context.beginPath();
  context.moveTo(x1, y1);
  context.lineTo(x1 - 4, y1 - arrival * 7);
  context.lineTo(x1 + 4, y1 - arrival * 7);
  context.fill();
}

function paintSelection(context: Context, scene: Scene, place: number): void {
  const left = pixelOf(scene, at(scene.graph.nodes.start, place));
  const width = pixelOf(scene, at(scene.graph.nodes.end, place)) - left;
  const top = topOf(scene, laneOf(scene.graph, place)) + NODE_TOP;
  context.strokeStyle = scene.palette.text;
  context.lineWidth = 2;
  context.strokeRect(left, top - 1, Math.max(width - 1, 2), NODE_HEIGHT + 2);
}

export function paint(context: Context, scene: Scene): void {
  const { graph, palette, width, height } = scene;
  const firstLane = Math.floor(scene.top / LANE_HEIGHT);
  const lanes = graph.streams
    .slice(firstLane, Math.ceil((scene.top + height) / LANE_HEIGHT))
    .map((stream, index) => {
      const lane = firstLane + index;
      return { stream, lane, top: topOf(scene, lane), places: visibleNodes(scene, stream) };
    });
  context.clearRect(0, 0, width, height);
  context.font = `11px ${palette.font}`;
  context.textBaseline = "middle";
  for (const { places, top } of lanes) {
    paintBands(context, scene, places, top);
    paintNodes(context, scene, places, top);
  }
  for (const { places, lane } of lanes) {
    const isSparse = places.length * MIN_ARROW_PIXELS < width;
    for (const place of places) {
      if (at(graph.nodes.notify, place) >= 0 && (isSparse || place === scene.selected)) {
        paintArrow(context, scene, place, lane);
      }
    }
  }
  if (scene.selected !== null) paintSelection(context, scene, scene.selected);

  context.font = `12px ${palette.font}`;
  for (const { stream, top } of lanes) {
    context.fillStyle = palette.surface;
    context.fillRect(0, top, GUTTER - 2, LANE_HEIGHT);
    context.fillStyle = palette.grid;
    context.fillRect(0, top + LANE_HEIGHT - 1, width, 1);
    context.fillStyle = palette.text;
    context.fillText(t.stream(stream.stream_id), 12, top + NODE_TOP + 13, GUTTER - 16);
  }
}
