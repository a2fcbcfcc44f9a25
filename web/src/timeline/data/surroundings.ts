// Loads what is drawn around the tracks: the minimap, the steps and the links in view.

import type { Activity, CaptureTracks, Link, RunStepTime } from "#api";
import { capturePath, getJson } from "../../kit/api";
import type { Query } from "../../kit/query";
import type { List } from "../../kit/types";
import { place } from "../model/layout";
import { arrowOf } from "../model/overlay";
import { stepsOf } from "../model/steps";
import { ownWindow, rangeOfCapture } from "../model/tracks";
import type { TimeRange, Viewport } from "../model/viewport";
import { lengthNs, rangeOf, timeAt } from "../model/viewport";
import type { Timeline } from "../timeline";
import { fetchTiles } from "./tile_loader";

const MINIMAP_CAPTURES = 8;
const MINIMAP_WIDTH = 600;
export const MAX_LINKS = 1500;
const MAX_STEP_ROWS = 600;
const STEPS_AROUND = 8;
const REST_MS = 100;

/** The activity over the whole run of a few captures, spread evenly over the ranks. */
export async function loadMinimap({ run, tree, extent, signal }: Timeline): Promise<Activity[]> {
  const stride = Math.ceil(tree.value.length / MINIMAP_CAPTURES);
  const activity = tree.value.filter((_, at) => at % stride === 0).map(({ capture }) => capture);
  const bounds = { ...extent.bounds, end: extent.bounds.end + 1n };
  const window = { ...bounds, width: Math.min(MINIMAP_WIDTH, lengthNs(bounds)) };
  const tiles = await fetchTiles(run, window, { tracks: [], activity }, signal);
  return [...tiles.values()].flatMap((tile) => tile.activity ?? []);
}

/** The steps of a capture whose work begins first and ends last. One with no marks has one step. */
export async function loadOuterSteps(run: string, capture: string, signal: AbortSignal) {
  const path = `${capturePath(run, capture)}/step-times`;
  const ends = await Promise.all(
    ["work_start_ns", "-work_end_ns"].map((sort) =>
      getJson<List<RunStepTime>>(path, { sort, limit: 1 }, signal),
    ),
  );
  return ends.flatMap(({ items }) => items);
}

/** Runs `load` when the view has rested with another key than last time, and aborts the one before. */
export function whenRested(
  timeline: Timeline,
  keyOf: () => string,
  load: (signal: AbortSignal) => Promise<void>,
): void {
  let key: string | undefined;
  let timer = 0;
  let request = new AbortController();
  const check = () => {
    if (key === keyOf() || timeline.signal.aborted) return;
    key = keyOf();
    request.abort();
    request = new AbortController();
    load(request.signal).catch(timeline.fail);
  };
  timeline.follow([timeline.state, timeline.view, timeline.scroll, timeline.layout], () => {
    clearTimeout(timer);
    timer = setTimeout(check, REST_MS);
  });
  check();
}

/** The view with as much again around it, or with a few steps; null if that holds too many. */
function stepsWindow(capture: CaptureTracks, rowCount: number, view: Viewport): TimeRange | null {
  const whole = rangeOfCapture(capture);
  const stepNs = whole ? lengthNs(whole) / rowCount : 0;
  if (2 * view.spanNs > MAX_STEP_ROWS * stepNs) return null;
  // The server goes by a step's time on the device, and its band may begin on the host.
  const margin = Math.max(0.5, (STEPS_AROUND * stepNs) / view.spanNs);
  return { start: timeAt(view, -margin), end: timeAt(view, 1 + margin) };
}

/**
 * The bands are those of the capture at the top of the stage: ranks need not be in step. Of a
 * capture with very many, only those around the view are loaded.
 */
export function followSteps(timeline: Timeline): void {
  /** By the id of such a capture. */
  const rowCounts = new Map<string, number>();
  const topmost = () =>
    place(timeline.layout.value, timeline.scroll.value)[0]?.lane.capture ?? timeline.tree.value[0];
  const keyOf = () => {
    const id = topmost()?.capture ?? "";
    const { start, end } = rangeOf(timeline.view.value);
    return rowCounts.has(id) ? [id, start, end].join() : id;
  };
  whenRested(timeline, keyOf, async (signal) => {
    const capture = topmost();
    if (!capture) return;
    const id = capture.capture;
    const load = (window?: Query) =>
      getJson<List<RunStepTime>>(
        `${capturePath(timeline.run, id)}/step-times`,
        { ...window, limit: MAX_STEP_ROWS },
        signal,
      );
    let list = rowCounts.has(id) ? null : await load();
    if (list?.next) rowCounts.set(id, list.total ?? 0);
    const rowCount = rowCounts.get(id);
    if (rowCount) {
      const window = stepsWindow(capture, rowCount, timeline.view.value);
      list = window && (await load(ownWindow(capture, window)));
    }
    timeline.steps.set(list && !list.next ? stepsOf(capture, list.items) : null);
  });
}

export function followLinks(timeline: Timeline): void {
  const kinds = () => timeline.state.value.linkKinds.join(",");
  const shown = (): CaptureTracks[] => {
    const lanes = kinds() ? place(timeline.layout.value, timeline.scroll.value) : [];
    return [
      ...new Set(
        lanes
          .filter(({ lane }) => lane.depth > 0 || lane.kind === "track")
          .map(({ lane }) => lane.capture),
      ),
    ];
  };
  const keyOf = () => {
    const { start, end } = rangeOf(timeline.view.value);
    return kinds() && [kinds(), start, end, ...shown().map(({ capture }) => capture)].join();
  };
  whenRested(timeline, keyOf, async (signal) => {
    const [captures, range] = [shown(), rangeOf(timeline.view.value)];
    const limit = Math.ceil(MAX_LINKS / captures.length);
    const lists = await Promise.all(
      captures.map(async (capture) => {
        const path = `${capturePath(timeline.run, capture.capture)}/links`;
        const query = { ...ownWindow(capture, range), kind: kinds(), limit };
        const { items, next } = await getJson<List<Link>>(path, query, signal);
        return { arrows: items.map((link) => arrowOf(capture, link)), cut: next !== null };
      }),
    );
    timeline.links.set({
      arrows: lists.flatMap(({ arrows }) => arrows),
      cut: lists.some(({ cut }) => cut),
    });
  });
}
