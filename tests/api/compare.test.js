// GET /compare and GET /trend, on synthetic jobs whose differences are known.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { demoFolder } from "../support/program.js";
import { useServer } from "../support/server.js";
import { gpuJob, gpuTrace } from "./gpu_job.js";
import { rankFiles } from "./small_job.js";

const STEADY = [9890, 9900, 9910, 9900];
const named = (rows, name) => rows.find((row) => row.name === name);

describe("comparing runs", () => {
  const server = useServer();

  async function pair(...sources) {
    const [baseline, run] = await Promise.all(sources.map((source) => server.upload(source)));
    return { baseline: baseline.id, run: run.id };
  }

  test("a change counts only past both the threshold and the noise", async () => {
    const { id: baseline } = await server.upload(gpuJob(STEADY));
    const cases = [
      [[10390, 10400, 10410], "regressed", "step_time"],
      [[9390, 9400, 9410], "improved", "step_time"],
      [[10090, 10100, 10110], "unchanged", "within_threshold"],
      [[9400, 10400, 11400], "inconclusive", "within_noise"],
      [[8900, 9900, 10900], "inconclusive", "too_noisy"],
      [[11000], "inconclusive", "noise_unknown"],
      [[20000], "regressed", "large_change"],
      [[90000, 10390, 10400, 10410, 10400], "regressed", "step_time"],
      [[90000, 9890, 9900, 9910, 9900], "inconclusive", "uneven_steps"],
      [Array(15).fill([9900, 9900, 9900, 19900]).flat(), "regressed", "mean_step_time"],
    ];
    for (const [times, ...expected] of cases) {
      const { id: run } = await server.upload(gpuJob(times));
      const { verdict, reason, step_time } = await server.get("/compare", { baseline, run });
      assert.deepEqual([verdict, reason], expected, String(times));
      assert.equal(step_time.noise_ns === null, times.length === 1);
    }
  });

  test("figures are per step and device, whatever the steps and ranks", async () => {
    const work = (gemm, last) => [["aten::mm", "gemm", gemm], ["aten::add", "add", 500], last];
    const before = Array(3).fill(work(8000, ["aten::relu", "relu", 1400]));
    const after = (gemm) => [...Array(20).fill(work(gemm, ["aten::gelu", "gelu", 1500])), []];
    const query = await pair(
      { "a.pt.trace.json": gpuTrace(before, { info: { nccl_version: "2.18", backend: "nccl" } }) },
      {
        "a.pt.trace.json": gpuTrace(after(6000), {
          info: { nccl_version: "2.21", backend: "nccl" },
        }),
        "b.pt.trace.json": gpuTrace(after(7000), { rank: 1 }),
      },
    );
    const result = await server.get("/compare", query);
    assert.deepEqual([result.verdict, result.run.steps, result.run.ranks], ["improved", 20, 2]);
    assert.deepEqual([result.step_time.baseline_ns, result.step_time.run_ns], [10e6, 8.6e6]);
    assert.equal(named(result.parts, "computing").change_ns, -1.4e6);
    assert.deepEqual(
      result.notes.map(({ code }) => code),
      ["ranks_differ"],
    );
    assert.deepEqual(result.settings, [
      { name: "distributed_info.nccl_version", baseline: "2.18", run: "2.21" },
    ]);
    const rows = await server.list("/compare/differences", { ...query, kind: "kernel" });
    assert.deepEqual(
      rows.map((row) => [row.name, row.status, row.baseline_ns, row.run_ns, row.change_ns]),
      [
        ["gelu", "new", null, 1.5e6, 1.5e6],
        ["gemm", "faster", 8e6, 6.5e6, -1.5e6],
        ["relu", "gone", 1.4e6, null, -1.4e6],
        ["add", "unchanged", 0.5e6, 0.5e6, 0],
      ],
    );
    assert.deepEqual(result.kernels.largest, rows.slice(0, 3));
    assert.deepEqual(result.causes, rows.slice(1, 3));
    assert.equal(named(result.operators.largest, "aten::mm").change_ns, -1.5e6);
    const csv = await server.get("/compare/differences", {
      ...query,
      status: "new",
      format: "csv",
    });
    assert.match(csv, /aten::gelu,new/);
  });

  test("instances of a template are one kernel, unless they compute other things", async () => {
    const job = (...names) => ({
      "a.json": gpuTrace(Array(3).fill(names.map((name) => ["aten::op", name, 1000]))),
    });
    const query = await pair(
      job("a<float, 2ul>(float*)", "b<Old>", "c<4, Relu>", "c<4, Add>", "d<1>", "d<2>"),
      job("a<__half, 5ul>(__half*)", "b<New>", "c<4, Gelu>", "c<4, Add>", "d<3>", "d<4>", "d<5>"),
    );
    const rows = await server.list("/compare/differences", { ...query, kind: "kernel" });
    assert.deepEqual(rows.map((row) => [row.name, row.baseline_name, row.status]).sort(), [
      ["a<__half, 5ul>(__half*)", "a<float, 2ul>(float*)", "unchanged"],
      ["b<New>", "b<Old>", "unchanged"],
      ["c<4, Add>", null, "unchanged"],
      ["c<4, Gelu>", null, "new"],
      ["c<4, Relu>", null, "gone"],
      ["d<…>", null, "slower"],
    ]);
    assert.equal(named(rows, "d<…>").change_ns, 1e6);
  });

  test("a stall before each step is a regression", async () => {
    const query = await pair(gpuJob(STEADY), gpuJob(STEADY, { pause: 1100 }));
    const result = await server.get("/compare", query);
    assert.equal(result.verdict, "regressed");
    assert.equal(named(result.parts, "before_step").change_ns, 1e6);
    assert.deepEqual(result.causes, []);
  });

  test("a kernel or the memory peak decides only when it has a threshold", async () => {
    const job = (add, peakBytes) => {
      const work = [
        ["aten::mm", "gemm", 9400],
        ["aten::add", "add", add],
      ];
      return { "a.pt.trace.json": gpuTrace([work, work, work], { peakBytes }) };
    };
    const query = await pair(job(500, 1000), job(600, 1100));
    const outcome = async (thresholds, runs = query) => {
      const { verdict, reason } = await server.get("/compare", { ...runs, ...thresholds });
      return `${verdict} ${reason}`;
    };
    assert.equal(await outcome({}), "unchanged within_threshold");
    assert.equal(await outcome({ threshold_ratio: 0.005 }), "regressed step_time");
    assert.equal(await outcome({ kernel_threshold_ratio: 0.19 }), "regressed kernel");
    assert.equal(await outcome({ memory_threshold_ratio: 0.09 }), "regressed memory");
    const loose = { kernel_threshold_ratio: 0.21, memory_threshold_ratio: 0.11 };
    assert.equal(await outcome(loose), "unchanged within_threshold");
    const { id: run } = await server.upload(job(500));
    assert.equal(await outcome(loose, { ...query, run }), "inconclusive not_measured");
  });

  test("from a GPU to an NPU, PyTorch's operators are compared and kernels are not", async () => {
    const npu = await demoFolder("--ranks", 1, "--steps", 2, "--layers", 1, "--no-stacks");
    const steps = Array(2).fill([["aten::matmul", "gemm", 1000]]);
    const query = await pair({ "a.pt.trace.json": gpuTrace(steps) }, npu);
    const result = await server.get("/compare", query);
    assert.deepEqual([result.baseline.platform, result.run.platform], ["gpu", "npu"]);
    assert.equal(result.notes[0].code, "platforms_differ");
    const rows = await server.list("/compare/differences", query);
    assert.deepEqual(
      rows.filter(({ kind, name }) => kind === "kernel" || name.startsWith("aclnn")),
      [],
    );
    const [capture] = await server.list(`/runs/${query.run}/captures`);
    const totals = await server.list(
      `/runs/${query.run}/captures/${capture.id}/operators?by=operator`,
    );
    const matmul = named(result.operators.largest, "aten::matmul");
    assert.equal(matmul.baseline_ns, 1e6);
    assert.equal(matmul.run_ns, Math.round(named(totals, "aten::matmul").device_total_ns / 2));
  });

  test("a run with no steps is inconclusive, and a bad query is refused", async () => {
    const query = await pair(gpuJob(STEADY), rankFiles(0));
    const result = await server.get("/compare", query);
    assert.deepEqual([result.verdict, result.reason], ["inconclusive", "no_steps"]);
    await server.expect(400, "GET", "/compare", { query: { run: query.run } });
    await server.expect(400, "GET", "/compare", { query: { ...query, threshold_ratio: -1 } });
    const missing = await server.expect(404, "GET", "/compare", { query: { ...query, run: "x" } });
    assert.match(missing.detail, /^`run`/);
  });

  test("the trend passes over a run that lacks ranks, unless the job stays so", async () => {
    const ids = [];
    for (const ranks of [2, 1, 2, 1, 1]) {
      const files = Array.from({ length: ranks }, (_, rank) => [
        `${rank}.json`,
        Object.values(gpuJob(STEADY, { rank }))[0],
      ]);
      ids.push((await server.upload(Object.fromEntries(files), { label: "job=sizes" })).id);
    }
    const points = await server.list("/trend", { label: "job=sizes" });
    assert.deepEqual(
      points.map((point) => [ids.indexOf(point.baseline), point.outcome, point.flaw]),
      [
        [-1, null, null],
        [0, "broken", "missing_ranks"],
        [0, "pass", null],
        [2, "broken", "missing_ranks"],
        [3, "pass", null],
      ],
    );
  });

  test("the trend has the runs of one label, oldest first", async () => {
    await server.upload(gpuJob(STEADY, { peakBytes: 64 }), { name: "one", label: "job=a" });
    await server.upload(gpuJob(STEADY), { name: "other", label: "job=b" });
    await server.upload(gpuJob([11900]), { name: "two", label: "job=a" });
    const points = await server.list("/trend", { label: "job=a" });
    assert.deepEqual(
      points.map((p) => [p.name, p.step_time_ns, p.noise_ns === null, p.peak_allocated_bytes]),
      [
        ["one", 10e6, false, 64],
        ["two", 12e6, true, null],
      ],
    );
  });
});
