// Task graphs on generated input: what-ifs, damage, the join to a profile, and the findings.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { seededRandom } from "../support/random.js";
import { useServer } from "../support/server.js";
import {
  aclDump,
  FIRST_STREAM_ID,
  graphJson,
  layeredTasks,
  logOf,
  nodeText,
  profileOf,
  superKernelDump,
} from "../support/task_graphs.js";

const pick = (rows, ...keys) => rows.map((row) => keys.map((key) => row[key]));

function randomTasks({ between, fraction }) {
  const [tasks, resets] = [[], []];
  const kernel = (stream) => {
    const [isSupported, isBarrier] = [fraction() > 0.1, fraction() < 0.1];
    return [stream, `K${tasks.length}`, { blocks: between(1, 48), isSupported, isBarrier }];
  };
  for (let event = 1; event < 25; event++) {
    const [from, to] = [between(0, 2), between(0, 2)];
    tasks.push(kernel(from), [from, "notify", event], kernel(to), [to, "wait", event]);
    resets.push([0, "reset", event]);
  }
  return [[0, "A"], [1, "B"], [2, "C"], ...tasks, ...resets];
}

describe("task graphs", () => {
  const server = useServer();
  async function open(files) {
    const run = await server.upload(files);
    const artifacts = await server.list(`${run.url}/artifacts`);
    const urlOf = ({ id }) => `${run.url}/artifacts/${id}`;
    const url = urlOf(artifacts[0]);
    const analysis = async (query, artifact = artifacts[0]) =>
      (await server.get(urlOf(artifact), query)).analysis;
    return { run, artifacts, url, analysis, findings: await server.list(`${run.url}/findings`) };
  }

  test("a wait is cut out when what it waits for does not fit, and not with more cores", async () => {
    const { analysis, url } = await open(
      superKernelDump([
        [1, "Outside", { blocks: 30, isSupported: false }],
        [1, "notify", 1],
        [0, "Inside", { blocks: 30 }],
        [0, "wait", 1],
        [0, "After"],
        [0, "reset", 1],
      ]),
    );
    const own = await analysis();
    assert.deepEqual(own.deadlock_cuts, [
      { node: 3, cut_wait: 3, detail: "KERNEL_INSUFFICIENT_CORES" },
    ]);
    assert.deepEqual(pick(own.scopes, "nodes").flat(), [[2], [4]]);
    assert.deepEqual([own.approximate, own.is_what_if], [false, false]);
    const larger = await analysis({ vector_cores: 60 });
    assert.deepEqual([pick(larger.scopes, "nodes").flat(), larger.is_what_if], [[[2, 3, 4]], true]);
    assert.equal((await analysis({ vector_cores: 29 })).error, "KERNEL_EXCEEDS_DEVICE");
    assert.deepEqual((await analysis({ soc: "Ascend910B4" })).device_cores, {
      cube: 20,
      vector: 40,
    });
    await server.expect(400, "GET", url, { query: { soc: "Unheard" } });
    await server.expect(400, "GET", url, { query: { value_breaker_bypass: 4 } });
  });

  test("in any graph, scopes keep each stream's order and fuse no kernel twice", async () => {
    const graphs = Array.from({ length: 12 }, (_, seed) => randomTasks(seededRandom(seed)));
    const { artifacts, analysis } = await open(
      Object.assign({}, ...graphs.map((tasks, seed) => superKernelDump(tasks, `g${seed}`))),
    );
    assert.equal(artifacts.length, graphs.length);
    for (const artifact of artifacts) {
      const tasks = graphs[artifact.path.slice(1)];
      const { scopes, stats, unfused_kernels } = await analysis({}, artifact);
      const members = scopes.flatMap(({ nodes }) => nodes);
      for (const stream of [0, 1, 2]) {
        const own = members.filter((id) => tasks[id][0] === stream);
        assert.ok(own.every((id, index) => index === 0 || own[index - 1] < id));
      }
      assert.ok(members.every((id) => tasks[id][2]?.isSupported !== false));
      assert.ok(stats.fused_kernels > 0, artifact.path);
      assert.equal(stats.fused_kernels + unfused_kernels.length, 3 + 2 * 24);
    }
  });

  test("a damaged dump fails alone, naming its file and the cause", async () => {
    const tasks = layeredTasks(1);
    const damaged = (folder, file, change) => {
      const files = superKernelDump(tasks, folder);
      return { ...files, [`${folder}/${file}`]: change(files[`${folder}/${file}`]) };
    };
    const origin = "sk_graph_origin.json";
    const details = "sk_node_detail.log";
    const cases = {
      a: [origin, (text) => text.slice(0, 900), /cut short/],
      b: [origin, (text) => text.replace('"nodeId": 1,', '"nodeId": 0,'), /Two nodes/],
      c: [origin, (text) => text.replace('InStream": 1,', 'InStream": 9,'), /position 1/],
      d: [origin, (text) => text.replace('"totalNodes": 12', '"totalNodes": 13'), /announces 13/],
      e: [origin, (text) => text.replace('"nodeType"', "nodeType"), /not valid JSON/],
      f: [details, (text) => text.slice(0, -9), /middle of a line/],
      g: [details, (text) => text.slice(0, text.indexOf("\n") + 1), /1 of the graph's 12/],
      h: [details, (text) => text.replace("nodeId:3", "nodeId:33"), /node 33/],
    };
    const { artifacts } = await open(
      Object.assign(
        {
          ...superKernelDump(tasks, "whole"),
          "cut.json": aclDump({ 1: ["A", "B"] }).slice(0, -20),
        },
        ...Object.entries(cases).map(([folder, [file, change]]) => damaged(folder, file, change)),
      ),
    );
    const errors = Object.fromEntries(artifacts.map(({ path, error }) => [path, error?.detail]));
    for (const [folder, [file, , cause]] of Object.entries(cases)) {
      assert.ok(errors[folder].includes(`${folder}/${file}`), errors[folder]);
      assert.match(errors[folder], cause);
    }
    assert.match(errors["cut.json"], /cut\.json.*cut short/);
    assert.equal(errors.whole, undefined);
  });

  test("a name in a local encoding is repaired and counted, in either kind of dump", async () => {
    const name = "Add\xbc";
    const { artifacts } = await open({
      "acl.json": Buffer.from(aclDump({ 1: [name, "B"] }), "latin1"),
      "graph.json": Buffer.from(graphJson([[0, name]]), "latin1"),
    });
    assert.deepEqual(
      artifacts.map(({ error, warnings }) => [error, pick(warnings, "code", "count")]),
      Array(2).fill([null, [["bad_text", 1]]]),
    );
  });

  test("logs that disagree are shown as recorded, and reported", async () => {
    const banner = (edge) => `==== Scope split results ${edge}: pass=ScopeSplitPipelineFinal ====`;
    const long = `${"x".repeat(4100)}[CONT:1] y`;
    const { analysis, url, findings } = await open({
      ...superKernelDump([
        [0, "A"],
        [0, "B"],
      ]),
      "model_7_1/sk_scope_split.log": logOf([
        ...[banner("begin"), "Scope 0 (scopeId=5): 1 nodes", `[0] ${nodeText({ id: 0 })}`],
        banner("end"),
      ]),
      "model_7_1/sk_fusion_fail_reasons.log": logOf([
        `Node ${nodeText({ id: 1 })}: reason: NEW_${long}, reasonDetail: none`,
        ...["scopes after fusion:", "scopeId=5, scopeBitFlag=0", "scopeStatus=SUCCESS"],
      ]),
    });
    const { differences, stats, differing_recorded_scopes: recorded } = await analysis();
    assert.deepEqual(pick(differences, "kind", "node"), [
      ["members", 0],
      ["reason", 1],
    ]);
    assert.deepEqual([stats.fused_kernels, recorded[0].nodes], [2, [0]]);
    assert.deepEqual(
      pick(await server.list(`${url}/task-graph/unfused-kernels`), "node", "logged_reason"),
      [[1, `NEW_${"x".repeat(4100)}y`]],
    );
    assert.ok(findings.some(({ code }) => code === "fusion_differs"));
  });

  test("unfused kernels are ranked by the time that a profile measured", async () => {
    const bad = { isSupported: false };
    const replay = [
      ["Short", 900, 2],
      ["sk_3_none_start_A_end_B", 901, 50],
      ["Long", 902, 30],
    ];
    const { analysis, url, findings } = await open({
      ...superKernelDump([
        [0, "Short", bad],
        [0, "A"],
        [0, "B"],
        [0, "Long", bad],
        [0, "Absent", bad],
      ]),
      "model_7_1/sk_graph_updated.json": graphJson([
        [0, "Short"],
        [0, "sk_entry_aiv", { superKernel: 3 }],
        [0, "Long", { id: 3 }],
        [0, "Absent", { id: 4 }],
      ]),
      "trace.json": profileOf([...replay, ...replay]),
    });
    assert.equal((await analysis()).profile.matched_ratio, 3 / 4);
    const unfused = await server.list(`${url}/task-graph/unfused-kernels`, { lang: "zh" });
    assert.deepEqual(pick(unfused, "name", "launches", "total_ns"), [
      ["Long", 2, 60000],
      ["Short", 2, 4000],
      ["Absent", null, null],
    ]);
    assert.match(unfused[0].remedy, /SuperKernel 的方式/);
    assert.deepEqual(pick(await server.list(`${url}/task-graph/scopes`), "kernels", "total_ns"), [
      [2, 100000],
    ]);
    assert.match(findings.find(({ code }) => code === "unfused_kernels").detail, /Long.*60/);
    const after = await server.get(`${url}/task-graph/drawing`, { graph: "after" });
    assert.deepEqual([after.nodes.shape, after.nodes.total_ns], ["kskk", [4000, 1e5, 6e4, -1]]);
  });

  test("an ACL dump is joined by task id, and adds nothing to the timeline", async () => {
    const { run, url } = await open({
      "any-name": aclDump({ [FIRST_STREAM_ID]: ["Add_1", "Add_1", "Mul_2"] }),
      "trace.json": profileOf([["Add_1", 0x10001, 7]]),
    });
    assert.deepEqual(pick(run.captures, "slices"), [[1]]);
    const { nodes } = await server.get(`${url}/task-graph/drawing`);
    assert.deepEqual(nodes.total_ns, [-1, 7000, -1]);
  });

  test("waits that can never pass are critical; a key with two records blocks nothing", async () => {
    const { analysis, findings } = await open({
      "graph.json": aclDump({
        1: ["EVENT_WAIT_2", "EVENT_RECORD_1"],
        2: ["Add", "EVENT_WAIT_1", "EVENT_RECORD_2"],
        3: ["EVENT_WAIT_3", "EVENT_RECORD_3", "EVENT_RECORD_3"],
      }),
    });
    const { blocked_waits, ambiguous_keys } = await analysis();
    assert.deepEqual([blocked_waits.flat(), ambiguous_keys], [[1, 0, 2, 1], ["3"]]);
    assert.deepEqual(pick(findings, "code", "severity"), [["graph_deadlock", "critical"]]);
    assert.equal(findings[0].evidence[0].item, "1:0");
  });

  test("a graph with two notifies for an event is a result, not a failure", async () => {
    const { artifacts, analysis, findings } = await open({
      "renamed.json": graphJson([
        [0, "notify", 255],
        [0, "notify", 255],
        [1, "wait", 255],
      ]),
    });
    const { error, key, error_nodes } = await analysis();
    assert.deepEqual(
      [artifacts[0].error, error, key, error_nodes],
      [null, "MULTIPLE_NOTIFY", "0xff", [0, 1]],
    );
    assert.deepEqual(pick(findings, "code").flat(), ["fusion_rejected"]);
  });
});
