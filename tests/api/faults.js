// Ways to look into a test's own server and to get in the way of its workers.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { listFiles } from "../support/program.js";
import { outcome } from "./raw_http.js";
import { rankFiles } from "./small_job.js";

/** `expected` is such as "413 too_large", and the reply has to name the limit's flag. */
export function assertRefusal(reply, expected, flag) {
  assert.equal(outcome(reply), expected, reply.text);
  assert.ok(JSON.parse(reply.text).detail.includes(flag), reply.text);
}

export const runFolder = (server, id) => join(server.data, "runs", id);

/** Every file in the data folder but the catalogue's and the lock. */
export const storedFiles = (server) => listFiles(server.data).filter((path) => path.includes("/"));

/** The server removes what is obsolete after it has answered, so this allows it a while. */
export async function assertStoredFiles(server, paths) {
  const expected = [...paths].sort();
  for (const deadline = Date.now() + 20_000; Date.now() < deadline; await sleep(20)) {
    try {
      if (isDeepStrictEqual(storedFiles(server), expected)) {
        return;
      }
    } catch {
      // A folder went while it was being listed.
    }
  }
  assert.deepEqual(storedFiles(server), expected);
}

function readProc(path) {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return ""; // It has just ended.
  }
}

export const argumentsOf = (pid) => readProc(`${pid}/cmdline`).split("\0");

/** The ids of the processes that name the folder, or something in it, among their arguments. */
export const processesUsing = (folder) =>
  readdirSync("/proc").filter(
    (name) => /^\d+$/.test(name) && argumentsOf(name).some((word) => word.startsWith(folder)),
  );

/** The ids of the server's children that have all of `words` among their arguments. */
export function workersOf(server, ...words) {
  const { pid } = server.child;
  return readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => readProc(`${pid}/task/${task}/children`).split(" "))
    .filter((child) => {
      const given = child ? argumentsOf(child) : [];
      return ["worker", ...words].every((word) => given.includes(word));
    })
    .map(Number);
}

/** Spins rather than sleeps, since a worker may be brief. */
export function catchWorker(server, ...words) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; ) {
    const [pid] = workersOf(server, ...words);
    if (pid) {
      return pid;
    }
  }
  throw new Error(`no worker with ${words} came`);
}

export const isAlive = (pid) => readProc(`${pid}/cmdline`) !== "";

/** Makes the last job of the run's next analysis hang, on a pipe. Returns what undoes that. */
export function makeConclusionHang(server, id) {
  const path = join(runFolder(server, id), "notes.json");
  rmSync(path);
  execFileSync("mkfifo", [path]);
  return () => rmSync(path);
}

/** Makes the second analysis of a run hang where it stores this capture. Returns what undoes that. */
export function makeReadingHang(server, id, captureId) {
  // Or the stores of the first would be kept.
  execFileSync("find", [join(runFolder(server, id), "files"), "-exec", "touch", "{}", "+"]);
  const folder = join(runFolder(server, id), "builds/2/captures");
  mkdirSync(folder, { recursive: true });
  const path = join(folder, `${captureId}.store.part`);
  execFileSync("mkfifo", [path]);
  return () => rmSync(path);
}

/** A ready run whose second analysis hangs in the worker `pid`, until `mend` is called. */
export async function hangingRun(server, files = rankFiles(0)) {
  const run = await server.upload(files);
  const mend = makeConclusionHang(server, run.id);
  await server.expect(202, "POST", `${run.url}/analyses`);
  return { ...run, mend, pid: catchWorker(server, "concluding") };
}

/** Without this `env` the sanitizer, not the kernel, answers the signal that stands for a crash. */
export const CRASHABLE = { ASAN_OPTIONS: "handle_segv=0" };

/** In place, as a failing disk or a stray program would. */
export function flipByte(path, offset) {
  const descriptor = openSync(path, "r+");
  const byte = Buffer.alloc(1);
  readSync(descriptor, byte, 0, 1, offset);
  byte[0] ^= 0x40;
  writeSync(descriptor, byte, 0, 1, offset);
  closeSync(descriptor);
}

/** Changes the fingerprint in a store's header. */
export const outdateStore = (path) => flipByte(path, 15);

/** Makes a data folder look as it does to a later release. */
export function outdateStores(data) {
  for (const path of listFiles(data).filter((path) => path.endsWith(".store"))) {
    outdateStore(join(data, path));
  }
}
