// Iterations, layers, phases, modules and categories of real captures, with and without the marks
// that the framework left in them.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { tempFolder } from "../support/program.js";
import { hasReference, needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";
import { sum } from "./misreads.js";

const samples = hasReference
  ? readdirSync(referencePath("structure")).filter((name) =>
      existsSync(referencePath("structure", name, "expected.json")),
    )
  : [];

function filterTrace(file, keeps) {
  const trace = JSON.parse(gunzipSync(file));
  return JSON.stringify({ ...trace, traceEvents: trace.traceEvents.filter(keeps) });
}

const MARKS = ["user_annotation", "gpu_user_annotation", "python_function"];
const VARIANTS = {
  no_annotations: (file) => filterTrace(file, ({ cat }) => !MARKS.includes(cat)),
  kernels_only: (file) => filterTrace(file, ({ cat, ph }) => cat === "kernel" || ph === "M"),
  no_step_column: (file) => {
    assert.match(String(file), /^Step Id,/);
    return String(file).replace(/^[^,\n]*,/gm, "");
  },
};

function inputOf(sample, variant) {
  const folder = referencePath("structure", sample, "input");
  const [name] = readdirSync(folder);
  return variant === "as_is"
    ? folder
    : tempFolder({
        [name.replace(/\.gz$/, "")]: VARIANTS[variant](readFileSync(`${folder}/${name}`)),
      });
}

function assertMeets(actual, expected, path) {
  if (expected === null || typeof expected !== "object") {
    assert.equal(actual, expected, `${path} is ${actual}, not ${expected}`);
  } else if ("about" in expected) {
    const { about, within } = expected;
    assert.ok(Math.abs(actual - about) <= within, `${path} is ${actual}, not ${about} ± ${within}`);
  } else if ("one_of" in expected) {
    assert.ok(expected.one_of.includes(actual), `${path} is ${actual}`);
  } else {
    assert.ok(actual, `${path} is missing`);
    assert.equal(actual.length, expected.length, `${path} has ${actual.length} items`);
    for (const [key, value] of Object.entries(expected)) {
      assertMeets(actual[key], value, `${path}.${key}`);
    }
  }
}

function passesOf(layers) {
  const passes = [];
  for (const layer of layers.filter(({ iteration }) => iteration !== null)) {
    if (layer.index === 0) {
      passes.push({ iteration: layer.iteration, dense: 0, moe: 0, kernel_ns: [] });
    }
    passes.at(-1)[layer.kind]++;
    passes.at(-1).kernel_ns.push(layer.kernel_ns);
  }
  for (const pass of passes) {
    const sorted = pass.kernel_ns.toSorted((a, b) => a - b);
    pass.median_kernel_ns = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  }
  return passes;
}

const PHASES = ["data_loading", "forward", "recomputation", "backward", "optimizer"];
const byKey = (rows, key) => Object.fromEntries(rows.map((row) => [row[key], row]));

describe("the structure of real captures", needsReference, () => {
  const server = useServer();

  async function structureOf(input) {
    const run = await server.upload(input);
    const list = (name) => server.list(`${run.url}/captures/${run.captures[0].id}/${name}`);
    const phases = await list("phases");
    const findings = await server.list(`${run.url}/findings`);
    const timeOf = (name) =>
      sum(
        phases.filter(({ phase }) => phase === name),
        name === "data_loading" ? "host_ns" : "kernel_ns",
      );
    return {
      iterations: await list("iterations"),
      passes: passesOf(await list("layers")),
      phases: Object.fromEntries(PHASES.map((name) => [name, timeOf(name)])),
      modules: byKey(await list("modules"), "class"),
      categories: byKey(await list("categories"), "category"),
      findings: {
        slow_layer: findings
          .filter(({ code }) => code === "slow_layer")
          .map(({ subject }) => subject.layer),
        recomputation: findings.some(({ code }) => code === "recomputation"),
      },
    };
  }

  for (const sample of samples) {
    const expected = JSON.parse(readFileSync(referencePath("structure", sample, "expected.json")));
    for (const variant of Object.keys(expected)) {
      test(`${sample}, ${variant}`, async () => {
        assertMeets(await structureOf(inputOf(sample, variant)), expected[variant], "result");
      });
    }
  }

  test("ascend-qwen-eager", async () => {
    const input = referencePath("efficiency", "ascend-qwen-eager", "input");
    const three = (item) => [item, item, item];
    assertMeets(
      await structureOf(input),
      { iterations: three({ kernels: 1319 }), passes: three({ dense: 24, moe: 0 }) },
      "result",
    );
  });
});
