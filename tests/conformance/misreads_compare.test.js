// Pairs of runs whose kernels have to be matched across a change of name.
import assert from "node:assert/strict";
import { test } from "node:test";
import { runProgram } from "../support/program.js";
import { needsReference, referencePath } from "../support/reference.js";

test("a kernel whose template argument changed is one kernel", needsReference, async () => {
  const side = (name) => referencePath(`misreads/template-argument/input/${name}`);
  const words = ["check", side("run"), "--baseline", side("baseline"), "--json"];
  const { status, stdout } = await runProgram(words);
  const { causes, kernels } = JSON.parse(stdout);
  assert.equal(status, 1);
  assert.deepEqual([kernels.new, kernels.gone], [0, 0]);
  assert.deepEqual(
    causes.map(({ change_ns }) => Math.round(change_ns / 1e5) / 10),
    [4, 2.5],
  );
  assert.equal(causes[0].name, "gemm");
  assert.match(`${causes[1].baseline_name} ${causes[1].name}`, /2ul>.*5ul>/);
});
