// What the pointer is over.

import type { Activity, Track } from "#api";
import { type Block, blockAt, pieceAt, pointAt, rowAt } from "../model/hit";
import type { Lane } from "../model/lanes";
import { HEADER_PX, MINIMAP_PX, place, RULER_PX } from "../model/layout";
import { type Step, stepsWithin } from "../model/steps";
import type { Spot } from "../model/tracks";
import { timeAt } from "../model/viewport";
import type { Timeline } from "../timeline";

/** A narrow slice can be missed by this much. */
const REACH_PX = 3;

export type Target =
  | { kind: "minimap" | "ruler" | "nothing" }
  | { kind: "step"; step: Step }
  | { kind: "block"; lane: Lane; block: Block; spot: Spot }
  | { kind: "counter"; lane: Lane; value: number; min: number; max: number }
  | { kind: "activity"; lane: Lane; percents: Partial<Record<keyof Activity, number>> }
  | { kind: "lane"; lane: Lane; track?: Track };

export function targetAt(timeline: Timeline, { x, y }: { x: number; y: number }): Target {
  const [view, { width }] = [timeline.view.value, timeline.size.value];
  if (y < MINIMAP_PX) return { kind: "minimap" };
  if (y < HEADER_PX) {
    const at = timeAt(view, x / width);
    const [step] = stepsWithin(timeline.steps.value ?? [], { start: at, end: at });
    return step && y >= MINIMAP_PX + RULER_PX ? { kind: "step", step } : { kind: "ruler" };
  }
  const hit = rowAt(place(timeline.layout.value, timeline.scroll.value), y);
  if (!hit) return { kind: "nothing" };
  const { band, row } = hit;
  const { lane } = hit.placed;
  const pixelNs = view.spanNs / width;
  const pieces = timeline.tiles.cache.pieces(band?.key ?? lane.activity ?? "", view, width);
  const block = band && blockAt(pieces, row, x * pixelNs, REACH_PX * pixelNs);
  if (block) {
    const spot = { ...block, capture: lane.capture.capture, track: band.track.id, row };
    return { kind: "block", lane, block, spot };
  }
  const piece = pieceAt(pieces, x * pixelNs);
  const ns = x * pixelNs - (piece?.originNs ?? 0);
  const { counter, activity } = piece?.tile ?? {};
  const point = counter ? pointAt(counter, ns) : -1;
  if (counter && point >= 0) {
    const [value = 0, min = 0, max = 0] = [counter.value, counter.min, counter.max].map(
      (of) => of[point],
    );
    return { kind: "counter", lane, value, min, max };
  }
  if (piece && activity) {
    const index = Math.floor(
      (ns / Number(piece.tile.end - piece.tile.start)) * activity.busy.length,
    );
    const { busy, computing, communication } = activity;
    const percents = timeline.withDevice.has(lane.key)
      ? { computing: computing?.[index], communication: communication?.[index] }
      : { busy: busy[index] };
    return { kind: "activity", lane, percents };
  }
  return { kind: "lane", lane, track: band?.track };
}
