// What the gate makes of each pair in gate_cases.js, by every way of asking.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { runProgram, tempFolder } from "../support/program.js";
import { useServer } from "../support/server.js";
import { GATE_CASES, pathsOf, uploadPair } from "./gate_cases.js";
import { gpuJob } from "./gpu_job.js";

const OUTCOMES = ["pass", "regressed", "broken", "doubt"];

async function check([baseline, run], ...args) {
  const cwd = tempFolder();
  const words = ["check", run, "--baseline", baseline, "--markdown", "md", "--junit", "xml"];
  const result = await runProgram([...words, ...args], { cwd });
  const [markdown, junit] = ["md", "xml"].map((name) => readFileSync(join(cwd, name), "utf8"));
  return { ...result, markdown, junit };
}

describe("the gate", () => {
  const server = useServer();

  for (const [name, expected] of GATE_CASES) {
    test(name, async () => {
      const paths = await pathsOf(expected);
      const { baseline, run, label } = await uploadPair(server, paths);
      const local = await check(paths);
      const remote = await check([baseline, run], "--server", server.url, "--json");
      for (const { status, stdout, stderr, markdown, junit } of [local, remote]) {
        assert.equal(status, expected.status, stdout + stderr);
        for (const report of [stdout, markdown, junit]) assert.match(report, expected.says);
        assert.ok(markdown.startsWith(`## npuscope: ${expected.verdict}`));
        assert.equal(junit.includes("<failure"), expected.status !== 0);
      }

      const result = await server.get("/compare", { baseline, run });
      const [, point] = await server.list("/trend", { label });
      assert.deepEqual(JSON.parse(remote.stdout), result);
      for (const { verdict, outcome } of [result, point])
        assert.deepEqual([verdict, outcome], [expected.verdict, OUTCOMES[expected.status]]);
      const flaw = result.flaws.find(({ side }) => side === "run")?.code ?? null;
      assert.deepEqual([point.baseline, point.flaw], [baseline, flaw]);
    });
  }

  test("a run that lost data or hung becomes no baseline by accident", async () => {
    for (const name of ["a trace with a damaged stretch", "a hang"]) {
      const expected = Object.fromEntries(GATE_CASES)[name];
      const { id } = await server.upload((await pathsOf(expected))[1]);
      const { detail } = await server.expect(409, "PUT", "/baselines/main", { json: { run: id } });
      assert.match(detail, expected.says);
    }
  });

  test("the reports fail too when no comparison can be made", async () => {
    const paths = [gpuJob([900, 1000]), { "a.json": '{"traceEvents":[' }].map((f) => tempFolder(f));
    const { status, markdown, junit } = await check(paths);
    assert.equal(status, 2);
    assert.match(markdown, /broken profile/);
    assert.ok(junit.includes(`<failure message="${paths[1]}`), junit);
  });
});
