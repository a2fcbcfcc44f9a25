// The critical path: the part of it that is in view, and stepping along it.

import type { PathLeg, PathSegment } from "#api";
import { getJson, runPath } from "../../kit/api";
import type { List } from "../../kit/types";
import { spotOf } from "../model/tracks";
import { rangeAt, rangeOf, type TimeRange } from "../model/viewport";
import { selectSlice } from "../selection";
import type { Timeline } from "../timeline";
import { whenRested } from "./surroundings";

/** Of more, the longest are drawn. */
const MAX_LEGS = 1500;
const SEGMENTS_TRIED = 50;
const NO_TRACK = -1;

const rangeOfRow = (row: PathLeg | PathSegment) => rangeAt(BigInt(row.start_ns), row.duration_ns);

export function followPath(timeline: Timeline): void {
  const keyOf = () =>
    timeline.state.value.showsPath ? Object.values(rangeOf(timeline.view.value)).join() : "";
  whenRested(timeline, keyOf, async (signal) => {
    if (!timeline.state.value.showsPath) return timeline.path.set([]);
    const { start, end } = rangeOf(timeline.view.value);
    const query = { start_ns: start, end_ns: end, sort: "-duration_ns", limit: MAX_LEGS };
    const { items } = await getJson<List<PathLeg>>(
      `${runPath(timeline.run)}/critical-path/legs`,
      query,
      signal,
    );
    const spots = items.map((leg) => ({
      ...rangeOfRow(leg),
      capture: leg.capture,
      track: leg.track ?? NO_TRACK,
      row: 0,
    }));
    timeline.path.set(spots.sort((a, b) => Number(a.start - b.start)));
  });
}

/** Of each timeline, the segment that was last stepped to. */
const reached = new WeakMap<Timeline, PathSegment>();

function startingPoint(timeline: Timeline, direction: -1 | 1): TimeRange {
  const { capture, slice } = timeline.inspection ?? {};
  const last = reached.get(timeline);
  if (!capture || !slice) {
    const time = rangeOf(timeline.view.value)[direction > 0 ? "start" : "end"];
    return { start: time, end: time };
  }
  return last?.slice === slice.id && last.capture === capture.capture
    ? rangeOfRow(last)
    : spotOf(capture, slice);
}

/** Selects the next or the previous slice on the path, on whichever rank that is. */
export async function stepAlongPath(timeline: Timeline, direction: -1 | 1): Promise<void> {
  if (!timeline.hasPath) return;
  timeline.update({ showsPath: true });
  const from = startingPoint(timeline, direction);
  const beyond = direction > 0 ? { start_ns: from.end } : { end_ns: from.start, sort: "-start_ns" };
  const query = { ...beyond, cause: "host,computing,copy,communication", limit: SEGMENTS_TRIED };
  const { items } = await getJson<List<PathSegment>>(
    `${runPath(timeline.run)}/critical-path`,
    query,
    timeline.signal,
  );
  const next = items.find(({ slice }) => slice !== null);
  if (!next) return;
  reached.set(timeline, next);
  await selectSlice(timeline, next.capture, next.slice ?? 0, "reveal");
}
