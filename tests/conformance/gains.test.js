// Gains and remedies on real captures, against what their raw records and sources show.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { describe, test } from "node:test";
import { needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";

const MS = 1e6;
const assertNear = (actual, wanted) =>
  assert.ok(Math.abs(actual - wanted) < 0.02 * wanted, `${actual}, not ${wanted}`);

describe("gains and remedies", needsReference, () => {
  const server = useServer();
  const read = async (name) => {
    const { url } = await server.upload(
      [referencePath(name, "input"), referencePath(name)].find(existsSync),
    );
    const { items, verdict, profiled_ns } = await server.get(`${url}/findings`);
    return {
      url,
      verdict,
      profiled_ns,
      find: (wanted) => items.find(({ code }) => code === wanted),
    };
  };

  test("the plan starts from the step, not from the host's head start", async () => {
    const plan = await server.get(`${(await read("efficiency/qwen-h100")).url}/plan`);
    assertNear(plan.baseline_ns, 49.4 * MS);
    assertNear(plan.steps_ns, 35.2 * MS);
    assertNear(plan.items[0].predicted_steps_ns, 35.2 * MS - plan.items[0].saving_ns);
  });

  test("halving kernels of a device-bound step takes half their time off it", async () => {
    const { url } = await read("structure/vllm-gpt-oss-decode");
    const post = (route, json) => server.expect(200, "POST", `${url}/${route}`, { json });
    const sql = "SELECT sum(duration_ns) FROM kernel WHERE name GLOB '_matmul_ogs*'";
    const [[total]] = (await post("sql", { sql })).rows;
    const changes = [{ target: "kernels", name: "_matmul_ogs*", factor: 0.5 }];
    assertNear((await post("what-if", { changes })).predicted_steps_ns, 10.7 * MS - total / 2);
  });

  test("a quicker host gains no more than the device was idle", async () => {
    const { find, profiled_ns } = await read("prof/910b-events-mix/capture.tar.gz");
    assert.ok(find("host_bound").replayed_ns < 0.5 * profiled_ns); // It computes for 56%.
  });

  test("idle time off the critical path promises what its publishers found", async () => {
    const { find } = await read("replay/straggler-se");
    assert.ok(find("unexplained_idle").impact_ns > 2000 * MS);
    assert.ok(find("unexplained_idle").replayed_ns < 100 * MS);
  });

  test("75 ms for 16 MB, beside 2.4 ms for 151 MB, is no transfer of gradients", async () => {
    const { find } = await read("captures/torch_npu_db_level0");
    assert.ok(!(find("unoverlapped_data_parallel")?.impact_ns > 10 * MS));
    assert.match(find("exposed_communication").action, /Start with hcom_allReduce__576_0_1/);
  });

  test("one long call of preprocessing gets no advice about launches", async () => {
    const { action } = (await read("efficiency/timesformer-h100")).find("host_bound");
    assert.match(action, /^Take that work off the step's path/);
    assert.doesNotMatch(action, /reduce-overhead/);
  });

  test("a rank that is slow in fbgemm's embeddings has uneven shards", async () => {
    assert.match(
      (await read("captures/kineto_nccl_2rank")).find("slow_rank").action,
      /uneven shards/,
    );
  });

  test("a likely cause leads before a small sure one", async () => {
    assert.match(
      (await read("structure/ascend-qwen3-train")).verdict,
      /^The job is probably host-bound/,
    );
  });
});
