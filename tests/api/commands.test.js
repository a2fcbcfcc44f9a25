import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { listFiles, runProgram, tempFolder } from "../support/program.js";
import { startServer, tarOf } from "../support/server.js";
import { rankFiles, traceOf } from "./small_job.js";

async function assertFails(args, status, message) {
  const result = await runProgram(args);
  assert.deepEqual([result.status, result.stdout], [status, ""], result.stderr);
  assert.match(result.stderr, message);
}

test("help and version", async () => {
  assert.match((await runProgram(["--version"])).stdout, /^npuscope \d+\.\d+\.\d+\n$/);
  assert.match((await runProgram(["--help"])).stdout, /analyze.*demo.*serve/s);
  assert.match((await runProgram(["serve", "--help"])).stdout, /--max-upload-bytes.*\n.*100GB/);
});

test("a mistake in the words is named, with status 2", async () => {
  await assertFails(["frobnicate"], 2, /no command "frobnicate"/);
  await assertFails(["analyze"], 2, /needs PATH/);
  await assertFails(["analyze", "a", "b"], 2, /"b" is one operand too many/);
  await assertFails(["serve", "--colour"], 2, /no option --colour/);
  await assertFails(["serve", "--data"], 2, /--data needs a value/);
  await assertFails(["serve", "--workers=0"], 2, /--workers must be at least 1/);
  await assertFails(["serve", "--max-upload-bytes=99999999999TB"], 2, /takes a whole number/);
});

test("analyze takes a folder, an archive or a file, and leaves nothing behind", async () => {
  const folder = tempFolder(rankFiles(3, 5));
  const loose = tempFolder({ "a.tgz": gzipSync(tarOf(folder)), "t.json": traceOf(5) });
  const TMPDIR = tempFolder();
  for (const path of [folder, join(loose, "a.tgz"), join(loose, "t.json")]) {
    const { stdout, stderr } = await runProgram(["analyze", path, "--json"], { env: { TMPDIR } });
    assert.equal(JSON.parse(stdout).captures[0].slices, 5, stderr);
  }
  assert.deepEqual(readdirSync(TMPDIR), []);
  assert.deepEqual(listFiles(folder), Object.keys(rankFiles(3)).sort());
  await assertFails(["analyze", join(folder, "none")], 1, /cannot read .*none/);
  await assertFails(["analyze", tempFolder({ "a.txt": "hi" })], 1, /no profile was found/);
  await assertFails(["analyze", folder, "--set", "colour=red"], 1, /colour/);
});

test("analyze --json has a section for each analysis", async () => {
  const { stdout } = await runProgram(["analyze", tempFolder(rankFiles(0)), "--json"]);
  const { captures, cluster } = JSON.parse(stdout);
  const { idle, memory } = captures[0];
  for (const rows of [idle.steps, idle.gaps, memory.series, memory.modules, cluster.blame]) {
    assert.ok(Array.isArray(rows));
  }
  assert.equal(cluster.ranks[0].capture, captures[0].id);
});

test("serve imports each path once, and again when it has changed", async (t) => {
  const folder = tempFolder(rankFiles(0, 2000));
  const file = join(tempFolder({ "t.json": traceOf(4) }), "t.json");
  const options = { data: join(folder, "data"), args: [folder, file] };
  const importAll = async () => {
    const server = await startServer(t, options);
    const slices = [];
    for (const { id } of await server.list("/runs")) {
      await server.settled(id);
      slices.push(...(await server.list(`/runs/${id}/captures`)).map((c) => c.slices));
    }
    await server.stop();
    return slices;
  };
  assert.deepEqual(await importAll(), [4, 2000]);
  assert.deepEqual(await importAll(), [4, 2000]);
  writeFileSync(file, traceOf(6));
  assert.deepEqual(await importAll(), [6, 4, 2000]);
});

test("serve refuses what it cannot do safely", async (t) => {
  const server = await startServer(t);
  const serve = (data, listen, ...rest) => ["serve", "--data", data, "--listen", listen, ...rest];
  await assertFails(serve(server.data, "127.0.0.1:0"), 1, /another npuscope is serving/);
  await assertFails(serve(tempFolder(), new URL(server.origin).host), 1, /already in use/);
  await assertFails(serve(tempFolder(), "0.0.0.0:0"), 1, /not a loopback address/);
  await assertFails(serve(tempFolder(), "127.0.0.1:0", join(server.data, "x")), 1, /cannot import/);
  await server.stop();
  execFileSync("sqlite3", [join(server.data, "catalog.db"), "PRAGMA user_version = 999"]);
  await assertFails(serve(server.data, "127.0.0.1:0"), 1, /a later version/);
});
