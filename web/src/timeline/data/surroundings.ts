// Loads what is drawn around the tracks: the minimap, the step bands and the links in view.

import { capturePath, getAll, getJson } from "../../kit/api";
import type { List } from "../../kit/types";
import { place } from "../model/layout";
import { arrowOf, type Link } from "../model/overlay";
import { type StepRow, stepsOf } from "../model/steps";
import type { Activity } from "../model/tiles";
import { type CaptureTracks, ownWindow } from "../model/tracks";
import { lengthNs, rangeOf } from "../model/viewport";
import type { Timeline } from "../timeline";
import { fetchTiles } from "./tile_loader";

const MINIMAP_CAPTURES = 8;
const MINIMAP_WIDTH = 600;
export const MAX_LINKS = 1500;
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

/** Runs `load` when the view has rested with another key than last time, and aborts the one before. */
function whenRested(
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

/** The bands are those of the capture at the top of the stage: ranks need not be in step. */
export function followSteps(timeline: Timeline): void {
  const topmost = () =>
    place(timeline.layout.value, timeline.scroll.value)[0]?.lane.capture ?? timeline.tree.value[0];
  whenRested(
    timeline,
    () => topmost()?.capture ?? "",
    async (signal) => {
      const capture = topmost();
      if (!capture) return;
      const path = `${capturePath(timeline.run, capture.capture)}/steps`;
      timeline.steps.set(stepsOf(capture, await getAll<StepRow>(path, {}, signal)));
    },
  );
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
