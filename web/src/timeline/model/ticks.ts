// The ruler's ticks, and exact text for a time counted from the run's start. Pure.

import { later, shareOf, timeAt, type Viewport } from "./viewport";

export interface Tick {
  /** Of the way across the view. */
  readonly share: number;
  readonly label: string;
}

const SECOND = 1_000_000_000n;
const MINUTE = 60n * SECOND;
const HOUR = 60n * MINUTE;
const CLOCK_STEPS = [15n, 30n, 60n, 120n, 300n, 600n, 900n, 1800n].map((s) => s * SECOND);
const UNITS = [
  { name: "s", digits: 9 },
  { name: "ms", digits: 6 },
  { name: "µs", digits: 3 },
] as const;
const NANOSECONDS = { name: "ns", digits: 0 };
const THIN_SPACE = "\u2009";

const magnitude = (ns: bigint) => (ns < 0n ? -ns : ns);

/** The first round step of at least `leastNs`: 1, 2 or 5 times a power of ten, or clock steps. */
export function tickStep(leastNs: number): bigint {
  const clockStep = CLOCK_STEPS.find((step) => step >= leastNs);
  if (leastNs > 1e10 && clockStep) return clockStep;
  for (let power = clockStep ? 1n : HOUR; ; power *= 10n) {
    const step = [power, 2n * power, 5n * power].find((candidate) => candidate >= leastNs);
    if (step) return step;
  }
}

/** The decimals of `ns / 10^digits`, in threes, down to those that `step` can change. */
function decimals(ns: bigint, digits: number, step: bigint): string {
  const kept = digits - (/0*$/.exec(String(step))?.[0].length ?? 0);
  if (kept <= 0) return "";
  const text = String(ns).padStart(digits, "0").slice(-digits).slice(0, kept);
  return `.${text.replace(/(\d{3})(?=\d)/g, `$1${THIN_SPACE}`)}`;
}

/** Such as "12.345 678 ms" or "1:02:03.5", to the precision of `step`, in the unit of `scale`. */
export function formatOffset(ns: bigint, step = 1n, scale = magnitude(ns)): string {
  const sign = ns < 0n ? "−" : "";
  const size = magnitude(ns);
  if (scale >= MINUTE) {
    const two = (value: bigint) => String(value % 60n).padStart(2, "0");
    const clock = `${size / HOUR}:${two(size / MINUTE)}:${two(size / SECOND)}`;
    return sign + clock + decimals(size, 9, step);
  }
  const { name, digits } = UNITS.find((unit) => scale >= 10 ** unit.digits) ?? NANOSECONDS;
  return `${sign}${size / 10n ** BigInt(digits)}${decimals(size, digits, step)} ${name}`;
}

/** Ticks at round distances from `origin`, far enough apart for their labels. */
export function ticksOf(view: Viewport, origin: bigint, widthPx: number): Tick[] {
  const first = timeAt(view, 0) - origin;
  const last = timeAt(view, 1) - origin;
  const scale = later(magnitude(first), magnitude(last));
  const stepFor = (spacingPx: number) => tickStep((view.spanNs * spacingPx) / Math.max(1, widthPx));
  const labelPx = formatOffset(scale, stepFor(80), scale).length * 6.5;
  const step = stepFor(Math.max(80, labelPx + 16));
  const ticks: Tick[] = [];
  for (let at = (first / step) * step; at <= last; at += step) {
    ticks.push({ share: shareOf(view, origin + at), label: formatOffset(at, step, scale) });
  }
  return ticks;
}
