// Tables and vendor results whose numbers are spelt in another way.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";

describe("numbers spelt in another way", needsReference, () => {
  const server = useServer();

  test("spaces between thousands, with a decimal comma", async () => {
    const run = await server.upload(referencePath("misreads/thousands-spaces/input"));
    const [step] = await server.list(`${run.captures[0].url}/steps`);
    assert.deepEqual(run.captures[0].warnings, []);
    assert.deepEqual(
      [step.computing_ns, step.exposed_communication_ns, step.communication_ns, step.free_ns],
      [8_873_756, 101_963_203, 105_991_878, 25_744_050],
    );
  });

  test("counts with a point", async () => {
    const run = await server.upload(referencePath("misreads/counts-with-point/input"));
    const [capture] = run.captures;
    const body = await server.get(`${capture.url}/export/communication.json`);
    assert.deepEqual(capture.warnings, []);
    assert.deepEqual(
      Object.entries(body.step50.collective)
        .filter(([name]) => name.startsWith("hcom_"))
        .map(([, entry]) => entry["Communication Bandwidth Info"].HCCS["Size Distribution"])
        .map((sizes) => Object.values(sizes)[0][0]),
      [12, 11, 10, 9],
    );
  });
});
