// The whole life of runs of every sort, and what a server holds on to afterwards.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { everyRead, statusOf, surveyRun } from "../support/browsing.js";
import { staticRun } from "../support/op_graph.js";
import { demoFolder, listFiles, tempFolder } from "../support/program.js";
import { eventually, tarOf } from "../support/server.js";
import { layeredTasks, superKernelDump } from "../support/task_graphs.js";
import { storedFiles } from "./faults.js";
import { objectOf, opProfile } from "./kernel_dumps.js";
import { openRequest } from "./raw_http.js";
import { traceOf } from "./small_job.js";

/** Synthetic bodies: a job, dumps of each family, and a trace that is read while it arrives. */
export async function makeUploads() {
  const dumps = {
    ...staticRun(),
    ...superKernelDump(layeredTasks(2)),
    ...opProfile("op", [90, 99]),
    "add.o": objectOf(["add"]),
    "trace.json": traceOf(50),
  };
  // Some 25,000 slices with 2.7 MB of args: enough for a worker to use all its threads.
  const long = await demoFolder("--ranks", 1, "--steps", 12);
  const tracePath = listFiles(long).find((path) => path.endsWith("trace_view.json"));
  const longTrace = readFileSync(join(long, tracePath));
  assert.ok(longTrace.length > 8 << 20);
  return {
    job: tarOf(await demoFolder("--ranks", 2, "--steps", 1)),
    dumps: tarOf(tempFolder(dumps)),
    trace: traceOf(2000),
    longTrace,
  };
}

async function sendWhole(server, body) {
  return (await server.expect(201, "POST", "/runs?wait=true", { body })).id;
}

async function sendInPieces(server, body) {
  const { id } = await server.expect(201, "POST", "/uploads");
  const half = body.length >> 1;
  const put = (offset, piece) =>
    server.expect(200, "PUT", `/uploads/${id}/files?path=a/t.json&offset=${offset}`, {
      body: piece,
    });
  await put(0, body.subarray(0, half));
  await put(half, body.subarray(half));
  await server.expect(201, "POST", `/uploads/${id}/complete?wait=true`);
  return id;
}

async function sendAsForm(server, content) {
  const body = new FormData();
  body.append("file", new Blob([content]), "trace.json");
  return sendWhole(server, body);
}

/** The ways in. Each gives the id of a ready run. */
export const ARRIVALS = [
  (server, uploads) => sendWhole(server, uploads.job),
  (server, uploads) => sendWhole(server, uploads.dumps),
  (server, uploads) => sendWhole(server, uploads.longTrace),
  (server, uploads) => sendInPieces(server, uploads.trace),
  (server, uploads) => sendAsForm(server, uploads.trace),
];

/** Things that go wrong, and leave no run. */
export const MISHAPS = [
  async function sendJunk(server) {
    const { id } = await server.expect(422, "POST", "/runs?wait=true", { body: "no profile" });
    await server.expect(204, "DELETE", `/runs/${id}`);
  },
  async function abandonUpload(server, { longTrace }) {
    const { sending, reply } = openRequest(server, "POST", "/api/v1/runs");
    await new Promise((done) => sending.write(longTrace.subarray(0, 5 << 20), done));
    sending.destroy();
    await reply;
  },
  async function deleteUnfinished(server, { job }) {
    const { id } = await server.expect(202, "POST", "/runs", { body: job });
    await server.expect(204, "DELETE", `/runs/${id}`);
  },
];

/** What users do to a run beside reading it. Each gives its last reply, whatever the status. */
export const USES = [
  (server, id) =>
    server.request("POST", `/runs/${id}/sql`, {
      json: { sql: "SELECT name, count(*) FROM slice GROUP BY 1" },
    }),
  (server, id) => server.request("POST", `/runs/${id}/notes`, { json: { text: "Slow here" } }),
  (server, id) => server.request("PATCH", `/runs/${id}`, { json: { labels: { seen: "yes" } } }),
  (server, id) => server.request("PUT", `/baselines/of-${id}`, { json: { run: id } }),
  (server, id) => server.request("POST", `/runs/${id}/analyses?wait=true`),
];

/** Uploads a run, makes `readCount` reads of it, uses it, and deletes it. Turns take each way in. */
export async function liveOneRun(server, uploads, turn, readCount, random) {
  const id = await ARRIVALS[turn % ARRIVALS.length](server, uploads);
  const reads = random.shuffle(everyRead(server, await surveyRun(server, id), random));
  for (const request of reads.slice(0, readCount)) {
    assert.ok((await statusOf(server, request)) < 500, request);
  }
  for (const use of USES) {
    const { status, text } = await use(server, id);
    assert.ok(status < 300, text);
  }
  await server.expect(204, "DELETE", `/runs/${id}`);
  await MISHAPS[turn % MISHAPS.length](server, uploads);
}

function countRows(server) {
  const query = (sql) =>
    execFileSync("sqlite3", ["-readonly", join(server.data, "catalog.db"), sql], {
      encoding: "utf8",
    }).trim();
  const tables = query(
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'change' AND name NOT LIKE 'sqlite%'",
  );
  const counts = tables.split("\n").map((name) => `(SELECT count(*) FROM "${name}")`);
  return Number(query(`SELECT ${counts.join(" + ")}`));
}

/** Past the standard streams, which are sockets too. */
function countSockets(proc) {
  const isSocket = (fd) => statSync(`${proc}/fd/${fd}`, { throwIfNoEntry: false })?.isSocket();
  return readdirSync(`${proc}/fd`).filter((fd) => fd > 2 && isSocket(fd)).length;
}

/** What must be the same whenever a server has no runs. It waits for fetch() to hang up. */
export async function holdings(server) {
  const proc = `/proc/${server.child.pid}`;
  await eventually(() => countSockets(proc) === 1, "only the listening socket to be left");
  const maps = readFileSync(`${proc}/maps`, "utf8").split("\n");
  const watches = readdirSync(`${proc}/fdinfo`).flatMap(
    (fd) => readFileSync(`${proc}/fdinfo/${fd}`, "utf8").match(/^inotify /gm) ?? [],
  );
  return {
    descriptors: readdirSync(`${proc}/fd`).length,
    threads: readdirSync(`${proc}/task`).length,
    watches: watches.length,
    mappedFiles: maps.filter((line) => line.includes(server.data)).length,
    storedFiles: storedFiles(server).length,
    folders:
      readdirSync(join(server.data, "runs")).length +
      readdirSync(join(server.data, "staging")).length,
    rows: countRows(server),
  };
}
