// Changes and their noise, as text.

import { formatDuration, UNKNOWN } from "../../kit/format";
import { t } from "./text";

/** Unlike a share, a change can be tiny, negative or many times the whole. */
export function formatChange(ratio: number | null): string {
  if (ratio === null) return UNKNOWN;
  const percent = Number((ratio * 100).toFixed(Math.abs(ratio) < 1 ? 1 : 0));
  return `${percent > 0 ? "+" : ""}${percent}%`;
}

export const formatNoise = (ns: number | null) =>
  ns === null ? t.unknown : `±${formatDuration(ns)}`;
