// On real captures, the figures of a comparison are those of the routes that equal the vendor's.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";

const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);

describe("comparing real captures", needsReference, () => {
  const server = useServer();

  test("a GPU run against an NPU run of one step", async () => {
    const gpu = await server.upload(referencePath("captures/kineto_nccl_2rank"));
    const npu = await server.upload(referencePath("captures/torch_npu_db_level1"));
    const result = await server.get("/compare", { baseline: gpu.id, run: npu.id });
    assert.deepEqual([result.verdict, result.reason], ["inconclusive", "noise_unknown"]);
    assert.equal(result.notes[0].code, "platforms_differ");
    const computing = result.parts.find(({ name }) => name === "computing");
    for (const [run, figure] of [
      [gpu, computing.baseline_ns],
      [npu, computing.run_ns],
    ]) {
      const steps = (await server.list(`${run.url}/steps`)).filter((step) => step.duration_ns > 0);
      assert.equal(figure, Math.round(sum(steps, "computing_ns") / steps.length));
    }

    const query = { baseline: npu.id, run: npu.id, kind: "kernel" };
    const kernels = await server.list("/compare/differences", query);
    const expected = sum(npu.captures, "kernel_total_ns") / npu.captures.length;
    assert.ok(Math.abs(sum(kernels, "run_ns") - expected) <= kernels.length);
  });

  test("aclnn kernels at Level0, which records no types, match those at Level1", async () => {
    const [baseline, run] = await Promise.all(
      ["db_level0", "text_level1"].map((set) =>
        server.upload(referencePath(`captures/torch_npu_${set}`)),
      ),
    );
    const { kernels, settings } = await server.get("/compare", {
      baseline: baseline.id,
      run: run.id,
    });
    const query = { baseline: baseline.id, run: run.id, kind: "kernel" };
    const rows = await server.list("/compare/differences", query);
    const matmul = rows.find(({ name }) => name === "MatMulV2");
    assert.deepEqual([matmul.baseline_count, matmul.run_count], [8, 8]);
    assert.ok(!rows.some(({ name }) => name.startsWith("aclnn")));
    assert.ok(kernels.unchanged > 10);
    assert.deepEqual(
      settings.find(({ name }) => name === "profiler_level"),
      { name: "profiler_level", baseline: "Level0", run: "Level1" },
    );
  });
});
