// The health report, and the empty state that quotes it.
import { Snippet } from "../../components/Controls";
import { Empty, Loaded } from "../../components/Status";
import { runPath } from "../../kit/api";
import { useFetch } from "../../kit/fetch";
import type { Warning } from "../../kit/types";
import { t } from "./healthText";

export type Severity = "info" | "warning" | "error";

export interface Issue extends Warning {
  severity?: Severity;
  /** How many captures have it. */
  captures?: number;
}

export interface Analysis {
  analysis: string;
  available: boolean;
  captures_lacking: number;
  reason: string | null;
  message: string | null;
  setting: string | null;
}

export interface CaptureHealth {
  path: string;
  rank: number | null;
  source: string | null;
  profiler_level: string | null;
  error_code: string | null;
  warnings: number;
  links: number;
  unpaired_flows: number;
  negative_latencies: number;
}

export interface UnusedFile {
  path: string;
  use: string;
}

export interface Health {
  status: keyof typeof t.statuses;
  ranks: { found: number; expected: number | null };
  issues: Issue[];
  analyses: Analysis[];
  captures: CaptureHealth[];
  unused_files: UnusedFile[];
}

export function useHealth(run: string) {
  return useFetch<Health>(`${runPath(run)}/health`);
}

export function reasonOf({ reason, message }: Analysis): string | null {
  return t.reasons[reason ?? ""] ?? message;
}

/** Stands where an analysis has no rows, and names the profiler setting that would supply them. */
export function Missing({ run, analysis }: { run: string; analysis: keyof typeof t.analyses }) {
  return (
    <Loaded from={useHealth(run)}>
      {({ analyses }) => {
        const lack = analyses.find((candidate) => candidate.analysis === analysis);
        return (
          <Empty title={t.noData(t.analyses[analysis])}>
            <p>
              {(lack && reasonOf(lack)) ?? t.nothingRecorded} {lack?.setting && t.profileWith}
            </p>
            {lack?.setting && <Snippet text={lack.setting.replace("; msprof", "\nmsprof")} />}
          </Empty>
        );
      }}
    </Loaded>
  );
}
