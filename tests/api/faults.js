// Ways to look into a test's own server and to get in the way of its workers.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { listFiles } from "../support/program.js";

export const runFolder = (server, id) => join(server.data, "runs", id);

/** Every file in the data folder but the catalogue's and the lock. */
export const storedFiles = (server) => listFiles(server.data).filter((path) => path.includes("/"));

function readProc(path) {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return ""; // It has just ended.
  }
}

/** The ids of the server's children that have all of `words` among their arguments. */
export function workersOf(server, ...words) {
  const { pid } = server.child;
  return readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => readProc(`${pid}/task/${task}/children`).split(" "))
    .filter((child) => {
      const given = child ? readProc(`${child}/cmdline`).split("\0") : [];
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
  const path = join(runFolder(server, id), "notes.store");
  rmSync(path);
  execFileSync("mkfifo", [path]);
  return () => rmSync(path);
}
