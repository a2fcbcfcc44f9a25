// Draws the lanes: blocks and their names, activity summaries and counters.
// It costs the pixels on screen. Rows go through the atlas; only names and curves are canvas calls.

import type { Activity } from "#api";
import { formatDuration } from "../../kit/format";
import { firstBlockReaching } from "../model/hit";
import { type Band, type Lane, ROW_PX } from "../model/lanes";
import { HEADER_PX, type Placed } from "../model/layout";
import type { Piece } from "../model/tiles";
import { rangeOfCapture } from "../model/tracks";
import { distanceTo } from "../model/viewport";
import { t } from "../text";
import type { Atlas } from "./atlas";
import { INK, isFaint, parseColor, pixelOf } from "./colors";
import { drawCounter } from "./counter";
import { fill, type Scene, snap, within } from "./scene";
import { paintActivity, paintBlocks } from "./strips";

/** Rows at least this tall have a gap between them. */
const SPACED_ROW_PX = 4;
const LEAST_LABEL_PX = 26;
const LABEL_INSET_PX = 3;

/** Lines of the atlas, and where they go. */
interface Stretch {
  readonly line: number;
  readonly lines: number;
  readonly y: number;
  readonly height: number;
}

const piecesOf = (scene: Scene, key: string) => scene.tiles.pieces(key, scene.view, scene.width);

/** The rows of a band at `top` that are on the stage: the first, and one past the last. */
function rowsInView(scene: Scene, band: Band, top: number): [number, number] {
  const first = Math.max(0, Math.floor((HEADER_PX - top) / band.rowPx));
  return [first, Math.min(band.track.rows, Math.ceil((scene.height - top) / band.rowPx))];
}

function paintBand(scene: Scene, atlas: Atlas, band: Band, top: number): Stretch[] {
  const [first, end] = rowsInView(scene, band, top);
  if (first >= end || band.track.kind === "counter") return [];
  // Rows thinner than a pixel share a line.
  const linesPerRow = Math.min(1, band.rowPx);
  const lines = Math.ceil((end - first) * linesPerRow);
  const line = atlas.take(lines);
  const pxPerNs = (scene.width * scene.ratio) / scene.view.spanNs;
  const leastPx = Math.max(1, Math.round(scene.ratio));
  const fadesOuter = band.rowPx < ROW_PX && band.track.rows > 1;
  for (const piece of piecesOf(scene, band.key)) {
    const colors = scene.names.of(piece.tile.names);
    for (const row of piece.tile.rows ?? []) {
      if (row.row < first || row.row >= end) continue;
      const pixels = atlas.line(line + Math.floor((row.row - first) * linesPerRow));
      paintBlocks(pixels, row, piece, { pxPerNs, leastPx, colors, fadesOuter });
    }
  }
  const y = top + first * band.rowPx;
  if (band.rowPx < SPACED_ROW_PX) return [{ line, lines, y, height: (end - first) * band.rowPx }];
  const height = band.rowPx - (band.track.rows > 1 || band.rowPx < ROW_PX ? 1 : 0);
  return Array.from({ length: lines }, (_, index) => ({
    line: line + index,
    lines: 1,
    y: y + index * band.rowPx,
    height,
  }));
}

/** A capture shows computing over communication; a process, or a capture with no device, its load. */
function paintSummary(scene: Scene, atlas: Atlas, { lane, y }: Placed): Stretch[] {
  if (!lane.activity) return [];
  const { blue, orange, muted } = scene.palette;
  const pieces = piecesOf(scene, lane.activity);
  const series: [Exclude<keyof Activity, "process">, string, top: number, height: number][] =
    scene.withDevice.has(lane.key)
      ? [
          ["computing", blue, 4, 11],
          ["communication", orange, 16, 7],
        ]
      : [["busy", muted, 5, lane.height - 11]];
  const pxPerNs = (scene.width * scene.ratio) / scene.view.spanNs;
  return series.map(([name, color, top, height]) => {
    const line = atlas.take(1);
    const pixel = pixelOf(parseColor(color));
    for (const piece of pieces) {
      paintActivity(atlas.line(line), piece.tile.activity?.[name] ?? [], piece, pxPerNs, pixel);
    }
    return { line, lines: 1, y: y + top, height };
  });
}

function drawNames(scene: Scene, band: Band, top: number, piece: Piece): void {
  const { context, labels } = scene;
  const { tile, originNs, fromNs, toNs } = piece;
  const [first, end] = rowsInView(scene, band, top);
  const pxPerNs = scene.width / scene.view.spanNs;
  const leastNs = LEAST_LABEL_PX / pxPerNs;
  const colors = scene.names.of(tile.names);
  for (const row of tile.rows ?? []) {
    if (row.row < first || row.row >= end) continue;
    const { start_ns: starts, duration_ns: durations } = row;
    const y = top + (row.row + 0.5) * band.rowPx;
    for (let index = firstBlockReaching(row, fromNs - originNs); index < starts.length; index++) {
      const startNs = originNs + (starts[index] as number);
      if (startNs > toNs) break;
      const durationNs = durations[index] as number;
      // A block that crosses into another piece is named by the one that holds its start.
      if (durationNs < leastNs || row.count[index] !== 1 || Math.max(startNs, 0) < fromNs) continue;
      const left = Math.max(0, startNs * pxPerNs) + LABEL_INSET_PX;
      const right = Math.min(scene.width, (startNs + durationNs) * pxPerNs) - LABEL_INSET_PX;
      const name = row.name[index] as number;
      const text = labels.fit(tile.names[name] ?? "", right - left);
      if (!text) continue;
      const ink = isFaint(colors[name] as number) ? scene.palette.muted : INK;
      if (context.fillStyle !== ink) context.fillStyle = ink;
      context.fillText(text, left, y);
    }
  }
}

const isHeader = ({ kind, open }: Lane) =>
  kind === "capture" ? open : kind === "process" || kind === "counters";

/** Says which way a capture lies if it is all out of view, as one recorded at another time is. */
function drawWhereabouts(scene: Scene, { lane, y }: Placed): void {
  const { context, view } = scene;
  const range = rangeOfCapture(lane.capture);
  const distanceNs = range ? distanceTo(view, range) : 0;
  if (distanceNs === 0) return;
  const text = (distanceNs < 0 ? t.earlier : t.later)(formatDuration(Math.abs(distanceNs)));
  context.fillStyle = scene.palette.muted;
  const x = distanceNs < 0 ? 8 : scene.width - 8 - context.measureText(text).width;
  context.fillText(text, x, y + lane.height / 2);
}

function drawLane(scene: Scene, atlas: Atlas, placed: Placed, stretches: Stretch[]): void {
  const { context, palette, width } = scene;
  const { lane, y } = placed;
  if (isHeader(lane)) {
    fill(scene, palette.raised, [0, y, width, lane.height], lane.kind === "capture" ? 1 : 0.5);
  }
  fill(scene, lane.kind === "capture" ? palette.border : palette.grid, [
    0,
    y + lane.height - 1,
    width,
    1,
  ]);
  const { canvas } = atlas;
  for (const { line, lines, y: top, height } of stretches) {
    const [from, to] = [snap(scene, top), snap(scene, top + height)];
    context.drawImage(canvas, 0, line, canvas.width, lines, 0, from, width, to - from);
  }
  if (lane.kind === "capture") drawWhereabouts(scene, placed);
  for (const band of lane.bands) {
    if (band.rowPx < ROW_PX - 4) continue;
    const pieces = piecesOf(scene, band.key);
    if (band.track.kind === "counter") drawCounter(scene, band, pieces, y + band.top);
    else for (const piece of pieces) drawNames(scene, band, y + band.top, piece);
  }
}

export function drawTracks(scene: Scene, atlas: Atlas): void {
  const { layout } = scene;
  atlas.begin(Math.round(scene.width * scene.ratio));
  const painted = scene.placed.map((placed) => {
    const { lane, y } = placed;
    const bands = lane.bands.flatMap((band) => paintBand(scene, atlas, band, y + band.top));
    return { placed, stretches: [...bands, ...paintSummary(scene, atlas, placed)] };
  });
  atlas.upload();
  const draw = (pinned: boolean) => {
    for (const { placed, stretches } of painted) {
      if ((placed.fixed === "pinned") === pinned) drawLane(scene, atlas, placed, stretches);
    }
  };
  within(scene, layout.top, layout.bottom, () => draw(false));
  draw(true);
  if (layout.pinned.length > 0)
    fill(scene, scene.palette.border, [0, layout.top - 3, scene.width, 3]);
}
