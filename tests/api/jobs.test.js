import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { listFiles } from "../support/program.js";
import { seededRandom } from "../support/random.js";
import { eventually, startServer, useServer } from "../support/server.js";
import {
  catchWorker,
  isAlive,
  makeConclusionHang,
  runFolder,
  storedFiles,
  workersOf,
} from "./faults.js";
import { openRequest, outcome } from "./raw_http.js";
import { rankFiles, traceOf } from "./small_job.js";

/** A ready run whose second analysis hangs in the worker `pid`. */
async function hangingRun(server, files = rankFiles(0)) {
  const run = await server.upload(files);
  const mend = makeConclusionHang(server, run.id);
  await server.expect(202, "POST", `${run.url}/analyses`);
  return { ...run, mend, pid: catchWorker(server, "concluding") };
}

describe("workers", () => {
  // Without this the sanitizer, not the kernel, would answer the signal that stands for a crash.
  const env = { ASAN_OPTIONS: "handle_segv=0" };
  const server = useServer({ args: ["--workers", 1], env });

  test("the old revision is served meanwhile, and stays after a cancel", async () => {
    const run = await hangingRun(server);
    const during = await server.get(run.url);
    assert.deepEqual([during.state, during.stage, during.revision], ["running", "concluding", 1]);
    assert.ok(during.progress > 0.5 && during.progress < 1);
    assert.equal((await server.get(run.captures[0].url)).slices, 3);

    const after = await server.expect(200, "POST", `${run.url}/cancel`);
    assert.deepEqual([after.state, after.error.code, after.revision], ["ready", "cancelled", 1]);
    assert.ok(!isAlive(run.pid) && !existsSync(join(runFolder(server, run.id), "builds/2")));
    assert.equal((await server.get(run.captures[0].url)).slices, 3);
  });

  test("a small upload passes a large one, which a delete then ends", async () => {
    const noise = execFileSync("head", ["-c", "17000000", "/dev/urandom"], { maxBuffer: 1e8 });
    const large = await hangingRun(server, { ...rankFiles(0), "noise.bin": noise });
    assert.equal((await server.upload(rankFiles(1))).state, "ready");
    const { body: next } = await server.send({ ...rankFiles(0), noise }, { wait: false });
    assert.equal((await server.get(`/runs/${next.id}`)).state, "queued");
    assert.equal((await server.expect(200, "POST", `/runs/${next.id}/cancel`)).state, "cancelled");

    await server.expect(204, "DELETE", large.url);
    assert.ok(!isAlive(large.pid) && !existsSync(runFolder(server, large.id)));
    await server.expect(201, "POST", `/runs/${next.id}/analyses`, { query: { wait: true } });
  });

  test("a newer analysis replaces the one under way", async () => {
    const run = await hangingRun(server);
    run.mend();
    const query = { wait: true };
    assert.equal((await server.expect(201, "POST", `${run.url}/analyses`, { query })).revision, 2);
    assert.ok(!isAlive(run.pid));
  });

  test("a crash fails its capture alone", async () => {
    const files = { ...rankFiles(0, 100_000), ...rankFiles(1) };
    const { body } = await server.send(files, { wait: false });
    process.kill(catchWorker(server, "--item-count=1", "--first-item=0"), "SIGSEGV");
    assert.equal((await server.settled(body.id)).state, "ready");
    const captures = await server.list(`/runs/${body.id}/captures`);
    assert.deepEqual(
      captures.map(({ error }) => error?.code),
      [undefined, "worker_crashed"],
    );
  });

  test("small captures share workers, and are read one by one after a crash", async () => {
    const ranks = Array.from({ length: 16 }, (_, rank) => rankFiles(rank, rank ? 3 : 100_000));
    const { body } = await server.send(Object.assign({}, ...ranks), { wait: false });
    process.kill(catchWorker(server, "--item-count=2", "--first-item=0"), "SIGSEGV");
    const run = await server.settled(body.id);
    assert.deepEqual([run.rank_count, run.failed_capture_count], [16, 0]);
  });

  test("a killed worker is started again, but not for ever", async () => {
    const run = await hangingRun(server);
    const killed = new Set();
    const { error } = await eventually(async () => {
      for (const pid of workersOf(server, "concluding").filter((pid) => !killed.has(pid))) {
        process.kill(pid, "SIGKILL");
        killed.add(pid);
      }
      const now = await server.get(run.url);
      return now.state === "ready" && now;
    });
    assert.deepEqual([error.code, killed.size], ["worker_lost", 8]);
  });
});

describe("restarts", () => {
  for (const signal of ["SIGTERM", "SIGKILL"]) {
    test(`after ${signal} workers are gone, and the next server finishes the job`, async (t) => {
      const first = await startServer(t);
      const run = await hangingRun(first);
      const { sending } = openRequest(first, "POST", "/api/v1/runs");
      sending.write(traceOf(3));
      await eventually(() => storedFiles(first).some((path) => path.startsWith("staging")));
      await first.stop(signal);
      await eventually(() => !isAlive(run.pid), "the worker to die");
      run.mend();

      const server = await startServer(t, { data: first.data });
      const { revision, error } = await server.settled(run.id);
      assert.deepEqual([revision, error], [2, null]);
      await server.stop();
      assert.deepEqual(storedFiles(server), [
        `runs/${run.id}/builds/2/captures/${run.captures[0].id}.store`,
        `runs/${run.id}/builds/2/digest.store`,
        `runs/${run.id}/builds/2/run.store`,
        ...Object.keys(rankFiles(0))
          .map((path) => `runs/${run.id}/files/${path}`)
          .sort(),
      ]);
    });
  }

  test("kill -9 at seeded moments loses no acknowledged run", async (t) => {
    const random = seededRandom(11);
    const rounds = Number(process.env.NPUSCOPE_KILLS ?? 6);
    const slices = new Map();
    let data;
    for (let round = 1; round <= rounds; round++) {
      const server = await startServer(t, { data });
      data = server.data;
      const files = { ...rankFiles(0, round), ...rankFiles(1, round) };
      slices.set((await server.send(files, { wait: false })).body.id, round);
      await sleep(random.between(0, 300));
      await server.stop("SIGKILL");
    }
    const server = await startServer(t, { data });
    for (const [id, count] of slices) {
      assert.equal((await server.settled(id)).revision, 1);
      const captures = await server.list(`/runs/${id}/captures`);
      assert.deepEqual([captures[0].slices, captures[1].slices], [count, count]);
    }
    await server.stop();
    assert.equal(storedFiles(server).length, rounds * 9, storedFiles(server).join("\n"));
  });

  test("stores that are damaged, outdated or lost are rebuilt", async (t) => {
    const first = await startServer(t);
    const runs = await Promise.all([1, 2, 3, 4].map((count) => first.upload(rankFiles(0, count))));
    await first.stop();
    const build = (index) => join(runFolder(first, runs[index].id), "builds/1");
    const flip = (path, at) => {
      const bytes = readFileSync(path);
      bytes[at] ^= 0x40;
      writeFileSync(path, bytes);
    };
    flip(join(build(0), listFiles(build(0))[0]), 300);
    flip(join(build(1), "run.store"), 12); // The version of the analyses.
    rmSync(build(2), { recursive: true });
    // As a crash leaves it between a commit and the rename that follows.
    renameSync(runFolder(first, runs[3].id), join(first.data, "staging", runs[3].id));

    const server = await startServer(t, { data: first.data });
    for (const [index, run] of runs.entries()) {
      assert.equal((await server.get(run.captures[0].url)).slices, index + 1);
      assert.equal((await server.get(run.url)).revision, index < 3 ? 2 : 1);
    }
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
});
