// PyPTO's graphs, passes and runs, on synthetic dumps.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  chainOf,
  functionOf,
  programOf,
  staticRun,
  timesOf,
  topologyOf,
} from "../support/op_graph.js";
import { seededRandom } from "../support/random.js";
import { useServer } from "../support/server.js";

const HEADER =
  "seqNo,taskId,rootIndex,rootHash,opmagic,leafIndex,leafHash,coreType,psgId,successors\n";

describe("operation graphs", () => {
  const server = useServer();

  async function upload(files, query) {
    const run = await server.upload(files, query);
    const listed = await server.list(`${run.url}/artifacts`);
    const all = listed.map((item) => ({ ...item, url: `${run.url}/artifacts/${item.id}` }));
    return { run, all, ...Object.fromEntries(all.map((item) => [item.kind, item])) };
  }

  const analysisOf = async ({ url }) => (await server.get(url)).analysis;

  test("edges, depth and critical latency of random graphs are those of the definitions", async () => {
    const { between } = seededRandom(6);
    const graphs = Array.from({ length: 30 }, () =>
      Array.from({ length: between(1, 25) }, (_, i) => ({
        from: Array.from({ length: between(0, 3) }, () => between(0, i >> 1)),
        to: [(i >> 1) + 1],
        latency: between(0, 50),
      })),
    );
    const { op_graph } = await upload({
      "any name": programOf(...graphs.map((ops) => functionOf(ops))),
    });
    for (const [g, actual] of (await analysisOf(op_graph)).functions.entries()) {
      const ops = graphs[g];
      const inGraph = ops.map(({ from }) =>
        from.flatMap((id) => [...ops.keys()].filter((p) => ops[p].to[0] === id)),
      );
      const longest = (weight) => {
        const sums = [];
        for (const [i, op] of ops.entries())
          sums[i] = weight(op) + Math.max(0, ...inGraph[i].map((p) => sums[p]));
        return Math.max(...sums);
      };
      assert.deepEqual(actual.in_graph, inGraph);
      assert.equal(actual.edges, inGraph.flatMap((list) => [...new Set(list)]).length);
      assert.equal(
        actual.depth,
        longest(() => 1),
      );
      assert.equal(
        actual.critical_latency,
        longest((op) => op.latency),
      );
    }
  });

  test("a cycle has no depth, and an operation that feeds itself is no cycle", async () => {
    const cycle = functionOf([
      { from: [1], to: [2] },
      { from: [2], to: [1] },
    ]);
    const { op_graph } = await upload({
      "p.json": programOf(cycle, functionOf([{ from: [1], to: [1] }])),
    });
    const functions = await server.list(`${op_graph.url}/op-graph/functions`);
    assert.deepEqual(
      functions.map((f) => [f.acyclic, f.depth, f.edges, f.self_edges]),
      [
        [false, null, 2, 0],
        [true, 1, 0, 1],
      ],
    );
  });

  test("lists give producers, consumers and the out graph", async () => {
    const ops = [
      { opcode: "UB_ALLOC", to: [1] },
      { to: [1] },
      { opcode: "MUL", from: [1, 1], to: [2] },
    ];
    const { op_graph } = await upload({ "p.json": programOf(chainOf(3), functionOf(ops)) });
    const [tensor] = await server.list(`${op_graph.url}/op-graph/tensors`, { function: 1 });
    assert.deepEqual([tensor.producers, tensor.consumers, tensor.memory], [[1], [2], "UB"]);
    const listed = await server.list(`${op_graph.url}/op-graph/operations`, { function: 1 });
    assert.deepEqual(
      listed.map((op) => op.out_graph),
      [[], [2, 2], []],
    );
    assert.equal(listed[2].hash, "2026806661726318108");
    assert.equal(
      (await server.list(`${op_graph.url}/op-graph/signatures`, { function: 1 })).length,
      2,
    );
  });

  test("a view opens at colours, expands one, and stays small around its focus", async () => {
    const { op_graph } = await upload({ "p.json": programOf(chainOf(5000)) });
    const path = `${op_graph.url}/op-graph/view`;
    assert.equal((await server.list(`${op_graph.url}/op-graph/colours`)).length, 500);
    const folded = await server.get(path, { limit: 3 });
    assert.deepEqual(
      folded.nodes.map((n) => [n.kind, n.colour, n.hidden_edges]),
      [
        ["colour", 0, 0],
        ["colour", 1, 0],
        ["colour", 2, 1],
      ],
    );
    assert.deepEqual(
      [folded.edges, folded.total_nodes],
      [
        [
          [0, 1],
          [1, 2],
        ],
        500,
      ],
    );
    const { nodes, total_nodes } = await server.get(path, { open: 300, focus: 3004 });
    assert.deepEqual([nodes[0].index, nodes.length, total_nodes], [3004, 250, 509]);
    await server.expect(404, "GET", path, { query: { focus: 5000 } });
    await server.expect(404, "GET", path, { query: { function: 1 } });
  });

  test("a pass is matched by opmagic", async () => {
    const dump = (...magics) => programOf(functionOf(magics.map((opmagic) => ({ opmagic }))));
    const { all, pass_diff } = await upload({
      "P/Before_1_X.json": dump(3, 1, 2),
      "P/After_1_X.json": dump(2, 9),
      "Q/After_1_X.json": dump(1),
    });
    assert.deepEqual(all.map(({ kind }) => kind).sort(), [
      "op_graph",
      "op_graph",
      "op_graph",
      "pass_diff",
    ]);
    const { removed, added, kept, before } = await analysisOf(pass_diff);
    assert.deepEqual([removed, added, kept], [[1, 3], [9], 1]);
    assert.equal(before.artifact, all.find(({ path }) => path.includes("Before")).id);
    assert.equal((await server.list(`${pass_diff.url}/pass-diff/changes`)).length, 3);
    assert.deepEqual(await server.list(`${pass_diff.url}/pass-diff/opcodes`), [
      { opcode: "ADD", before: 3, after: 2, removed: 2, added: 1 },
    ]);
  });

  test("a run has waits through untimed tasks, source lines, a timeline and findings", async () => {
    const { run, op_run, op_graph } = await upload(staticRun());
    const summary = await server.get(`${op_run.url}/op-run`);
    assert.deepEqual(
      [summary.span, summary.critical_path, summary.utilisation_percent],
      [1000, 800, 20],
    );
    assert.deepEqual(
      [summary.span_ns, summary.tick_rate_source, summary.program],
      [20000, "assumed", op_graph.id],
    );
    const [task] = await server.list(`${op_run.url}/op-run/tasks`, { task: 2 });
    assert.deepEqual([task.wait_predecessor_ns, task.wait_schedule_ns], [2000, 4000]);
    assert.deepEqual(
      [task.leaf, task.file, task.line],
      ["TENSOR_main_leaf0_4", "model/mlp.py", 42],
    );
    assert.equal((await server.list(`${op_run.url}/op-run/cores`)).length, 4);
    assert.equal((await server.list(`${op_run.url}/op-run/leaves`))[0].critical_ns, 16000);
    const slice = await server.get(`${run.url}/captures/${op_run.id}/slices/${task.slice}`);
    assert.deepEqual([slice.start_ns, slice.duration_ns], ["6000", 14000]);
    const findings = await server.list(`${run.url}/findings`);
    assert.deepEqual(
      findings.map((f) => [f.code, f.impact_ns]),
      [
        ["serial_task_chain", 10667],
        ["late_task_dispatch", 4000],
      ],
    );
    assert.match(findings[0].detail, /model\/mlp\.py:42/);
    assert.match(
      (await server.list(`${run.url}/findings`, { lang: "zh" }))[1].title,
      /等待调度.*20/,
    );

    await server.request("POST", `${run.url}/analyses`, { json: { ticks_per_us: 1000 } });
    await server.settled(run.id);
    const again = await server.get(`${op_run.url}/op-run`);
    assert.deepEqual([again.span, again.span_ns, again.tick_rate_source], [1000, 1000, "setting"]);
  });

  test("a run that keeps its cores busy has no finding", async () => {
    const times = timesOf(
      [
        [0, 0, 100],
        [2, 101, 200],
      ],
      [
        [1, 0, 100],
        [3, 101, 200],
      ],
    );
    const { run, op_run } = await upload({
      "t.json": times,
      "topo.json": topologyOf([[2], [3], [], []]),
    });
    assert.deepEqual(await server.list(`${run.url}/findings`), []);
    assert.equal((await server.list(`${run.url}/captures/${op_run.id}/links`)).length, 2);
    assert.equal((await server.get(`${op_run.url}/op-run/view`)).edges.length, 2);
  });

  test("a cut or inconsistent dump fails alone, naming the file and the cause", async () => {
    const good = programOf(chainOf(5));
    const cases = [
      ...[20, 333, good.length - 1].map((size) => [good.slice(0, size), "truncated", /cut short/]),
      [good.replace('"latency":1', '"latency":?'), "damaged_json", /byte \d+/],
      [programOf({ ...chainOf(5), tensors: [] }), "inconsistent_dump", /uses tensor 0/],
      [programOf({ ...chainOf(5), rawtensors: [] }), "inconsistent_dump", /raw tensor 0/],
      [
        JSON.stringify({ functions: [{ operations: [{ opmagic: 1, ioperands: [{}] }] }] }),
        "unsupported_format",
        /early/,
      ],
      [
        programOf(functionOf(Array(200).fill({ from: Array(100).fill(1), to: [1] }))),
        "too_large",
        /4000000 edges/,
      ],
      [timesOf([[7, 9, 8]]), "inconsistent_dump", /task 7 ends before/],
      [timesOf([[7, 8, 9]]).slice(0, -9), "truncated", /cut short/],
      [topologyOf([[1], [5]]), "inconsistent_dump", /successor 5/],
      [`${HEADER}0,0,0,7,1,1,9,0,0,1\n0,1,0,7`, "truncated", /line 3/],
    ];
    const files = Object.fromEntries(cases.map(([text], i) => [`d${i}/in/dump`, text]));
    const { all } = await upload({ ...files, "good/p.json": good });
    assert.equal(all.find(({ path }) => path === "good/p.json").error, null);
    for (const [i, [, code, cause]] of cases.entries()) {
      const { error } = all.find(({ path }) => path === `d${i}/in/dump`);
      assert.equal(error?.code, code, `case ${i}`);
      assert.ok(error.detail.includes(`d${i}/in/dump`));
      assert.match(error.detail, cause);
    }
  });

  test("a bad program costs a run only its join", async () => {
    const files = staticRun();
    const { op_run, op_graph } = await upload({
      ...files,
      "program.json": files["program.json"].slice(0, 900),
    });
    assert.equal(op_graph.error.code, "truncated");
    assert.deepEqual(
      op_run.warnings.map(({ code }) => code),
      ["unread_program", "no_topology"],
    );
    assert.equal((await analysisOf(op_run)).critical_path, null);
  });

  test("dumps with numbers changed at random never crash a worker", async () => {
    const { fraction, pick } = seededRandom(1);
    const odd = ["-1", "0", "2", "4294967295", "9223372036854775807", "1e9", "null", "[]", "{}"];
    const files = { ...staticRun(), "topo.json": topologyOf([[1], [2], []]) };
    const spoil = (text) =>
      text.replace(/(?<=[:,[])\d+/g, (n) =>
        fraction() < 1 / Math.sqrt(text.length) ? pick(odd) : n,
      );
    const sets = Array.from({ length: 8 }, (_, i) =>
      Object.entries(files).map(([name, text]) => [`${i}/${name}`, spoil(text)]),
    );
    const { all } = await upload(Object.fromEntries(sets.flat()));
    assert.equal(all.length, 16);
    for (const artifact of all) {
      assert.equal(artifact.error?.code ?? "inconsistent_dump", "inconsistent_dump");
      await analysisOf(artifact);
    }
  });
});
