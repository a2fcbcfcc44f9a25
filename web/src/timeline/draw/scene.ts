// All that one frame is drawn from, and the few helpers that every part of it uses.
// Coordinates are CSS pixels, with x counted from the right of the track names.

import type { LabelFitter } from "../../kit/label_fitter";
import type { Palette } from "../../kit/theme";
import type { Layout, Placed } from "../model/layout";
import type { Arrow, Overlay } from "../model/overlay";
import type { Step } from "../model/steps";
import type { TileCache } from "../model/tiles";
import type { Extent, Spot } from "../model/tracks";
import type { ViewState } from "../model/view_state";
import { shareOf, type TimeRange, type Viewport } from "../model/viewport";
import type { NamePixels } from "./colors";

export interface Scene {
  readonly context: CanvasRenderingContext2D;
  readonly width: number;
  readonly height: number;
  /** Device pixels in a CSS pixel. */
  readonly ratio: number;
  readonly palette: Palette;
  readonly names: NamePixels;
  readonly labels: LabelFitter;

  readonly extent: Extent;
  /** The ids of the captures that hold device work. */
  readonly withDevice: ReadonlySet<string>;
  readonly view: Viewport;
  readonly state: ViewState;
  readonly layout: Layout;
  readonly scroll: number;
  readonly placed: readonly Placed[];
  readonly tiles: TileCache;
  readonly steps: readonly Step[];
  readonly overlay: Overlay;
  readonly links: readonly Arrow[];
  /** The legs of the critical path, in order. */
  readonly path: readonly Spot[];
  readonly hovered: Spot | null;
  readonly pointerX: number | null;
}

/** Far enough off the canvas not to show, and near enough for it to stay exact and quick. */
const FAR_PX = 20_000;

export function xOf({ view, width }: Scene, time: bigint): number {
  return Math.max(-FAR_PX, Math.min(FAR_PX, shareOf(view, time) * width));
}

/** The left and width of `range` on whole device pixels, cut to just outside the canvas. */
export function spanOf(scene: Scene, range: TimeRange, leastPx = 1): [left: number, width: number] {
  const edge = (time: bigint) =>
    snap(scene, Math.max(-9, Math.min(scene.width + 9, xOf(scene, time))));
  const left = edge(range.start);
  return [left, Math.max(leastPx, edge(range.end) - left)];
}

export function isOnCanvas(scene: Scene, left: number, width: number): boolean {
  return left + width > 0 && left < scene.width;
}

export function snap({ ratio }: Scene, px: number): number {
  return Math.round(px * ratio) / ratio;
}

export function fill(
  { context }: Scene,
  color: string,
  [x, y, width, height]: readonly [number, number, number, number],
  opacity = 1,
): void {
  context.fillStyle = color;
  context.globalAlpha = opacity;
  context.fillRect(x, y, width, height);
  context.globalAlpha = 1;
}

/** Draws only between two heights. */
export function within({ context, width }: Scene, top: number, bottom: number, draw: () => void) {
  context.save();
  context.beginPath();
  context.rect(0, top, width, bottom - top);
  context.clip();
  draw();
  context.restore();
}

export const TAG_PX = 15;

export const tagWidth = ({ context }: Scene, text: string) => context.measureText(text).width + 10;

/** A word on a coloured ground, centred on `y` and kept on the canvas. Gives its left and right. */
export function drawTag(
  scene: Scene,
  text: string,
  x: number,
  y: number,
  color: string,
): [number, number] {
  const { context } = scene;
  const width = tagWidth(scene, text);
  const left = Math.max(0, Math.min(scene.width - width, x));
  context.fillStyle = color;
  context.beginPath();
  context.roundRect(left, y - TAG_PX / 2, width, TAG_PX, 3);
  context.fill();
  context.fillStyle = scene.palette.surface;
  context.fillText(text, left + 5, y + 0.5);
  return [left, left + width];
}
