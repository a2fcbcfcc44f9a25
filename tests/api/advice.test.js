// The remedy fits the evidence, the device and what the job does already.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { demoFolder, runProgram } from "../support/program.js";
import { useServer } from "../support/server.js";
import { allReduce, dataParallelJob, gpuTrace } from "./gpu_job.js";

describe("advice", () => {
  const server = useServer();

  async function actionOf(files, code) {
    const findings = await server.list(`${(await server.upload(files)).url}/findings`);
    for (const { action } of findings) assert.doesNotMatch(action, /npu|HCCL|TASK_QUEUE/);
    return findings.find((finding) => finding.code === code).action;
  }

  test("a rank that is slow in embeddings alone has uneven shards, not a hot device", async () => {
    const job = (gemmTime) =>
      dataParallelJob(3, (rank) => [
        ["aten::embedding_bag", "EmbeddingBag_updateOutputKernel", rank === 2 ? 8000 : 4000],
        ["aten::mm", "gemm", rank === 2 ? gemmTime : 4000],
      ]);
    assert.match(await actionOf(job(4000), "slow_rank"), /^Its embedding tables are uneven shards/);
    assert.match(await actionOf(job(8000), "slow_rank"), /temperature/);
  });

  test("hundreds of tiny all-reduces are to be bucketed, and large ones overlapped", async () => {
    const job = (elements) => ({
      "trace.json": gpuTrace([
        [["aten::mm", "gemm", 9000], ...Array(300).fill(allReduce(30, 8, elements))],
      ]),
    });
    assert.match(await actionOf(job(256), "exposed_communication"), /Bucket them/);
    assert.doesNotMatch(await actionOf(job(2 ** 24), "exposed_communication"), /Bucket/);
  });

  test("the demo's pipeline is counted and drawn, and its report fits one screen", async () => {
    const folder = await demoFolder("--ranks", 4, "--steps", 2, "--micro-batches", 3);
    const { url } = await server.upload(folder);
    const [pipeline] = await server.list(`${url}/pipeline`);
    assert.deepEqual(
      [pipeline.stages, pipeline.micro_batches, pipeline.bubble_ratio],
      [2, 3, 0.25],
    );
    const passes = await server.list(`${url}/pipeline/schedule`, { activity: "forward,backward" });
    const order = (stage) =>
      passes
        .filter((pass) => pass.stage === stage && pass.micro_batch !== null)
        .map((pass) => pass.activity[0] + pass.micro_batch)
        .join(" ");
    assert.deepEqual([order(0), order(1)], ["f0 f1 b0 f2 b1 b2", "f0 b0 f1 b1 f2 b2"]);
    const { stdout } = await runProgram(["analyze", folder]);
    assert.ok(stdout.split("\n").length <= 45, stdout);
  });
});
