// FLOPs, roofs, sequences, experts and advice of real captures, against published and measured figures.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { hasReference, needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";
import { sum } from "./misreads.js";

const pathOf = (...parts) => referencePath("efficiency", ...parts);
const samples = hasReference
  ? readdirSync(pathOf()).filter((name) => existsSync(pathOf(name, "expected.json")))
  : [];

const ROW_TOLERANCES = {
  flops: 0.01,
  peak_tflops: 0.01,
  matmul_ns: 0.01,
  memory_gb_per_s: 0.02,
  wait_ns: 0.02,
  total_ns: 0.03,
  moved_bytes: 0.05,
  roof_ratio: 0.05,
  utilization_ratio: 0.1,
  lost_ns: 0.2,
};
const SEQUENCE_TOLERANCES = { count: 0.05, total_ns: 0.1, saving_ns: 0.1 };

function assertNear(read, expected, tolerances, what) {
  for (const [key, value] of Object.entries(expected)) {
    const actual = read(key);
    const isNear =
      value !== null && actual !== null && Math.abs(actual - value) <= value * tolerances[key];
    assert.ok(isNear || actual === value, `${what}: ${key} is ${actual}, not ${value}`);
  }
}

const matches = (finding, { code, subject }) =>
  finding.code === code &&
  Object.entries(subject).every(([key, value]) => finding.subject[key] === value);

describe("efficiency", needsReference, () => {
  const server = useServer();

  async function open(input, settings) {
    const run = await server.upload(input);
    if (settings) {
      await server.expect(202, "POST", `${run.url}/analyses`, { json: { settings } });
      await server.settled(run.id);
    }
    const { url } = run.captures[0];
    return {
      summary: await server.get(`${url}/efficiency`),
      rows: await server.list(`${url}/efficiency`),
      sequences: await server.list(`${url}/sequences`),
      waterfall: await server.list(`${url}/efficiency/waterfall`),
      steps: (await server.list(`${url}/steps`)).filter((step) => step.wall_ns > 0),
      experts: await server.list(`${run.url}/experts`),
      findings: await server.list(`${run.url}/findings`),
    };
  }

  function checkWork({ summary, rows, sequences }, expected) {
    assertNear((key) => summary.chip[key], expected.chip ?? {}, ROW_TOLERANCES, "the chip");
    if ("utilization_ratio" in expected) {
      const { utilization_ratio } = expected;
      assertNear((key) => summary[key], { utilization_ratio }, ROW_TOLERANCES, "the capture");
    }
    for (const { types, from: _, tolerance = 0.01, ...totals } of expected.totals ?? []) {
      const own = rows.filter(({ type }) => types.includes(type));
      assertNear((key) => sum(own, key), totals, { ...ROW_TOLERANCES, flops: tolerance }, types);
    }
    for (const { type, input_shapes = "", ...values } of expected.rows ?? []) {
      const row = rows.find(
        (row) => row.type === type && row.input_shapes.startsWith(input_shapes),
      );
      assertNear((key) => row[key], values, ROW_TOLERANCES, `${type} ${input_shapes}`);
    }
    for (const { pattern, types, ...totals } of expected.sequences ?? []) {
      const own = sequences.filter((row) =>
        types ? isDeepStrictEqual(row.types, types) : row.pattern === pattern,
      );
      assertNear((key) => sum(own, key), totals, SEQUENCE_TOLERANCES, pattern ?? types);
    }
  }

  function checkFindings(findings, expected) {
    for (const wanted of expected.findings ?? []) {
      const found = findings.find((finding) => matches(finding, wanted));
      assert.ok(found, `no ${JSON.stringify(wanted)}`);
      const [least, most] = wanted.impact_ns;
      assert.ok(found.impact_ns >= least && found.impact_ns <= most, found.title);
      assert.match(found.action, new RegExp(wanted.action_has ?? ".", "i"));
    }
    for (const finding of findings) {
      assert.ok(!expected.absent?.some((absent) => matches(finding, absent)), finding.title);
      assert.doesNotMatch(finding.action, new RegExp(expected.never_advise ?? "[{}]"));
    }
  }

  for (const sample of samples) {
    test(sample, async () => {
      const expected = JSON.parse(readFileSync(pathOf(sample, "expected.json")));
      const actual = await open(pathOf(sample, expected.input ?? "input"), expected.settings);
      checkWork(actual, expected);
      checkFindings(actual.findings, expected);
      assert.equal(actual.experts.length, expected.experts?.length ?? 0);
      for (const values of expected.experts ?? []) {
        const row = actual.experts.find(
          ({ layer, rank }) => layer === values.layer && rank === values.rank,
        );
        assertNear((key) => row[key], values, ROW_TOLERANCES, `layer ${values.layer}`);
      }
      const stepNs = sum(actual.steps, "wall_ns") / actual.steps.length;
      assert.ok(Math.abs(sum(actual.waterfall, "duration_ns") - stepNs) <= 10, "the parts add up");
    });
  }

  test("ascend-qwen-eager has its patterns with no shapes, and their fused operators", async () => {
    const { summary, sequences, findings } = await open(pathOf("ascend-qwen-eager", "input"));
    const count = (name) =>
      sum(
        sequences.filter(({ pattern }) => pattern === name),
        "count",
      );
    assert.deepEqual(["rms_norm", "rope", "swiglu"].map(count), [147, 144, 72]);
    assert.equal(summary.flops, null);
    const actions = findings.map(({ action }) => action).join();
    assert.match(actions, /npu_rms_norm/);
    assert.match(actions, /npu_rotary_mul/);
  });
});
