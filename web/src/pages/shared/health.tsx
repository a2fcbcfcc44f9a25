// The health report, and the empty state that quotes it.
import type { HealthIssue, RunHealth } from "#api";
import { Snippet } from "../../components/Controls";
import { Empty, Loaded } from "../../components/Status";
import { runPath } from "../../kit/api";
import { useFetch } from "../../kit/fetch";
import { language } from "../../kit/i18n";
import type { Warning } from "../../kit/types";
import { t } from "./healthText";

export type Severity = HealthIssue["severity"];

/** A warning of one capture, or an issue of the whole run. */
export type Issue = Warning & Partial<Pick<HealthIssue, "severity" | "captures">>;

export function useHealth(run: string) {
  return useFetch<RunHealth>(`${runPath(run)}/health`, { lang: language.value });
}

/** Stands where an analysis has no rows, and names the profiler setting that would supply them. */
export function Missing({ run, analysis }: { run: string; analysis: string }) {
  return (
    <Loaded from={useHealth(run)}>
      {({ analyses }) => {
        const lack = analyses.find((candidate) => candidate.analysis === analysis);
        return (
          <Empty title={lack ? t.noData(lack.title) : t.nothing}>
            <p>
              {lack?.message ?? t.nothingRecorded} {lack?.setting && t.profileWith}
            </p>
            {lack?.setting && <Snippet text={lack.setting.replace("; msprof", "\nmsprof")} />}
          </Empty>
        );
      }}
    </Loaded>
  );
}
