// Step time: its rows, and the arithmetic on them.
import type { RunStepTime } from "#api";
import { words } from "../../components/words";
import { groupBy, sum } from "../../kit/lists";

/** The most rows that a chart of steps reads at a time. */
export const ROW_BUDGET = 5000;

export type StepTimes = Pick<
  RunStepTime,
  `${"wall" | "duration" | "computing" | "exposed_communication" | "overlapped_communication" | "free" | "before_step"}_ns`
>;

/** Names the rows of one capture; the device is part of the name only if there are several. */
export function stepNamer<Row extends Pick<RunStepTime, "step" | "device">>(rows: readonly Row[]) {
  const severalDevices = rows.some((row) => row.device !== rows[0]?.device);
  return ({ step, device }: Row) => {
    const name = step === null ? words.wholeCapture : words.stepName(step);
    return severalDevices && device !== null ? `${name} · ${words.deviceName(device)}` : name;
  };
}

const TIMES = [
  "wall_ns",
  "duration_ns",
  "computing_ns",
  "exposed_communication_ns",
  "overlapped_communication_ns",
  "free_ns",
  "before_step_ns",
] as const;

/** A stub that took no time, as a profiler leaves when it stops, is no sample. */
export function meanTimes(rows: readonly StepTimes[]): StepTimes {
  const count = Math.max(1, rows.filter((row) => row.wall_ns > 0).length);
  const means = TIMES.map((key) => [key, sum(rows, (row) => row[key]) / count]);
  return Object.fromEntries(means);
}

/** A prefill and a decode have no mean, so only those of the kind that takes most time are kept. */
export function ofLongestKind(rows: readonly RunStepTime[]): readonly RunStepTime[] {
  if (!rows.some((row) => row.is_iteration)) return rows;
  const wallNs = (members: readonly RunStepTime[]) => sum(members, (row) => row.wall_ns);
  const kinds = [...groupBy(rows, (row) => row.kind).values()];
  return kinds.reduce((most, members) => (wallNs(members) > wallNs(most) ? members : most));
}

/** What the other parts leave of the wall. Negative where the work of two steps overlaps. */
export function restNs(step: StepTimes): number {
  return step.wall_ns - step.before_step_ns - step.duration_ns;
}
