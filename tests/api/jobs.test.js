import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { runProgram } from "../support/program.js";
import { eventually, startServer, useServer } from "../support/server.js";
import {
  assertStoredFiles,
  CRASHABLE,
  catchWorker,
  hangingRun,
  isAlive,
  makeReadingHang,
  runFolder,
  storedFiles,
  workersOf,
} from "./faults.js";
import { openRequest } from "./raw_http.js";
import { rankFiles, traceOf } from "./small_job.js";

/** Of the run's two captures, the first hangs in its second analysis. */
async function analyseWithHangingCapture(server) {
  const run = await server.upload({ ...rankFiles(0), ...rankFiles(1, 5) });
  makeReadingHang(server, run.id, run.captures[0].id);
  await server.expect(202, "POST", `${run.url}/analyses`);
  return run;
}

/** Gives the error. What the lost worker had begun to write must be gone. */
async function assertFailedAlone(server, run, code) {
  const { error, revision, failed_capture_count } = await server.settled(run.id);
  assert.deepEqual([error, revision, failed_capture_count], [null, 2, 1]);
  const [good, bad] = await server.list(`${run.url}/captures`);
  assert.deepEqual([good.slices, bad.error.code], [5, code]);
  const begun = join(runFolder(server, run.id), `builds/2/captures/${bad.id}.store.part`);
  await eventually(() => !existsSync(begun), "the unfinished store to go");
  return bad.error;
}

test("a capture that hangs fails alone, at the time limit", async (t) => {
  const server = await startServer(t, { args: ["--worker-seconds", 3] });
  const run = await analyseWithHangingCapture(server);
  assert.match((await assertFailedAlone(server, run, "time_limit")).detail, /--worker-seconds/);
});

describe("workers", () => {
  const server = useServer({ args: ["--workers", 1], env: CRASHABLE });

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
    const run = await analyseWithHangingCapture(server);
    process.kill(catchWorker(server, "reading", "--first-item=0"), "SIGSEGV");
    await assertFailedAlone(server, run, "worker_crashed");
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
      await assertStoredFiles(server, [
        `runs/${run.id}/builds/2/captures/${run.captures[0].id}.store`,
        `runs/${run.id}/builds/2/digest.store`,
        `runs/${run.id}/builds/2/run.store`,
        `runs/${run.id}/manifest`,
        ...Object.keys(rankFiles(0)).map((path) => `runs/${run.id}/files/${path}`),
      ]);
    });
  }

  test("a capture that takes the server with it is given up, and the one beside it is not", async (t) => {
    const args = ["--workers", 2];
    let server = await startServer(t, { args });
    const run = await server.upload({ ...rankFiles(0, 9), ...rankFiles(1, 5) });
    makeReadingHang(server, run.id, run.captures[0].id);
    const mendInnocent = makeReadingHang(server, run.id, run.captures[1].id);
    await server.expect(202, "POST", `${run.url}/analyses`);
    for (let start = 1; start <= 8; start++) {
      catchWorker(server, "reading", "--first-item=0");
      if (start <= 4) {
        catchWorker(server, "reading", "--first-item=1");
      }
      await server.stop("SIGKILL");
      if (start === 8) {
        mendInnocent();
      }
      server = await startServer(t, { data: server.data, args });
    }
    assert.match((await assertFailedAlone(server, run, "worker_lost")).detail, /started 8 times/);
  });

  test("a second server is refused, and does not touch the work of the first", async (t) => {
    const server = await startServer(t);
    const { sending, reply } = openRequest(server, "POST", "/api/v1/runs?wait=true");
    sending.write(traceOf(3));
    await eventually(() => storedFiles(server).length > 0, "the upload to be staged");
    const second = await runProgram(["serve", "--listen", "127.0.0.1:0", "--data", server.data]);
    assert.deepEqual([second.status, second.stdout], [1, ""]);
    assert.match(second.stderr, /another npuscope is serving/);
    sending.end();
    assert.equal((await reply).status, 201);
  });
});
