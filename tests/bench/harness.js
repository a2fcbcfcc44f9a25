// What the benchmarks share: the optimised server, timing, and a table of figures with targets.
import { execFile, execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { get } from "node:http";
import { cpus } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

process.env.NPUSCOPE_BINARY ??= "build/npuscope";
export const { binary, listFiles, projectRoot, tempFolder, demoFolder } = await import(
  "../support/program.js"
);
const { startServer } = await import("../support/server.js");

export const run = promisify(execFile);

/** Calls `use` with a server that stops afterwards. */
export async function withServer(use, options) {
  let stop;
  const server = await startServer({ after: (callback) => (stop = callback) }, options);
  try {
    return await use(server);
  } finally {
    await stop();
  }
}

export async function seconds(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Of the server, and of its workers that have ended. */
export async function cpuSeconds(server) {
  const totals = (await server.get("/metrics")).matchAll(/^\w+_cpu_seconds_total (.*)$/gm);
  return [...totals].reduce((sum, [, total]) => sum + Number(total), 0);
}

export const percentile = (values, share) =>
  [...values].sort((a, b) => a - b)[Math.ceil(values.length * share) - 1];

export const median = (values) => percentile(values, 0.5);

/** Milliseconds until the last byte of a reply, which is not parsed. */
export async function replyMs(server, path, query = {}) {
  const url = `${server.url}api/v1${path}?${new URLSearchParams(query)}`;
  const start = performance.now();
  await new Promise((done, fail) => {
    get(url, (reply) => {
      reply
        .resume()
        .on("end", () =>
          reply.statusCode === 200 ? done() : fail(new Error(`${url}: ${reply.statusCode}`)),
        );
    }).on("error", fail);
  });
  return performance.now() - start;
}

/** Streams a file with curl, and gives the ready run. */
export async function uploadFile(server, path, ...options) {
  const url = `${server.url}api/v1/runs?wait=true`;
  const { stdout } = await run("curl", [
    "-sS",
    "--fail-with-body",
    "-X",
    "POST",
    "-T",
    path,
    ...options,
    url,
  ]);
  return JSON.parse(stdout);
}

/** Streams a folder as a tar, and gives the ready run. */
export async function uploadFolder(server, folder) {
  const send = 'tar -cf - -C "$1" . | curl -sS --fail-with-body -X POST -T - "$2"';
  const url = `${server.url}api/v1/runs?wait=true`;
  return JSON.parse((await run("sh", ["-c", send, "sh", folder, url])).stdout);
}

function readProc(path) {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return ""; // The process has just ended.
  }
}

/** Samples the server and its workers until the result is called, which gives their peaks in MiB. */
export function watchMemory(server) {
  const { pid } = server.child;
  const peaks = { resident: 0, heap: 0 };
  const sample = () => {
    const workers = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
      readProc(`${pid}/task/${task}/children`).split(" "),
    );
    for (const status of [pid, ...workers].filter(Boolean).map((id) => readProc(`${id}/status`))) {
      const mib = (key) => Number(new RegExp(`${key}:\\s*(\\d+)`).exec(status)?.[1] ?? 0) / 1024;
      peaks.resident = Math.max(peaks.resident, mib("VmHWM"));
      peaks.heap = Math.max(peaks.heap, mib("RssAnon"));
    }
  };
  const timer = setInterval(sample, 20);
  return () => {
    clearInterval(timer);
    return peaks;
  };
}

export const folderBytes = (folder) =>
  listFiles(folder).reduce((sum, file) => sum + statSync(join(folder, file)).size, 0);

export async function fiveTimes(measure) {
  const values = [];
  while (values.length < 5) values.push(await measure());
  return values;
}

const digitsOf = (value) => value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : 2);

/** Prints one figure; of several, their median and range. A missed target is said, and makes the
 * exit status 1. */
export function report(name, values, unit, atMost) {
  const all = [values].flat();
  const missed = median(all) > atMost;
  const range =
    all.length > 1 ? `(${digitsOf(Math.min(...all))} to ${digitsOf(Math.max(...all))}) ` : "";
  const target = atMost === undefined ? "" : `at most ${atMost}${missed ? "  MISSED" : ""}`;
  const figure = `${digitsOf(median(all)).padStart(8)} ${unit.padEnd(4)}`;
  console.log(`${name.padEnd(48)} ${figure} ${range}${target}`.trimEnd());
  if (missed) {
    process.exitCode = 1;
  }
}

export function printMachine() {
  const version = execFileSync(binary, ["--version"], { encoding: "utf8" }).trim();
  console.log(`${version} on ${cpus().length} cores of ${cpus()[0].model}`);
}
