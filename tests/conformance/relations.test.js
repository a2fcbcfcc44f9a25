// The relations of kernels on real captures.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";

describe("relations", needsReference, () => {
  const server = useServer();

  for (const [set, kernels, step, launch, addmmShape] of [
    ["torch_npu_text_level1", 374, 50, /^Node@launch$/, /4096,9216|9216,4096/],
    ["torch_npu_db_level1", 374, 50, /^Node@launch$/, /4096,9216|9216,4096/],
    ["kineto_amd", 14, 1, /^hip\w*LaunchKernel$/, /\[\[128\],\[5,128\],\[128,128\]/],
  ]) {
    test(`every kernel of ${set} has its step, launch and operator`, async () => {
      const { url } = await server.upload(referencePath("captures", set));
      const sql = `SELECT kernel.step, launch.name, op.name, op.args ->> 'Input Dims' FROM kernel
        JOIN slice AS launch ON launch.capture = kernel.capture AND launch.id = launch_slice
        JOIN slice AS op ON op.capture = kernel.capture AND op.id = operator_slice`;
      const { rows } = await server.expect(200, "POST", `${url}/sql`, { json: { sql } });
      assert.equal(rows.length, kernels);
      for (const row of rows) {
        assert.equal(row[0], step);
        assert.match(row[1], launch);
        assert.match(row[2], /^\w+::\w+$/);
      }
      assert.ok(rows.some((row) => row[2] === "aten::addmm" && addmmShape.test(row[3])));
    });
  }
});
