// Task graphs against the results that the vendor's optimiser gave for the same graphs.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { describe, test } from "node:test";
import { listFiles } from "../support/program.js";
import { hasReference, needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";

const RESULT_LOGS = ["sk_scope_split.log", "sk_fused_nodes.log", "sk_fusion_fail_reasons.log"];
const sets = hasReference
  ? readdirSync(referencePath("task-graph")).filter((name) => /^(sk|acl)-/.test(name))
  : [];

const read = (set, path) => readFileSync(referencePath("task-graph", set, path), "utf8");
const expectedOf = (set) => JSON.parse(read(set, "expected.json"));
const pick = (object, keys) => Object.fromEntries(keys.map((key) => [key, object[key]]));
const without = (object, ...keys) =>
  JSON.parse(JSON.stringify(object, (key, value) => (keys.includes(key) ? undefined : value)));

describe("task graphs", needsReference, () => {
  const server = useServer();

  async function analyse(set, leftOut = [], query = {}) {
    const files = listFiles(referencePath("task-graph", set))
      .filter((path) => !["expected.json", ...leftOut].includes(basename(path)))
      .map((path) => [path, read(set, path)]);
    const run = await server.upload(Object.fromEntries(files));
    const [artifact, ...others] = await server.list(`${run.url}/artifacts`);
    assert.deepEqual([others, run.captures], [[], []]);
    assert.equal(artifact.kind, set.startsWith("sk") ? "task_graph" : "acl_graph");
    return (await server.get(`${run.url}/artifacts/${artifact.id}`, query)).analysis;
  }

  function assertSame(analysis, expected, ...ignored) {
    const ours = pick(analysis, Object.keys(expected));
    assert.deepEqual(without(ours, ...ignored), without(expected, ...ignored));
  }

  for (const set of sets) {
    test(set, async () => {
      const analysis = await analyse(set);
      assertSame(analysis, expectedOf(set));
      assert.deepEqual(analysis.differences ?? [], []);
    });
  }

  for (const set of sets.filter((name) => name.startsWith("sk") && name !== "sk-rejected")) {
    test(`${set} without the logs of the result`, async () => {
      assertSame(await analyse(set, RESULT_LOGS), expectedOf(set), "recorded");
    });
  }

  for (const set of ["sk-nested-scopes", "sk-unnamed-scope", "sk-memory-values", "sk-mixed"]) {
    test(`${set} without the graph from before fusion`, async () => {
      const analysis = await analyse(set, ["sk_graph_origin.json"]);
      const keys = ["events", "kernel_edges", "node_flags", "original_scopes"];
      assertSame(analysis, pick(expectedOf(set), keys));
      assert.deepEqual(analysis.approximate_because, ["no_origin_graph"]);
    });
  }

  test("the scopes as recorded have the outcomes that are expected", async () => {
    const run = await server.upload(referencePath("task-graph/sk-mixed/sk_meta"));
    const [{ id }] = await server.list(`${run.url}/artifacts`);
    const outcome = (scope) => pick(scope, ["names", "status", "break_reason"]);
    const scopes = await server.list(`${run.url}/artifacts/${id}/task-graph/scopes`);
    assert.deepEqual(scopes.map(outcome), expectedOf("sk-mixed").scopes.map(outcome));
  });

  test("a what-if gives what the optimiser gave with that option", async () => {
    const analysis = await analyse("sk-memory-values", [], { value_breaker_bypass: 3 });
    assertSame(analysis, expectedOf("sk-memory-bypass"), "recorded", "updated");
  });
});
