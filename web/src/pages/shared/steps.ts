// Step time: its rows, and the arithmetic on them.
import { words } from "../../components/words";
import { sum } from "../../kit/lists";

/** The most rows that a chart of steps reads at a time. */
export const ROW_BUDGET = 5000;

export interface StepTimes {
  /** The step's length, as every page shows it. */
  wall_ns: number;
  /** From its first work to its last. */
  duration_ns: number;
  computing_ns: number;
  exposed_communication_ns: number;
  overlapped_communication_ns: number;
  free_ns: number;
  /** In the wall, but no part of the duration. */
  before_step_ns: number;
}

export interface Step extends StepTimes {
  capture: string;
  rank: number | null;
  step: number | null;
  device: number | null;
  communication_ns: number;
  bubble_ns: number;
  preparing_ns: number | null;
  start_ns: string | null;
  end_ns: string | null;
  wall_start_ns: string | null;
  wall_end_ns: string | null;
}

/** Names the rows of one capture; the device is part of the name only if there are several. */
export function stepNamer<Row extends Pick<Step, "step" | "device">>(rows: readonly Row[]) {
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

/** What the other parts leave of the wall. Negative where the work of two steps overlaps. */
export function restNs(step: StepTimes): number {
  return step.wall_ns - step.before_step_ns - step.duration_ns;
}
