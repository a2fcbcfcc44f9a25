// Stores that are damaged or outdated are rebuilt from the originals, and no answer shows it.
import assert from "node:assert/strict";
import { existsSync, renameSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { entriesOf, tar } from "../support/archives.js";
import { eventually, startServer, useServer } from "../support/server.js";
import {
  flipByte,
  hangingRun,
  makeConclusionHang,
  outdateStore,
  outdateStores,
  runFolder,
  workersOf,
} from "./faults.js";
import { gpuJob } from "./gpu_job.js";
import { outcome } from "./raw_http.js";
import { rankFiles } from "./small_job.js";

const DAMAGES = {
  "has a flipped byte": (path) => flipByte(path, statSync(path).size >> 1),
  "is cut short": (path) => truncateSync(path, statSync(path).size >> 1),
  "is empty": (path) => writeFileSync(path, ""),
  "is missing": (path) => rmSync(path),
  "is outdated": outdateStore,
};

const STORES = {
  "a capture's store": (run) => `captures/${run.captures[0].id}.store`,
  "the run's store": () => "run.store",
  "the digest": () => "digest.store",
};

const CASES = Object.entries(STORES).flatMap(([store, pathOf]) =>
  Object.entries(DAMAGES).map(([how, damage]) => ({ name: `${store} ${how}`, pathOf, damage })),
);

const buildFolder = (server, run, build = 1) =>
  join(runFolder(server, run.id), "builds", `${build}`);

/** From each way in which stores are read: by a request, by a query's process, and by a trend. */
async function answersOf(server, run) {
  const json = { sql: "SELECT count(*), sum(duration_ns) FROM slice" };
  return {
    point: (await server.list("/trend")).find(({ id }) => id === run.id),
    comparison: await server.get("/compare", { baseline: run.id, run: run.id }),
    slices: await server.list(`${run.captures[0].url}/slices`),
    rows: (await server.expect(200, "POST", `${run.url}/sql`, { json })).rows,
  };
}

async function assertRebuilt(server, run, answers, revision, name) {
  assert.deepEqual(await answersOf(server, run), answers, name);
  assert.equal((await server.get(run.url)).revision, revision, name);
}

test("stores that were damaged while no server ran", async (t) => {
  const first = await startServer(t);
  const runs = await Promise.all(CASES.map(() => first.upload(rankFiles(0, 200))));
  const answers = await Promise.all(runs.map((run) => answersOf(first, run)));
  await first.stop();
  for (const [i, { pathOf, damage }] of CASES.entries()) {
    damage(join(buildFolder(first, runs[i]), pathOf(runs[i])));
  }
  const server = await startServer(t, { data: first.data });
  await Promise.all(
    CASES.map(({ name }, i) => assertRebuilt(server, runs[i], answers[i], 2, name)),
  );
});

describe("stores that are damaged while the server has them open", () => {
  const server = useServer();

  test("each kind of store, in each way", async () => {
    const run = await server.upload(rankFiles(0, 200));
    const answers = await answersOf(server, run);
    for (const [i, { name, pathOf, damage }] of CASES.entries()) {
      damage(join(buildFolder(server, run, i + 1), pathOf(run)));
      await assertRebuilt(server, run, answers, i + 2, name);
    }
  });

  test("a capture's store, between its reading and the conclusion", async () => {
    for (const files of [rankFiles(0), { ...rankFiles(0), ...rankFiles(1) }]) {
      const run = await hangingRun(server, files);
      const store = join(buildFolder(server, run, 2), STORES["a capture's store"](run));
      DAMAGES["has a flipped byte"](store);
      run.mend();
      process.kill(run.pid, "SIGKILL");
      const { revision, error, failed_capture_count } = await server.settled(run.id);
      assert.deepEqual([revision, error, failed_capture_count], [2, null, 0]);
      assert.equal((await server.get(run.captures[0].url)).slices, 3);
    }
  });

  test("the whole revision is removed, and many ask at once", async () => {
    const run = await server.upload(rankFiles(0, 200));
    const answers = await answersOf(server, run);
    await eventually(() => !existsSync(join(buildFolder(server, run), "work")));
    rmSync(buildFolder(server, run), { recursive: true });
    await Promise.all([1, 2, 3, 4].map(() => assertRebuilt(server, run, answers, 2)));
  });
});

test("what unpacking skipped is still told after an upgrade", async (t) => {
  const first = await startServer(t);
  const link = { name: "link", type: "2", link: "elsewhere" };
  const run = await first.upload(tar([...entriesOf(rankFiles(0)), link]));
  assert.equal(run.warnings[0].code, "skipped_entry");
  await first.stop();
  outdateStores(first.data);
  const server = await startServer(t, { data: first.data });
  await server.get(run.captures[0].url);
  const { revision, warnings } = await server.get(run.url);
  assert.deepEqual([revision, warnings], [2, run.warnings]);
});

test("after an upgrade a trend rebuilds its runs from the newest, and yields to a run that is opened", async (t) => {
  const first = await startServer(t);
  const runs = [];
  for (let i = 0; i < 6; i++) {
    runs.push(await first.upload(rankFiles(0)));
  }
  await first.stop();
  outdateStores(first.data);
  const server = await startServer(t, { data: first.data, args: ["--workers", 1] });
  const statesOf = async () =>
    (await server.list("/runs")).map((run) => `${run.state} ${run.revision}`).reverse();
  const [old, fresh] = ["ready 1", "ready 2"];

  const mend = makeConclusionHang(server, runs[3].id);
  const whole = server.get("/trend");
  await eventually(async () => (await statesOf())[3] === "running 1");
  const pid = await eventually(() => workersOf(server, "concluding")[0]);
  await server.get(runs[0].captures[0].url);
  assert.deepEqual(await statesOf(), [fresh, old, old, "running 1", fresh, fresh]);
  mend();
  process.kill(pid, "SIGKILL");
  await whole;
  await eventually(async () => (await statesOf()).every((state) => state === fresh));
  const points = await server.list("/trend");
  assert.deepEqual(
    points.map(({ ranks, rebuilding }) => [ranks !== null, rebuilding]),
    runs.map(() => [true, false]),
  );
});

test("after an upgrade the newest page of a trend rebuilds only what it rests on", async (t) => {
  const first = await startServer(t);
  for (let i = 0; i < 6; i++) {
    await first.upload(gpuJob([500]));
  }
  await first.stop();
  outdateStores(first.data);
  const server = await startServer(t, { data: first.data });
  await server.get("/trend", { limit: 1, sort: "-created_ns" });
  const revisions = (await server.list("/runs")).map(({ revision }) => revision);
  assert.deepEqual([revisions[0], ...revisions.slice(3)], [2, 1, 1, 1]);
});

test("a build that an upgrade interrupted starts again", async (t) => {
  const first = await startServer(t);
  const run = await hangingRun(first);
  await first.stop();
  run.mend();
  outdateStores(first.data);
  const server = await startServer(t, { data: first.data });
  const { revision, error } = await server.settled(run.id);
  assert.deepEqual([revision, error], [2, null]);
  assert.equal((await server.get(run.captures[0].url)).slices, 3);
});

test("a run that a crash left in staging is moved in", async (t) => {
  const first = await startServer(t);
  const run = await first.upload(rankFiles(0));
  await first.stop();
  renameSync(runFolder(first, run.id), join(first.data, "staging", run.id));
  const server = await startServer(t, { data: first.data });
  assert.equal((await server.get(run.captures[0].url)).slices, 3);
  assert.equal((await server.get(run.url)).revision, 1);
});

test("a store that cannot be rebuilt fails once", async (t) => {
  const first = await startServer(t);
  const run = await first.upload(rankFiles(0));
  await first.stop();
  rmSync(runFolder(first, run.id), { recursive: true });
  const server = await startServer(t, { data: first.data });
  assert.equal(outcome(await server.request("GET", run.captures[0].url)), "409 run_failed");
  assert.equal((await server.get(run.url)).state, "failed");
});
