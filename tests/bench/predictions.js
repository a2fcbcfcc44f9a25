// For each fault that the demo can plant and that costs time: the saving that its finding predicts,
// against the difference between the demo with and without it.
//
//   node tests/bench/predictions.js [SEED]
import { binary, demoFolder, run } from "./harness.js";

const TRAINING = [
  "slow_compute",
  "slow_link",
  "retransmission",
  "data_loading",
  "garbage_collection",
  "synchronization",
  "compilation",
  "host_bound",
  "frequency_drop",
  "unaligned",
  "ai_cpu",
  "slow_kernel",
];
const JOBS = [
  [["--seed", process.argv[2] ?? 1], TRAINING],
  [["--inference"], ["slow_layer", "eager_decode"]],
];
const CODES = {
  unaligned: "unaligned_sizes",
  ai_cpu: "ai_cpu_fallback",
  eager_decode: "host_bound",
};
/** This fault is for comparisons: one run alone does not show it, so it has no finding. */
const SLOW_KERNEL = "kernels type=FlashAttentionScoreGrad factor=0.25";

const analyse = async (...words) =>
  JSON.parse((await run(binary, ["analyze", "--json", ...words], { maxBuffer: 2 ** 30 })).stdout);

async function predict(fault, folder) {
  const { findings, replay } = await analyse(folder);
  const [summary] = replay.summary;
  if (fault === "slow_kernel") {
    const { predicted_ns } = await analyse(folder, "--what-if", SLOW_KERNEL);
    return { ...summary, code: "a what-if", replayed_ns: summary.baseline_ns - predicted_ns };
  }
  const named = (wanted) => findings.find(({ code }) => code === wanted);
  return { ...summary, ...(named(CODES[fault] ?? fault) ?? named("slow_rank")) };
}

console.log(
  "| Fault | Finding | Predicted, ms | Real, ms | Error | Unknown time |\n|---|---|---|---|---|---|",
);
for (const [options, faults] of JOBS) {
  const healthy = await predict("none", await demoFolder(...options, "--fault", "none"));
  for (const fault of faults) {
    const own = await predict(fault, await demoFolder(...options, "--fault", fault));
    const real = own.baseline_ns - healthy.baseline_ns;
    const times = [own.replayed_ns, real].map((ns) => (ns / 1e6).toFixed(1));
    const shares = [own.replayed_ns / real - 1, own.unknown_ns / own.baseline_ns].map(
      (share) => `${(100 * share).toFixed(1)}%`,
    );
    console.log(`| ${[fault, own.code, ...times, ...shares].join(" | ")} |`);
  }
}
