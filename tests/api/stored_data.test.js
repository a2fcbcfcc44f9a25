// Under default settings no run is lost or shown to other accounts, and damage is told as damage.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  chmodSync,
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { listFiles, projectRoot, runProgram, tempFolder } from "../support/program.js";
import { eventually, startServer, useServer } from "../support/server.js";
import { assertOriginals } from "./download.js";
import { flipByte, runFolder } from "./faults.js";
import { outcome } from "./raw_http.js";
import { rankFiles, traceOf } from "./small_job.js";

const TRACE = "files/rank0_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json";

const cutInHalf = (path) => truncateSync(path, statSync(path).size >> 1);
const namesOf = async (server) => (await server.list("/runs")).map(({ name }) => name);
const tryToServe = (data) => runProgram(["serve", "--listen", "127.0.0.1:0", "--data", data]);
const push = (server, folder, ...more) =>
  runProgram(["push", folder, "--server", server.url, ...more]);

async function backUp(data) {
  const parent = tempFolder();
  const target = join(parent, "backup");
  return { parent, target, ...(await runProgram(["backup", target, "--data", data])) };
}

function folderOfFirstRelease() {
  const data = tempFolder();
  execFileSync("tar", ["-xJf", join(projectRoot, "tests/upgrade/0.1.0/data.tar.xz"), "-C", data]);
  return data;
}

test("retention takes failed uploads first, and spares the newest results and open runs", async (t) => {
  const first = await startServer(t);
  const { data } = first;
  const node = tempFolder(rankFiles(0));
  assert.equal((await push(first, node, "--name", "keyed", "--key", "job-1")).status, 0);
  assert.equal((await push(first, node, "--name", "pushed")).status, 0);
  await first.expect(201, "POST", "/uploads", { json: { name: "arriving" } });
  await first.upload(rankFiles(0), { name: "good" });
  await first.send(Buffer.from("hello"), { name: "failed" });
  const total = (await first.list("/runs")).reduce((sum, run) => sum + run.size_bytes, 0);
  await first.stop();

  let server;
  for (const [bytes, left] of [
    [total - 1, ["good", "arriving", "pushed", "keyed"]],
    [1, ["good", "arriving", "keyed"]],
  ]) {
    await server?.stop();
    server = await startServer(t, { data, args: ["--retain-bytes", bytes] });
    await eventually(async () => (await namesOf(server)).length <= left.length);
    assert.deepEqual(await namesOf(server), left);
  }
  const { stdout } = await push(server, tempFolder(rankFiles(1)), "--key", "job-1");
  assert.equal((await server.get(`/runs/${stdout.trim().split("/").at(-1)}`)).rank_count, 2);
});

describe("an original that is damaged on the server", () => {
  const server = useServer();
  const DAMAGES = [
    [cutInHalf, /trace_view.json has \d+ bytes in place of \d+/],
    [(path) => flipByte(path, 100), /trace_view.json does not match its hash/],
    [rmSync, /trace_view.json is missing/],
  ];

  test("fails a backup and a new analysis, and leaves the revision as it was", async () => {
    const sound = await server.upload(rankFiles(1));
    const run = await server.upload(rankFiles(0, 200), { name: "hurt" });
    const path = join(runFolder(server, run.id), TRACE);
    const original = readFileSync(path);
    const analyse = () => server.request("POST", `${run.url}/analyses?wait=true`);
    for (const [damage, fault] of DAMAGES) {
      damage(path);
      const { status, stderr, parent, target } = await backUp(server.data);
      assert.deepEqual([status, existsSync(target)], [1, false]);
      assert.match(stderr, RegExp(`run ${run.id}, "hurt": .*${fault.source}`));
      const [rest] = readdirSync(parent);
      assert.match(rest, /^backup\.incomplete-/);
      assert.ok(existsSync(join(parent, rest, "runs", sound.id, "files")));

      const reply = await analyse();
      assert.equal(outcome(reply), "422 original_damaged");
      assert.match(reply.body.detail, fault);
      const { state, revision } = await server.get(run.url);
      assert.deepEqual([state, revision], ["ready", 1]);
      assert.equal((await server.get(run.captures[0].url)).slices, 200);
      writeFileSync(path, original);
    }
    assert.equal((await analyse()).body.revision, 2);
    assert.match((await backUp(server.data)).stdout, /Copied 2 runs/);

    rmSync(runFolder(server, run.id), { recursive: true });
    const { status, stderr } = await backUp(server.data);
    assert.equal(status, 1);
    assert.match(stderr, /"hurt": its folder is missing/);
  });

  test("is not mistaken for one that its sender has replaced or extended", async () => {
    const { id } = await server.expect(201, "POST", "/uploads");
    const put = (body, offset) =>
      server.expect(200, "PUT", `/uploads/${id}/files`, {
        query: { path: "t.json", offset },
        body,
      });
    const slices = async () => {
      await server.expect(201, "POST", `/uploads/${id}/complete?wait=true`);
      return (await server.list(`/runs/${id}/captures`))[0].slices;
    };
    await put(traceOf(9), 0);
    assert.equal(await slices(), 9);
    const trace = traceOf(6);
    const cut = trace.indexOf("},") + 1;
    await put(trace.subarray(0, cut), 0);
    assert.equal(await slices(), 1);
    await put(trace.subarray(cut), cut);
    assert.equal((await server.request("POST", `/runs/${id}/analyses?wait=true`)).body.error, null);
    assert.equal(await slices(), 6);
  });

  test("two pushes with one key and one path: one fails, unless the files are the same", async () => {
    for (const [key, counts, statuses] of [
      ["different", [3000, 4000], [0, 1]],
      ["same", [3000, 3000], [0, 0]],
    ]) {
      const files = counts.map((count) => ({ "trace.json": traceOf(count) }));
      const results = await Promise.all(
        files.map((one) => push(server, tempFolder(one), "--key", key)),
      );
      assert.deepEqual(results.map(({ status }) => status).sort(), statuses, results[0].stderr);
      const winner = results.findIndex(({ status }) => status === 0);
      const id = results[winner].stdout.trim().split("/").at(-1);
      await assertOriginals(server, id, files[winner]);
      assert.match(
        results[1 - winner].stderr,
        key === "same" ? /.*/ : /another trace.json.*--prefix/,
      );
    }
  });

  test("with replace=false, a file that is whole stays", async () => {
    const { id } = await server.expect(201, "POST", "/uploads");
    const query = { path: "t.json", offset: 0, replace: false };
    const put = (body) => server.request("PUT", `/uploads/${id}/files`, { query, body });
    assert.equal((await put(traceOf(2))).status, 200);
    assert.equal(outcome(await put(traceOf(3))), "409 path_conflict");
    await server.expect(201, "POST", `/uploads/${id}/complete?wait=true`);
    await assertOriginals(server, id, { "t.json": traceOf(2) });
  });
});

test("a backup of a folder without hashes still finds cut and missing originals", async () => {
  const { status, stdout, stderr } = await backUp(folderOfFirstRelease());
  assert.equal(status, 0, stderr);
  assert.match(stdout, /had no hashes yet/);
  for (const damage of [cutInHalf, rmSync]) {
    const data = folderOfFirstRelease();
    const path = listFiles(data).find((one) => /\/files\/.*trace_view.json$/.test(one));
    damage(join(data, path));
    const result = await backUp(data);
    assert.equal(result.status, 1, path);
    assert.ok(result.stderr.includes(`run ${path.split("/")[1]}`), result.stderr);
  }
});

test("a backup fails while the shared folder is away", async (t) => {
  const shared = join(tempFolder(), "shared");
  const server = await startServer(t, { args: ["--shared-dir", shared] });
  await server.upload(rankFiles(0));
  await server.stop();
  renameSync(shared, `${shared}-away`);
  const { status, stderr, parent } = await backUp(server.data);
  assert.deepEqual([status, readdirSync(parent)], [1, []]);
  assert.match(stderr, /may not be mounted/);
});

test("without its catalogue a server refuses to start, and `recover` lists the runs again", async (t) => {
  let server = await startServer(t);
  const { data } = server;
  const catalog = join(data, "catalog.db");
  const older = join(tempFolder(), "catalog.db");
  const runs = [await server.upload(rankFiles(0, 5), { name: "first" })];
  await server.stop();
  copyFileSync(catalog, older);
  server = await startServer(t, { data });
  runs.push(await server.upload(rankFiles(1, 7)));
  assert.match((await runProgram(["recover", "--data", data])).stderr, /another npuscope/);
  await server.stop();

  copyFileSync(older, catalog);
  assert.match((await backUp(data)).stderr, RegExp(`run ${runs[1].id}: the catalogue has lost it`));
  server = await startServer(t, { data });
  await server.stop();
  assert.match(server.output.stderr, /lacks 1 of the runs.*npuscope recover/);

  for (const lose of [(path) => writeFileSync(path, ""), rmSync]) {
    lose(catalog);
    const { status, stderr } = await tryToServe(data);
    assert.equal(status, 1);
    assert.match(stderr, /runs\/ holds 2.*npuscope recover --data/);
  }
  assert.match((await runProgram(["recover", "--data", data])).stdout, /Recovered 2 runs/);
  server = await startServer(t, { data });
  for (const run of runs) {
    const { state, kept } = await server.settled(run.id);
    assert.deepEqual([state, kept], ["ready", true]);
    assert.equal((await server.get(run.captures[0].url)).slices, run.captures[0].slices);
  }
});

describe("other accounts can read nothing", () => {
  const rightsOfOthers = (...path) => statSync(join(...path)).mode & 0o077;

  test("of a data folder that an earlier version left open", async (t) => {
    const data = folderOfFirstRelease();
    execFileSync("chmod", ["-R", "go+rX", data]);
    await startServer(t, { data });
    assert.deepEqual(
      [".", ...readdirSync(data)].filter((name) => rightsOfOthers(data, name)),
      [],
    );
  });

  test("of a new one, or in a shared folder, whose other contents are left alone", async (t) => {
    const shared = tempFolder({ "theirs/file": "" });
    for (const name of [".", "theirs"]) {
      chmodSync(join(shared, name), 0o755);
    }
    const server = await startServer(t, { args: ["--shared-dir", shared] });
    const run = await server.upload(rankFiles(0));
    assert.deepEqual(
      [".", "theirs", "runs", "staging", `runs/${run.id}/${TRACE}`].map((name) =>
        rightsOfOthers(shared, name),
      ),
      [0o055, 0o055, 0, 0, 0],
    );
    assert.equal(rightsOfOthers(server.data), 0);
  });
});
