// The order in which runs get workers.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { startServer } from "../support/server.js";
import { catchWorker, isAlive, makeConclusionHang } from "./faults.js";
import { rankFiles } from "./small_job.js";

/** Noise does not compress, so this is the run's size on disk. */
const runOf = (megabytes) => ({ ...rankFiles(0), "noise.bin": randomBytes(megabytes * 1e6) });

test("a run over 16 MiB passes a much larger one, and of those that wait the smaller is first", async (t) => {
  const server = await startServer(t, { args: ["--workers", 1] });
  const older = await server.upload(runOf(24));
  const [huge, smaller] = [await server.upload(runOf(72)), await server.upload(runOf(20))];
  const hang = async (run) => {
    makeConclusionHang(server, run.id);
    await server.expect(202, "POST", `${run.url}/analyses`);
  };
  await hang(huge);
  const pid = catchWorker(server, "concluding");
  assert.equal((await server.upload(runOf(17))).state, "ready");
  assert.ok(isAlive(pid));

  await server.expect(202, "POST", `${older.url}/analyses`);
  await hang(smaller);
  await server.expect(204, "DELETE", huge.url);
  catchWorker(server, "concluding");
  assert.equal((await server.get(smaller.url)).stage, "concluding");
  assert.equal((await server.get(older.url)).state, "queued");
});
