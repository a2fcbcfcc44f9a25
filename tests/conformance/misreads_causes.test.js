// Communication under other names, records that are missing or wrong, and the causes of idle time.
// The figures of the real cases are sums over their raw events; the others follow from their making.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { needsReference } from "../support/reference.js";
import { inMs, useCases } from "./misreads.js";

const L1 = "../captures/torch_npu_text_level1";
const SPLIT = "SELECT sum(computing_ns), sum(exposed_communication_ns) FROM step";

describe("communication under other names", needsReference, () => {
  const { open } = useCases();

  for (const name of ["gpu-custom-allreduce", "gpu-moe-dispatch", "rccl-names"]) {
    test(name, async () => {
      assert.deepEqual(await (await open(name)).rows(SPLIT), [[800_000, 3_200_000]]);
    });
  }

  test("tl-b200-eager", async () => {
    const [split] = await (await open("tl-b200-eager")).rows(SPLIT);
    assert.deepEqual(
      split.map((ns) => inMs(ns, 2)),
      [8.65, 2.14],
    );
  });

  test("collective-name-arg", async () => {
    const { rows, finding } = await open("collective-name-arg");
    assert.deepEqual(await rows("SELECT state, count(*) FROM collective GROUP BY 1"), [
      ["matched", 4],
    ]);
    assert.equal(finding("slow_rank").subject.rank, 2);
    assert.doesNotMatch(finding("host_bound").detail, /ProfilerStep/);
  });

  test("npu-moe-dispatch", async () => {
    const { rows, finding, health } = await open("npu-moe-dispatch");
    assert.deepEqual(await rows(SPLIT), [[6_000_000, 0]]);
    assert.equal(finding("communication_in_kernels").impact_ns, 4_800_000);
    assert.match(
      finding("communication_in_kernels").detail,
      /MoeDistributeDispatch.*MoeDistributeCombine/s,
    );
    assert.doesNotMatch(JSON.stringify(health), /on one device/);
  });

  test("aicpu-communication", async () => {
    const { rows, codes } = await open("aicpu-communication");
    assert.deepEqual(await rows(SPLIT), [[2_000_000, 10_000_000]]);
    assert.deepEqual(codes, ["exposed_communication"]);
  });

  test("DeepSeek-V3 on 64 ranks communicates", async () => {
    const { rows, health } = await open("../structure/deepseek-dualpipe");
    const [[count]] = await rows(
      "SELECT count(*) FROM communication WHERE name LIKE '%dpsk::ep::%'",
    );
    assert.ok(count > 0);
    assert.doesNotMatch(JSON.stringify(health), /on one device/);
  });
});

describe("records that are missing or wrong", needsReference, () => {
  const { open } = useCases();

  test("lost-kernels", async () => {
    const { rows, codes, health, verdict } = await open("lost-kernels");
    assert.equal(health.issues.find(({ code }) => code === "lost_records").count, 40);
    assert.deepEqual(codes, []);
    assert.match(verdict, /left no record/);
    assert.deepEqual(await rows("SELECT step FROM step WHERE duration_ns = 0"), []);
  });

  test("dur-overflow", async () => {
    const { run, warnings } = await open("dur-overflow");
    assert.deepEqual([run.captures[0].kernel_total_ns, warnings], [2_800_000, ["overlong_slice"]]);
    assert.deepEqual((await open("dur-overflow", "control")).warnings, []);
  });

  test("unrecorded-work", async () => {
    const { run, codes, warnings } = await open("unrecorded-work");
    assert.deepEqual(
      [inMs(run.captures[0].kernel_total_ns, 1), warnings, codes],
      [9.8, ["unrecorded_work"], ["uncertain_replay"]],
    );
  });

  test("work-outside-steps", async () => {
    const { run } = await open("work-outside-steps");
    const [warning] = run.captures[0].warnings;
    assert.deepEqual([warning.code, warning.count], ["work_outside_steps", 6]);
    assert.match(warning.message, /^6 ms /);
  });

  test("whole captures have neither", async () => {
    for (const set of ["torch_npu_text_level1", "torch_npu_db_level0", "kineto_amd"]) {
      const { warnings } = await open(`../captures/${set}`);
      assert.deepEqual(
        warnings.filter((code) => /lost_records|unrecorded_work/.test(code)),
        [],
        set,
      );
    }
  });
});

describe("the causes of idle time", needsReference, () => {
  const { open } = useCases();

  test("graph-capture", async () => {
    const { codes, warnings, verdict } = await open("graph-capture");
    assert.deepEqual(codes, ["graph_capture"]);
    assert.ok(!warnings.includes("lost_records"));
    assert.doesNotMatch(verdict, /could save/);
  });

  test("tl-vllm-capture", async () => {
    const { codes, warnings, finding } = await open("tl-vllm-capture");
    assert.deepEqual(codes, ["graph_capture"]);
    assert.ok(!warnings.includes("lost_records"));
    assert.ok(finding("graph_capture").impact_ns >= 55_000_000);
  });

  test("graph-mode-advice", async () => {
    const { findings, finding } = await open("graph-mode-advice");
    assert.doesNotMatch(findings.map(({ action }) => action).join(), /graph mode/);
    assert.equal(finding("host_bound").subject.name, "aten::index");
  });

  test("profiler-buffer-stall", async () => {
    const [{ code, impact_ns, subject }] = (await open("profiler-buffer-stall")).findings;
    assert.deepEqual(
      [code, impact_ns, subject.name],
      ["profiler_overhead", 5_000_000, "Activity Buffer Request"],
    );
  });

  test("aclgraph-gaps", async () => {
    const [{ code, impact_ns, subject }, ...others] = (await open("aclgraph-gaps")).findings;
    assert.deepEqual(
      [code, inMs(impact_ns, 0), subject.name, others.map((other) => other.code)],
      ["host_bound", 12, "npu::npu_fused_infer_attention_score", ["uncertain_replay"]],
    );
  });

  test("overcharged-culprit", async () => {
    const { rows } = await open("overcharged-culprit");
    const culprits = await rows("SELECT name, total_ns FROM idle_culprit WHERE total_ns > 1e6");
    assert.equal(culprits[0][0], "aten::to");
    assert.deepEqual(
      culprits.map(([, ns]) => inMs(ns, 0)),
      [7, 5, 4, 4],
    );
  });

  test("no culprit of a real capture is charged more than it lasted", async () => {
    const { rows, finding } = await open(L1);
    assert.match(
      finding("host_bound").detail,
      /7\.8\d* ms, goes back to aten::to at .*main\.py\(350\)/,
    );
    const overcharged = `SELECT count(*), count(*) FILTER (WHERE charged > s.duration_ns)
      FROM (SELECT capture, slice, sum(duration_ns) AS charged FROM idle_part WHERE cause = 'host' GROUP BY 1, 2) AS p
      JOIN slice AS s ON s.capture = p.capture AND s.id = p.slice`;
    const [[all, wrong]] = await rows(overcharged);
    assert.ok(all > 100);
    assert.equal(wrong, 0);
  });

  test("the skew of a device's clock is taken out", async () => {
    const { warnings, rows } = await open("../efficiency/ascend-qwen-eager");
    // 4,290 of its 4,392 tasks start before their calls, by up to 41 µs.
    const [[skew]] = await rows("SELECT behind_ns FROM device_skew");
    assert.ok(skew > 30_000 && skew <= 41_000 && warnings.includes("clock_skew"));
    const [[free, host]] = await rows("SELECT sum(free_ns), sum(host_ns) FROM idle_step");
    assert.equal(inMs(free, 0), 30);
    assert.ok(host > 0.9 * free);
  });
});
