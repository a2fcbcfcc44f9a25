// The replies of /compare and /trend.
import type { Run } from "../../kit/types";
import { labelList } from "../runs/labels";

export type Verdict = "regressed" | "improved" | "unchanged" | "inconclusive";

interface Change {
  name: string;
  status: string;
  change_ratio: number | null;
}

export interface TimeDifference extends Change {
  baseline_ns: number | null;
  run_ns: number | null;
  change_ns: number | null;
  noise_ns: number | null;
  kind?: string;
  baseline_count?: number | null;
  run_count?: number | null;
}

export interface MemoryDifference extends Change {
  baseline_bytes: number | null;
  run_bytes: number | null;
  change_bytes: number | null;
}

export interface SettingDifference {
  name: string;
  baseline: string | null;
  run: string | null;
}

export interface ComparedRun {
  id: string;
  name: string;
  steps: number;
  ranks: number;
}

export interface Comparison {
  verdict: Verdict;
  reason: string;
  baseline: ComparedRun;
  run: ComparedRun;
  threshold_ratio: number;
  notes: { code: string; message: string }[];
  step_time: TimeDifference;
  parts: TimeDifference[];
  causes: TimeDifference[];
  memory: MemoryDifference[];
  settings: SettingDifference[];
}

export interface TrendPoint {
  id: string;
  name: string;
  created_ns: string;
  steps: number | null;
  ranks: number | null;
  step_time_ns: number | null;
  noise_ns: number | null;
  computing_ns: number | null;
  exposed_communication_ns: number | null;
  free_ns: number | null;
  peak_allocated_bytes: number | null;
}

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
