// The training steps, as bands along the axis. Pure.

import type { CaptureTracks, RunStepTime } from "#api";
import { firstIndex } from "../../kit/lists";
import { rangeOfCapture, toAligned } from "./tracks";
import { earlier, later, lengthNs, rangeOf, type TimeRange, viewportOf } from "./viewport";

export interface Step extends TimeRange {
  readonly step: number;
}

function timesOf(capture: CaptureTracks, row: RunStepTime): bigint[] {
  const instants = [row.host_start_ns, row.host_end_ns, row.work_start_ns, row.work_end_ns];
  return instants.flatMap((instant) => (instant ? [toAligned(capture, instant)] : []));
}

/** Of the work's length: what is shown on each side of it, where its launches lie. */
const WORK_MARGIN = 0.1;
/** Work that fills this share of its capture is seen well enough in the whole. */
const ENOUGH_SHARE = 0.5;

/**
 * The stretch that holds these steps, if it is a small part of the capture: a profiler's own span,
 * a first compilation or a device reset can last many times as long as the work.
 */
export function briefWork(
  capture: CaptureTracks,
  rows: readonly RunStepTime[],
): TimeRange | undefined {
  const times = rows.flatMap((row) => timesOf(capture, row));
  const whole = rangeOfCapture(capture);
  if (times.length === 0 || !whole) return undefined;
  const work = { start: times.reduce(earlier), end: times.reduce(later) };
  const isBrief = work.end > work.start && lengthNs(work) < ENOUGH_SHARE * lengthNs(whole);
  return isBrief ? rangeOf(viewportOf(work, WORK_MARGIN)) : undefined;
}

/**
 * In time order and without overlap: each step's wall. With several devices, a step lasts until it
 * has ended on all of them, and the next one is shown from there.
 */
export function stepsOf(capture: CaptureTracks, rows: readonly RunStepTime[]): Step[] {
  const byNumber = new Map<number, Step>();
  for (const row of rows) {
    if (row.step === null || !row.wall_start_ns || !row.wall_end_ns) continue;
    const times = [row.wall_start_ns, row.wall_end_ns].map((time) => toAligned(capture, time));
    const known = byNumber.get(row.step);
    if (known) times.push(known.start, known.end);
    const [start, end] = [times.reduce(earlier), times.reduce(later)];
    byNumber.set(row.step, { step: row.step, start, end });
  }
  const steps: Step[] = [];
  for (const step of [...byNumber.values()].sort((a, b) => Number(a.start - b.start))) {
    const start = later(step.start, steps.at(-1)?.end ?? step.start);
    if (start < step.end) steps.push({ ...step, start });
  }
  return steps;
}

export function stepsWithin(steps: readonly Step[], range: TimeRange): readonly Step[] {
  const past = (holds: (step: Step) => boolean) =>
    firstIndex(steps.length, (index) => holds(steps[index] as Step));
  return steps.slice(
    past((step) => step.end > range.start),
    past((step) => step.start > range.end),
  );
}
