// npuscope check, with and without a server.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, test } from "node:test";
import { runPage } from "../support/manual.js";
import { demoFolder, listFiles, runProgram, tempFolder } from "../support/program.js";
import { useServer } from "../support/server.js";
import { startTeamServer } from "../support/tokens.js";
import { gpuJob } from "./gpu_job.js";

const SEEDS = Number(process.env.CHECK_SEEDS ?? 8);
const SMALL = ["--ranks", 4, "--steps", 4, "--layers", 1, "--micro-batches", 2, "--no-stacks"];
const STEADY = [9890, 9900, 9910];
const SLOWER = [10890, 10900, 10910];

const check = (run, baseline, args = [], options = {}) =>
  runProgram(["check", run, "--baseline", baseline, ...args], options);

/** A stand-in for a server, which gives each request the next of `replies`: [status, body]. */
async function fakeServer(t, replies) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    const [status, body] = replies.shift();
    response.writeHead(status).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  t.after(() => server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

describe("npuscope check", () => {
  const server = useServer({ basePath: "/tools/npuscope" });

  test("over many seeds it passes noise, and fails steps 5% slower naming the kernel", async () => {
    const job = (seed, ...args) => demoFolder(...SMALL, "--noise-seed", seed, ...args);
    for (let seed = 1; seed <= SEEDS; seed++) {
      const [baseline, again, slower] = await Promise.all([
        job(seed, "--fault", "none"),
        job(seed + 1000, "--fault", "none"),
        job(seed + 2000, "--fault", "slow_kernel", "--slow-kernel-percent", 107),
      ]);
      const [passed, failed] = await Promise.all([
        check(again, baseline, ["--strict"]),
        check(slower, baseline, ["--json"]),
      ]);
      assert.equal(passed.status, 0, `seed ${seed}: ${passed.stdout}`);
      assert.equal(failed.status, 1, `seed ${seed}: ${failed.stdout}`);
      const { step_time, causes } = JSON.parse(failed.stdout);
      assert.ok(Math.abs(step_time.change_ratio - 0.05) < 0.01, `${step_time.change_ratio}`);
      assert.deepEqual(
        causes.map(({ name }) => name),
        ["FlashAttentionScoreGrad"],
      );
    }
  });

  test("the exit status follows the verdict, and no working file is left", async () => {
    const TMPDIR = tempFolder();
    const [steady, slower, single] = [STEADY, SLOWER, [9900]].map((t) => tempFolder(gpuJob(t)));
    const cases = [
      [0, steady, slower, [], /improved/],
      [1, slower, steady, [], /\+10\.0%.*Mainly: kernel gemm \(\+1 ms a step\)/],
      [0, slower, steady, ["--threshold", "10.5%"], /unchanged/],
      [0, single, steady, [], /inconclusive.*noise is unknown/],
      [3, single, steady, ["--strict"], /inconclusive/],
      [2, steady, steady, ["--threshold", "much"], /takes a percentage/],
      [2, "nightly", steady, [], /add --server/],
      [2, tempFolder({ "a.txt": "no profile" }), steady, [], /npuscope-test-/],
      [2, steady, steady, ["--junit", join(TMPDIR, "no/such.xml")], /such\.xml/],
    ];
    for (const [expected, run, baseline, args, text] of cases) {
      const { status, stdout, stderr } = await check(run, baseline, args, { env: { TMPDIR } });
      assert.equal(status, expected, stdout + stderr);
      assert.match(stdout + stderr, text);
    }
    assert.equal((await runProgram(["check", steady])).status, 2);
    assert.deepEqual(listFiles(TMPDIR), []);
  });

  test("names are text in each report", async () => {
    const kernel = '<b>&"x|`y`\\|[a](b)\n\u001b[31m\uffff';
    const [baseline, run] = [STEADY, SLOWER].map((t) => tempFolder(gpuJob(t, { kernel })));
    const cwd = tempFolder();
    const args = ["--markdown", "r.md", "--junit", "r.xml", "--kernel-threshold", 5];
    const { stdout } = await check(run, baseline, args, { cwd });
    const [markdown, junit] = ["r.md", "r.xml"].map((name) =>
      readFileSync(join(cwd, name), "utf8"),
    );
    for (const report of [stdout, markdown, junit]) assert.ok(!report.includes("\u001b"));
    assert.doesNotMatch(markdown.replace(/`[^`\n]*`/g, ""), /[<&[`]/);
    const row = markdown.split("\n").find((line) => line.startsWith("| `<b>"));
    assert.equal(row.replaceAll("\\|", "").split("|").length, 8);
    assert.match(junit, /tests="2" failures="2"/);
    assert.match(junit, /<failure message="[^"<]*kernel &#60;b&#62;&#38;&#34;x[^"<]*"\/>/);
    assert.doesNotMatch(junit, /<b>|\uffff|&(?!#\d+;)/);
  });

  test("a server gives the same result as local folders", async () => {
    const folders = [SLOWER, STEADY].map((times) => tempFolder(gpuJob(times)));
    const [run, baseline] = await Promise.all(folders.map((folder) => server.upload(folder)));
    const args = ["--json", "--kernel-threshold", 2];
    const remote = await check(run.id, baseline.id, [...args, "--server", server.url]);
    const local = await check(...folders, args);
    const figures = ({ stdout }) => ({ ...JSON.parse(stdout), run: null, baseline: null });
    assert.equal(remote.status, 1, remote.stderr);
    assert.deepEqual(figures(remote), figures(local));
    const missing = await check("no such&run", baseline.id, ["--server", server.url]);
    assert.equal(missing.status, 2);
    assert.match(missing.stderr, /no such&run/);
  });

  test("it sends its token, waits for a run, and takes nothing else for a verdict", async (t) => {
    const waiting = [409, { code: "not_ready", detail: "still queued" }];
    const replies = [waiting, [200, { verdict: "regressed" }], waiting, [200, "<html>"], [200, {}]];
    const { url, requests } = await fakeServer(t, replies);
    const run = (...args) =>
      check("a", "b", ["--server", url, ...args], { env: { NPUSCOPE_TOKEN: "secret\n" } });
    assert.equal((await run()).status, 1);
    assert.equal(requests[1].headers.authorization, "Bearer secret");
    for (const message of [/still queued/, /not as npuscope does/, /no verdict/]) {
      const { status, stderr } = await run("--wait", 0);
      assert.equal(status, 2);
      assert.match(stderr, message);
    }
  });

  test("the commands of docs/ci.md work, on a server with tokens", async (t) => {
    const team = await startTeamServer(t);
    const cwd = tempFolder();
    const replace = { "https://npuscope.example.com": team.origin };
    const env = { NPUSCOPE_TOKEN: team.tokens.editor };
    const { stdout } = await runPage("ci.md", { cwd, env, replace });
    assert.match(stdout, /npuscope: regressed.*FlashAttentionScoreGrad/s);
    assert.match(readFileSync(join(cwd, "npuscope.md"), "utf8"), /^## npuscope: unchanged/);
    assert.match(readFileSync(join(cwd, "npuscope.xml"), "utf8"), /failures="0"/);
  });
});
