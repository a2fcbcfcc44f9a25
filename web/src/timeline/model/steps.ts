// The training steps, as bands along the axis. Pure.

import { firstIndex } from "../../kit/lists";
import { type CaptureTracks, toAligned } from "./tracks";
import { earlier, later, type TimeRange } from "./viewport";

export interface StepRow {
  step: number | null;
  host_start_ns: string | null;
  host_end_ns: string | null;
  work_start_ns: string | null;
  work_end_ns: string | null;
}

export interface Step extends TimeRange {
  readonly step: number;
}

/**
 * In time order and without overlap. A step lasts until its last work ends, on the host or on any
 * device; the host runs ahead, so the next one is shown from there.
 */
export function stepsOf(capture: CaptureTracks, rows: readonly StepRow[]): Step[] {
  const byNumber = new Map<number, Step>();
  for (const row of rows) {
    const instants = [row.host_start_ns, row.host_end_ns, row.work_start_ns, row.work_end_ns];
    const times = instants.flatMap((instant) => (instant ? [toAligned(capture, instant)] : []));
    if (row.step === null || times.length === 0) continue;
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
