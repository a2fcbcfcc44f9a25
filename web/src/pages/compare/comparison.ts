// Which runs to compare.
import type { Run } from "../../kit/types";
import { labelList } from "../runs/labels";

export function isComparable(run: Run): boolean {
  return run.revision > 0 && run.capture_count > run.failed_capture_count;
}

/**
 * Of `others`, which are newest first, one that is earlier than `run`: a named baseline before any
 * other, then one with no failed capture, then by shared labels, then the latest.
 */
export function likelyBaseline(run: Run, others: readonly Run[]): Run | undefined {
  const labels = new Set(labelList(run.labels));
  const isNamed = (other: Run) => Number(other.baselines.length > 0);
  const isWhole = (other: Run) => Number(other.failed_capture_count === 0);
  const shared = (other: Run) => labelList(other.labels).filter((one) => labels.has(one)).length;
  return others
    .filter((other) => BigInt(other.created_ns) < BigInt(run.created_ns))
    .sort((a, b) => isNamed(b) - isNamed(a) || isWhole(b) - isWhole(a) || shared(b) - shared(a))[0];
}

/** The labels in use, those on most runs first. */
export function commonLabels(runs: readonly Run[]): [label: string, count: number][] {
  const counts = new Map<string, number>();
  for (const label of runs.flatMap((run) => labelList(run.labels)))
    counts.set(label, (counts.get(label) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}
