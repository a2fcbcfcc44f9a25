// The synthetic job, and the property that matters most: every planted cause is found, and nothing
// is found in a healthy job. NPUSCOPE_SEEDS raises the number of seeds.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { demoFolder, listFiles, runProgram, tempFolder } from "../support/program.js";
import { useServer } from "../support/server.js";

const ROUNDS = Number(process.env.NPUSCOPE_SEEDS ?? 2);
const SMALL = ["--layers", 1, "--micro-batches", 2, "--no-stacks"];
const ACROSS_RANKS = [
  ...["slow_rank", "slow_link", "slow_transfer", "retransmission", "clock_offset"],
  ...["hung_job", "collective_mismatch", "missing_collective"],
];

const read = (folder, path) => readFileSync(join(folder, path), "utf8");
const hostStall = (cause) => (fault) => ["slow_rank", { rank: fault.rank, idle_cause: cause }];

/** The finding that each fault must lead to: its code, and part of its subject. */
const EXPECTED = {
  slow_compute: ({ rank }) => ["slow_rank", { rank, cause: "computing" }],
  frequency_drop: ({ rank }) => ["slow_rank", { rank, frequency_drop: true }],
  data_loading: hostStall("data_loading"),
  garbage_collection: hostStall("garbage_collection"),
  synchronization: hostStall("synchronization"),
  compilation: hostStall("compilation"),
  host_bound: hostStall("host"),
  memory_growth: ({ rank }) => ["memory_growth", { ranks: [rank] }],
  slow_link: ({ src, dst }) => ["slow_link", { src, dst }],
  clock_offset: ({ ranks }) => ["clock_offset", { ranks }],
  retransmission: ({ rank }) => ["retransmission", { rank }],
  unaligned: () => ["unaligned_sizes", {}],
  ai_cpu: () => ["ai_cpu_fallback", {}],
  mismatch: ({ rank }) => ["collective_mismatch", { ranks: [rank] }],
  hang: ({ rank }) => ["hung_job", { ranks: [rank] }],
};

/** Faults that are planted together, and jobs of one host or two that have a place for them. */
const TRIALS = [
  { faults: "none", ranks: [2, 4, 12, 6, 16, 3] },
  { faults: "none", ranks: [8, 10, 5, 24] },
  { faults: "slow_compute,slow_link,clock_offset,unaligned", ranks: [12, 16, 10] },
  { faults: "retransmission,slow_compute", ranks: [10, 12, 9] },
  { faults: "frequency_drop,memory_growth,mismatch", ranks: [4, 6, 8], steps: 3 },
  { faults: "data_loading,ai_cpu", ranks: [4, 2, 8] },
  { faults: "garbage_collection", ranks: [2, 4, 8] },
  { faults: "synchronization", ranks: [4, 3, 8] },
  { faults: "compilation", ranks: [2, 6, 8] },
  { faults: "host_bound", ranks: [4, 2, 8] },
  { faults: "hang", ranks: [4, 8, 2] },
];

function assertFound(findings, faults) {
  const summary = JSON.stringify(findings.map(({ code, subject }) => [code, subject]));
  const explained = faults.map((fault) => {
    const [code, subject] = EXPECTED[fault.kind](fault);
    const isSame = ([key, value], found) => JSON.stringify(found[key]) === JSON.stringify(value);
    const finding = findings.find(
      (found) =>
        found.code === code && Object.entries(subject).every((part) => isSame(part, found.subject)),
    );
    assert.ok(finding, `${JSON.stringify(fault)} is not among ${summary}`);
    assert.ok(Math.abs((finding.subject.offset_ns ?? 0) - (fault.offset_ns ?? 0)) < 20000, summary);
    return finding;
  });
  const invented = findings.filter(
    (finding) => ACROSS_RANKS.includes(finding.code) && !explained.includes(finding),
  );
  assert.deepEqual(invented, []);
}

describe("the demo", () => {
  const server = useServer();

  async function checkJob(...args) {
    const folder = await demoFolder(...args);
    const run = await server.upload(folder);
    const findings = await server.list(`${run.url}/findings`);
    assertFound(findings, JSON.parse(read(folder, "planted.json")).faults);
    rmSync(folder, { recursive: true });
    return { run, findings };
  }

  for (const [trial, { faults, ranks, steps = 2 }] of TRIALS.entries()) {
    for (let round = 0; round < ROUNDS; round++) {
      const size = ranks[round % ranks.length];
      const args = ["--fault", faults, "--ranks", size, "--seed", 100 * round + trial];
      test(args.join(" "), async () => {
        const { run } = await checkJob(...args, "--steps", steps, ...SMALL);
        await server.expect(204, "DELETE", run.url);
      });
    }
  }

  test("it is read with no warning, and its findings are whole in both languages", async () => {
    const { run, findings } = await checkJob("--ranks", 8, "--steps", 2, "--layers", 1);
    assert.deepEqual(
      run.captures.flatMap((capture) => capture.warnings),
      [],
    );
    const chinese = await server.list(`${run.url}/findings`, { lang: "zh" });
    for (const { title, detail, action } of [...findings, ...chinese]) {
      assert.doesNotMatch(title + detail + action, /[{}]/);
    }
    const links = await server.list(`${run.captures[0].url}/links`);
    assert.deepEqual([...new Set(links.map(({ origin }) => origin))], ["both"]);
  });

  test("a seed gives the same bytes, and another noise seed the same job", async () => {
    const options = ["--ranks", 2, "--steps", 1, "--seed", 7];
    const [first, second, noisy] = await Promise.all(
      [[], [], ["--noise-seed", 8]].map((more) => demoFolder(...options, ...more)),
    );
    for (const path of listFiles(first)) {
      assert.equal(read(first, path), read(second, path), path);
    }
    const path = "synthetic_rank1_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json";
    const names = (folder) =>
      JSON.parse(read(folder, path))
        .filter(({ ph, name }) => ph === "X" && name !== "EVENT_WAIT")
        .map(({ name }) => name);
    const faults = (folder) => JSON.parse(read(folder, "planted.json")).faults;
    assert.notEqual(read(first, path), read(noisy, path));
    assert.deepEqual([names(noisy), faults(noisy)], [names(first), faults(first)]);
  });

  test("slow_kernel makes steps at least 5% slower, through one kernel", async () => {
    const measure = async (fault) => {
      const options = ["--ranks", 4, "--write-ranks", 1, "--steps", 1, "--fault", fault];
      const { captures } = await server.upload(await demoFolder(...options));
      const [step] = await server.list(`${captures[0].url}/steps`);
      return { step, kernels: await server.list(`${captures[0].url}/operators`, { by: "type" }) };
    };
    const [healthy, slow] = [await measure("none"), await measure("slow_kernel")];
    assert.ok(slow.step.duration_ns > 1.05 * healthy.step.duration_ns);
    const changed = slow.kernels.filter(({ op_type, total_ns }) =>
      healthy.kernels.some((other) => other.op_type === op_type && other.total_ns !== total_ns),
    );
    assert.deepEqual(
      changed.map(({ op_type }) => op_type),
      ["FlashAttentionScoreGrad"],
    );
  });

  test("it refuses what it cannot do, and writes nothing", async () => {
    const folder = tempFolder({ "kept.txt": "mine" });
    for (const [args, message] of [
      [[folder], /not empty/],
      [[join(folder, "new"), "--fault", "gremlins"], /slow_compute.*none/],
      [[join(folder, "new"), "--ranks", 4, "--fault", "clock_offset"], /more than 8 ranks/],
      [[join(folder, "new"), "--ranks", 0], /ranks/],
    ]) {
      const { status, stderr } = await runProgram(["demo", ...args]);
      assert.equal(status, 2, stderr);
      assert.match(stderr, message);
    }
    assert.deepEqual(listFiles(folder), ["kept.txt"]);
  });
});
