// A disk that is really full, at each stage that writes. --min-free-bytes is at its least, so that it
// is the writes themselves that fail.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { copyFileSync, mkdirSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { entriesOf, tar } from "../support/archives.js";
import { tempFolder } from "../support/program.js";
import { eventually } from "../support/server.js";
import { createToken } from "../support/tokens.js";
import {
  assertStoredFiles,
  CRASHABLE,
  catchWorker,
  hangingRun,
  makeConclusionHang,
  runFolder,
  storedFiles,
  workersOf,
} from "./faults.js";
import { openRequest, outcome } from "./raw_http.js";
import { MIB, mountSmallDisk, whyNoSmallDisk } from "./small_disk.js";
import { rankFiles, traceOf } from "./small_job.js";

const skip = whyNoSmallDisk();
const WAIT = { query: { wait: true } };
const assertFull = (reply) => assert.equal(outcome(reply), "507 disk_full", reply.text);
const slicesOf = async (server, id) =>
  (await server.list(`/runs/${id}/captures`)).map(({ slices }) => slices);

/**
 * Runs `play` with a server that has one stored run. That run must come through unharmed, also for
 * the next server, and with room again a new upload must work.
 */
function diskTest(name, play, args = []) {
  test(name, { skip }, async (t) => {
    const disk = await mountSmallDisk(t, 96 * MIB);
    const start = () =>
      disk.startServer({ env: CRASHABLE, args: ["--min-free-bytes", 1, ...args] });
    const scene = { disk, start, server: await start() };
    const stored = await scene.server.upload(rankFiles(0, 7));
    await play(Object.assign(scene, { stored }));

    assert.deepEqual(await slicesOf(scene.server, stored.id), [7]);
    disk.makeRoom();
    assert.equal((await scene.server.upload(rankFiles(0, 2))).captures[0].slices, 2);
    await scene.server.stop();
    assert.deepEqual(await slicesOf(await start(), stored.id), [7]);
  });
}

/** Uses up what room the catalogue has in its own files, and gives the refusal. */
async function fillCatalogue(server, run) {
  for (let notes = 0; ; notes++) {
    const json = { text: "x".repeat(4000) };
    const reply = await server.request("POST", `${run.url}/notes`, { json });
    if (reply.status !== 201) {
      assertFull(reply);
      while (
        (await server.request("PATCH", run.url, { json: { name: `${notes++}` } })).status < 300
      );
      return;
    }
  }
}

diskTest("an upload: before it starts, on its way, and as a form", async ({ disk, server }) => {
  const before = storedFiles(server).filter((path) => !path.includes("/work/"));
  const noise = randomBytes(3 * MIB);
  disk.fill();
  assertFull(await server.send(traceOf(3)));
  disk.fill(MIB);
  assertFull(await server.send(noise));
  const body = new FormData();
  body.append("a", new Blob([traceOf(3)]), "a.json");
  body.append("b", new Blob([noise]), "b.bin");
  assertFull(await server.request("POST", "/runs", { body }));
  await assertStoredFiles(server, before);
  assert.equal((await server.list("/runs")).length, 1);
});

diskTest("a trace that is being read while it arrives", async ({ disk, server }) => {
  const before = storedFiles(server).filter((path) => !path.includes("/work/"));
  const trace = traceOf(150_000);
  const { sending, reply } = openRequest(server, "POST", "/api/v1/runs");
  await new Promise((flushed) => sending.write(trace.subarray(0, 5 * MIB), flushed));
  catchWorker(server, "--ahead=true");
  disk.fill();
  sending.end(trace.subarray(5 * MIB));
  assertFull(await reply);
  await assertStoredFiles(server, before);
});

diskTest("a piece of a resumable upload, which then goes on", async ({ disk, server }) => {
  const { id } = await server.expect(201, "POST", "/uploads");
  const trace = traceOf(3, randomBytes(MIB).toString("hex"));
  const put = (offset, end) =>
    server.request("PUT", `/uploads/${id}/files`, {
      query: { path: "t.json", offset, size: trace.length },
      body: trace.subarray(offset, end),
    });
  assert.equal((await put(0, MIB)).status, 200);
  disk.fill(MIB);
  assertFull(await put(MIB));
  assert.equal((await server.get(`/uploads/${id}`)).files[0].size_bytes, MIB);
  disk.makeRoom();
  assert.equal((await put(MIB)).body.whole, true);
  await server.expect(201, "POST", `/uploads/${id}/complete`, WAIT);
  assert.deepEqual(await slicesOf(server, id), [3]);
  disk.fill();
});

/** The run fails and leaves no working file; with room, its originals are enough for another try. */
async function failThenSucceed({ disk, server }, body, leftBytes, cause, slices) {
  disk.fill(leftBytes);
  const reply = await server.send(body);
  assertFull(reply);
  assert.match(reply.body.detail, cause);
  const { id, state } = reply.body;
  assert.equal(state, "failed");
  const isClean = () => !storedFiles(server).some((path) => path.includes(`${id}/builds/`));
  await eventually(isClean, "the failed build to go");
  disk.makeRoom();
  await server.expect(201, "POST", `/runs/${id}/analyses`, WAIT);
  assert.deepEqual(await slicesOf(server, id), slices);
  disk.fill();
}

diskTest("unpacking", (scene) => {
  const archive = gzipSync(tar(entriesOf(rankFiles(0, 9))));
  return failThenSucceed(scene, archive, MIB, /no room to unpack/, [9]);
});

diskTest("writing a store", (scene) =>
  failThenSucceed(scene, traceOf(50_000), MIB, /\.store/, [50_000]),
);

diskTest(
  "spilling",
  (scene) => {
    const trace = gzipSync(traceOf(1, "n".repeat(14e6)));
    return failThenSucceed(scene, trace, MIB, /working files/, [1]);
  },
  ["--worker-memory-bytes", "32MiB"],
);

diskTest("a second analysis, which leaves the first in place", async ({ disk, server, stored }) => {
  const run = await server.upload(traceOf(50_000));
  await eventually(() => !storedFiles(server).some((path) => path.includes("/work/")));
  disk.fill(MIB);
  const json = { settings: { step_pattern: "op1" } };
  assertFull(await server.request("POST", `${run.url}/analyses`, { ...WAIT, json }));
  assert.deepEqual(await slicesOf(server, run.id), [50_000]);
  assert.equal((await server.get(stored.url)).state, "ready");
});

diskTest("a failure is recorded though nothing else can be", async (scene) => {
  const { disk, server, stored } = scene;
  const run = await hangingRun(server);
  disk.fill();
  await fillCatalogue(server, stored);
  process.kill(run.pid, "SIGSEGV");
  assert.equal((await server.settled(run.id)).error.code, "worker_crashed");
});

diskTest("a client that waits is told when the queue stalls, which then goes on", async (scene) => {
  const { disk, server, stored } = scene;
  const run = await server.upload(rankFiles(0));
  const mend = makeConclusionHang(server, run.id);
  let reply;
  const waiting = server.request("POST", `${run.url}/analyses`, WAIT).then((got) => {
    reply = got;
  });
  await eventually(() => workersOf(server, "concluding").length, "the conclusion");
  disk.fill();
  await fillCatalogue(server, stored);
  // The catalogue may have a page left, so one lost worker need not be enough.
  const killed = new Set();
  await eventually(() => {
    for (const pid of workersOf(server, "concluding").filter((pid) => !killed.has(pid))) {
      process.kill(pid, "SIGKILL");
      killed.add(pid);
    }
    return reply;
  }, "the reply");
  await waiting;
  assertFull(reply);
  assert.equal(reply.body.id, run.id);
  assert.match(reply.body.detail, /is kept/);
  mend();
  disk.makeRoom();
  assert.equal((await server.settled(run.id)).revision, 2);
  disk.fill();
});

diskTest("a job that is interrupted is not lost", async ({ disk, server, stored }) => {
  const run = await hangingRun(server);
  disk.fill();
  await fillCatalogue(server, stored);
  run.mend();
  const { status } = await server.request("POST", `${run.url}/analyses`);
  assert.ok([202, 507].includes(status)); // Giving the job back may have left room for another.
  disk.makeRoom();
  await server.settled(run.id); // Either way it ends, if perhaps for lack of room.
  disk.fill();
});

diskTest(
  "the catalogue: a change is made in whole or refused",
  async ({ disk, server, stored }) => {
    disk.fill();
    await fillCatalogue(server, stored);
    const before = await server.get(stored.url);
    assertFull(await server.request("PATCH", stored.url, { json: { labels: { a: "b" } } }));
    assertFull(await server.request("PUT", "/baselines/main", { json: { run: stored.id } }));
    assertFull(await server.request("POST", `${stored.url}/analyses`));
    assertFull(await server.request("POST", "/uploads"));
    assert.deepEqual(await server.get(stored.url), before);
    assert.equal((await server.list(`${stored.url}/notes`)).length, before.note_count);
  },
);

diskTest("deleting runs and uploads is the way out", async ({ disk, server, stored }) => {
  const runs = [await server.upload(traceOf(1)), await server.upload(traceOf(2))];
  const [open, completed] = [
    await server.expect(201, "POST", "/uploads"),
    await server.expect(201, "POST", "/uploads"),
  ].map(({ id }) => `/uploads/${id}`);
  await server.expect(200, "PUT", `${completed}/files?path=t.json`, { body: traceOf(3) });
  await server.expect(201, "POST", `${completed}/complete`, WAIT);
  for (const url of [open, completed, ...runs.map((run) => run.url)]) {
    disk.fill();
    await fillCatalogue(server, stored);
    await server.expect(204, "DELETE", url);
    await server.expect(404, "GET", url);
  }
});

test("an admin can sign in, in order to delete", { skip }, async (t) => {
  const disk = await mountSmallDisk(t, 96 * MIB);
  const prepared = tempFolder();
  const token = await createToken(prepared, "admin", "admin");
  mkdirSync(disk.data);
  copyFileSync(join(prepared, "catalog.db"), join(disk.data, "catalog.db"));
  const server = await disk.startServer({ args: ["--auth"], token });
  const run = await server.upload(traceOf(3));
  disk.fill();
  await fillCatalogue(server, run);
  await server.expect(200, "POST", "/session", { json: { token } });
});

for (const signal of ["SIGTERM", "SIGKILL"]) {
  diskTest(`starting, after ${signal} with a job under way`, async (scene) => {
    const { disk, stored } = scene;
    const run = await hangingRun(scene.server);
    disk.fill();
    await fillCatalogue(scene.server, stored);
    await scene.server.stop(signal);
    disk.fill();

    scene.server = await scene.start();
    assert.deepEqual(await slicesOf(scene.server, stored.id), [7]);
    assertFull(await scene.server.send(randomBytes(2 * MIB)));
    await scene.server.expect(204, "DELETE", `/runs/${run.id}`);
  });
}

diskTest("a rebuild that found no room is made once there is some", async (scene) => {
  const run = await scene.server.upload(traceOf(50_000));
  await scene.server.stop();
  const store = `builds/1/captures/${run.captures[0].id}.store`;
  truncateSync(join(runFolder(scene.server, run.id), store), 10);
  scene.server = await scene.start();
  scene.disk.fill(MIB);
  assertFull(await scene.server.request("GET", `${run.url}/captures`));
  scene.disk.makeRoom();
  assert.deepEqual(await slicesOf(scene.server, run.id), [50_000]);
  scene.disk.fill();
});
