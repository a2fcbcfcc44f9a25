// The model's structure over HTTP, on the synthetic jobs. Their options say what must be found.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { demoFolder, runProgram, tempFolder } from "../support/program.js";
import { useServer } from "../support/server.js";

const serve = (...args) => demoFolder("--inference", "--layers", 12, "--steps", 3, ...args);

describe("the structure of a model", () => {
  const server = useServer();
  let folder;
  let healthy;
  let slow;
  let planted;
  const rows = async (run, sql) =>
    (await server.expect(200, "POST", `${run.url}/sql`, { json: { sql } })).rows;

  before(async () => {
    folder = await serve("--fault", "none");
    healthy = await server.upload(folder);
    const faulty = await serve("--fault", "slow_layer", "--seed", 5);
    slow = await server.upload(faulty);
    [planted] = JSON.parse(readFileSync(join(faulty, "planted.json"), "utf8")).faults;
  });

  test("an inference job is read as prefills and decodes, by batch", async () => {
    const [{ url }] = healthy.captures;
    const kinds = await server.list(`${url}/iteration-kinds`);
    assert.deepEqual(
      kinds.map((one) => [one.kind, one.iterations, one.dense_layers, one.moe_layers]),
      [
        ["decode", 33, 2, 10],
        ["prefill", 3, 2, 10],
      ],
    );
    const batches = await server.list(`${url}/serving/batches`);
    assert.deepEqual(
      batches.map(({ batch }) => batch),
      [16, 24, 32, 40, 48],
    );
    const [serving] = await server.list(`${url}/serving`);
    assert.deepEqual([serving.intervals, serving.delayed_intervals], [32, 2]);
    assert.ok(serving.p99_ns > kinds[1].median_ns && serving.median_ns < kinds[1].median_ns);
  });

  test("each kernel of an ACL graph leads back to the call that replayed it", async () => {
    const sql = `SELECT s.name, count(DISTINCT s.id) FROM kernel AS k
      LEFT JOIN slice AS s ON s.id = k.launch_slice WHERE k.model_id IS NOT NULL GROUP BY 1`;
    assert.deepEqual(await rows(healthy, sql), [["AscendCL@aclmdlRIExecuteAsync", 33]]);
  });

  test("the kernel table alone gives the same kinds and layers", async () => {
    const name = "kernel_details.csv";
    const path = join(folder, healthy.captures[0].path, "ASCEND_PROFILER_OUTPUT", name);
    const alone = await server.upload({ [name]: readFileSync(path) });
    for (const sql of [
      "SELECT kind, tokens, kernels, graph_kernels FROM iteration",
      "SELECT iteration, kind, kernel_ns FROM layer",
    ]) {
      assert.deepEqual(await rows(alone, sql), await rows(healthy, sql));
    }
  });

  test("a planted slow layer is found, and a comparison leads to it", async () => {
    const slowLayers = async ({ url }) =>
      (await server.list(`${url}/findings`))
        .filter(({ code }) => code === "slow_layer")
        .map(({ subject }) => [subject.layer, subject.category]);
    assert.deepEqual(await slowLayers(slow), [[planted.layer, "moe"]]);
    assert.deepEqual(await slowLayers(healthy), []);

    const query = { baseline: healthy.id, run: slow.id, by: "layer", sort: "-change_ns" };
    const { items, notes } = await server.get("/compare/structure", query);
    assert.equal(items[0].name, `${planted.layer}`);
    assert.ok(items[0].share > 0.8);
    assert.deepEqual(notes, []);
  });

  test("a comparison says when the models differ", async () => {
    const training = await server.upload(await demoFolder("--ranks", 1, "--layers", 3));
    const query = { baseline: healthy.id, run: training.id };
    assert.match(
      (await server.get("/compare/structure", query)).notes.join(),
      /not the same model/,
    );
    assert.deepEqual(await rows(training, "SELECT DISTINCT phase FROM phase"), [
      ["data_loading"],
      ["forward"],
      ["backward"],
      ["optimizer"],
    ]);
    const passes = "SELECT DISTINCT count(*) FROM layer GROUP BY iteration, pass";
    assert.deepEqual(await rows(training, passes), [[3]]);
  });

  test("the gate judges a job with no step marks by its iterations", async () => {
    const again = await server.upload(await serve("--fault", "none", "--noise-seed", 9));
    const verdictOf = async ({ id }) =>
      (await server.get("/compare", { baseline: healthy.id, run: id })).verdict;
    assert.equal(await verdictOf(again), "unchanged");
    assert.equal(await verdictOf(slow), "regressed");
  });

  test("a fault of the other job is refused", async () => {
    const { stderr } = await runProgram(["demo", tempFolder(), "--fault", "slow_layer"]);
    assert.match(stderr, /slow_layer needs --inference/);
  });
});
