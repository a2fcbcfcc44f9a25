// The least that makes a run, for tests of the server rather than of the analyses.
import { execFileSync } from "node:child_process";

export function traceOf(sliceCount, name = "op") {
  const events = Array.from({ length: sliceCount }, (_, i) => ({
    ph: "X",
    name: `${name}${i % 7}`,
    pid: 1,
    tid: 1,
    ts: 1000 + i * 10,
    dur: 5,
  }));
  return Buffer.from(JSON.stringify(events));
}

/** Undoing it takes a window of 128 MiB, which cannot spill. */
export const greedyTrace = () => execFileSync("zstd", ["--long=27", "-c"], { input: traceOf(3) });

/** The files of one rank, as {path: content}. */
export const rankFiles = (rank, sliceCount = 3) => ({
  [`rank${rank}_ascend_pt/profiler_info_${rank}.json`]: JSON.stringify({ rank_id: rank }),
  [`rank${rank}_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json`]: traceOf(sliceCount),
});
