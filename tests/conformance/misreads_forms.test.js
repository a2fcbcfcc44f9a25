// Forms of profile that are older, rarer or partial. The figures of the real ones are sums over
// their raw events; those of the synthetic ones follow from how they were built.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { needsReference } from "../support/reference.js";
import { inMs, sum, useCases } from "./misreads.js";

const MIB = 2 ** 20;

describe("other forms of profile", needsReference, () => {
  const { server, upload } = useCases();
  const rowsOf = (capture, list) => server.list(`${capture.url}/${list}`);
  const findingOf = async (run, code) =>
    (await server.list(`${run.url}/findings`)).find((finding) => finding.code === code);
  const offersOf = async (run) =>
    Object.fromEntries(
      (await server.get(`${run.url}/health`)).analyses.map((row) => [row.analysis, row]),
    );
  const operatorsOf = (capture) => server.list(`${capture.url}/operators`, { by: "operator" });

  test("msprof-2023", async () => {
    const [capture] = (await upload("msprof-2023")).captures;
    assert.equal(capture.kernels, 8);
    assert.deepEqual(
      (await rowsOf(capture, "steps")).map((step) => [
        step.step,
        step.computing_ns,
        step.exposed_communication_ns,
      ]),
      [1, 2].map((step) => [step, 400_000, 1_400_000]),
    );
  });

  test("ms-prof-2023-dev0", async () => {
    const [capture] = (await upload("ms-prof-2023-dev0")).captures;
    const steps = await rowsOf(capture, "steps");
    assert.deepEqual([capture.kernels, inMs(capture.kernel_total_ns, 1)], [1390, 67.1]);
    assert.equal(steps.length, 10);
    assert.equal(inMs(sum(steps, "computing_ns"), 2), 59.37);
    assert.equal(inMs(sum(steps, "exposed_communication_ns"), 2), 129.17);
    assert.deepEqual(capture.warnings, []);
  });

  test("kineto-2021-ops", async () => {
    const run = await upload("kineto-2021-ops");
    const [operator] = await operatorsOf(run.captures[0]);
    assert.deepEqual([operator.name, operator.count], ["aten::zero_", 6]);
    assert.equal((await findingOf(run, "host_bound")).subject.name, "aten::zero_");
  });

  test("kineto-resnet-w0", async () => {
    const run = await upload("kineto-resnet-w0");
    const [capture] = run.captures;
    const sql = "select count(*) from slice where role in ('operator', 'backward_operator')";
    const { rows } = await server.expect(200, "POST", `${run.url}/sql`, { json: { sql } });
    assert.deepEqual(rows, [[23_646]]);
    assert.equal(sum(await rowsOf(capture, "memory"), "samples"), 8220);
    const offers = await offersOf(run);
    assert.ok(offers.framework_operators.available && offers.memory.available);
    assert.equal(offers.call_stacks.setting, null, "its operators have stacks");
  });

  test("mindspore-names", async () => {
    const [capture] = (await upload("mindspore-names")).captures;
    const shapes = await server.list(`${capture.url}/operators`, { by: "shape" });
    assert.deepEqual(capture.warnings, []);
    assert.ok(shapes.every((row) => row.op_type && row.input_shapes));
    assert.equal(sum(shapes, "count"), 64);
    assert.equal((await operatorsOf(capture)).length, 58);
  });

  test("host-only-database", async () => {
    const [capture] = (await upload("host-only-database")).captures;
    assert.deepEqual([capture.source, capture.links_by_kind.torch_npu], ["trace", 80]);
    assert.deepEqual(capture.warnings, []);
  });

  test("statistics-alone", async () => {
    const run = await upload("statistics-alone");
    const [capture] = run.captures;
    assert.deepEqual([capture.kernels, capture.kernel_total_ns], [1000, 100e6]);
    const reasons = Object.values(await offersOf(run)).map((row) => row.reason);
    assert.deepEqual(new Set(reasons), new Set([null, "no_timeline", "one_rank"]));
  });

  test("merged-ranks", async () => {
    const run = await upload("merged-ranks");
    assert.deepEqual(
      run.captures.map((capture) => [capture.rank, capture.kernels]),
      [0, 1].map((rank) => [rank, 8]),
    );
    const steps = await server.list(`${run.url}/steps`);
    assert.deepEqual(
      steps.map((step) => step.computing_ns),
      [800_000, 3_200_000],
    );
    assert.equal((await findingOf(run, "slow_rank")).subject.rank, 1);
  });

  test("two-runs-one-folder", async () => {
    const run = await upload("two-runs-one-folder");
    const finding = await findingOf(run, "host_bound");
    assert.equal(finding.subject.capture, run.captures.find(({ path }) => path === "a.json").id);
    assert.equal(Math.round(finding.impact_ratio * 100), 48);
    assert.match(finding.detail, /a\.json was idle .*48%/);
  });

  test("memory-leak-short", async () => {
    const run = await upload("memory-leak-short");
    const steps = await rowsOf(run.captures[0], "memory/steps");
    assert.deepEqual(
      steps.map((step) => [step.start_bytes / MIB, step.growth_bytes / MIB]),
      Array.from({ length: 8 }, (_, i) => [1024 + 64 * i, 64]),
    );
    assert.equal((await findingOf(run, "memory_growth")).subject.growth_per_step_bytes, 64 * MIB);
  });
});
