// Clients browse ready runs while a large trace is ingested, and a small one is uploaded meanwhile.
//
//   node tests/bench/clients.js TRACE [--clients N] [--pause-ms N] [--rounds N]
//
// Each of the 32 clients opens a page of the viewer, which makes its requests one after another,
// rests for about 500 ms, and opens another. Half of the pages are timelines. The runs that they
// browse are a synthetic job of 16 ranks and an earlier upload of TRACE. TRACE is ingested 3 times.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { traceOf } from "../api/small_job.js";
import { PAGES, surveyRun } from "../support/browsing.js";
import { seededRandom } from "../support/random.js";
import {
  demoFolder,
  median,
  percentile,
  printMachine,
  replyMs,
  report,
  seconds,
  uploadFile,
  withServer,
} from "./harness.js";

const SMALL_UPLOAD_EVERY_MS = 700;

const { values, positionals } = parseArgs({
  options: {
    clients: { type: "string" },
    "pause-ms": { type: "string" },
    rounds: { type: "string" },
  },
  allowPositionals: true,
});
const [trace] = positionals;
const clientCount = Number(values.clients ?? 32);
const pauseMs = Number(values["pause-ms"] ?? 500);
const rounds = Number(values.rounds ?? 3);

/** "/runs/1a59ae65deed/captures/719646b16703/slices/7?x=1" gives "C/slices/N". */
const routeOf = (path) =>
  path
    .replace(/^\/runs\/\w+\/captures\/\w+/, "C")
    .replace(/^\/runs\/\w+/, "R")
    .replace(/\d+$/, "N");

async function browse(server, runs, random, tally) {
  const rest = () => sleep(2 * pauseMs * random.fraction());
  for (await rest(); tally.isIngesting; await rest()) {
    const run = random.pick(runs);
    const page = random.fraction() < 0.5 ? PAGES.timeline : random.pick(Object.values(PAGES));
    for (const request of page(run, random.pick(run.captures), random)) {
      if (!tally.isIngesting) return;
      const [path, query] = request.split("?");
      await replyMs(server, path, query).then(
        (ms) => tally.replies.push({ route: routeOf(path), ms }),
        (error) => tally.errors.push(error),
      );
    }
  }
}

async function uploadSmallOnes(server, tally) {
  const body = traceOf(2000);
  for (await sleep(SMALL_UPLOAD_EVERY_MS); tally.isIngesting; await sleep(SMALL_UPLOAD_EVERY_MS)) {
    tally.smallSeconds.push(
      await seconds(() => server.expect(201, "POST", "/runs?wait=true", { body })),
    );
  }
}

async function ingest(server, tally) {
  try {
    for (let round = 0; round < rounds; round++) {
      tally.ingestSeconds.push(await seconds(() => uploadFile(server, trace)));
    }
  } finally {
    tally.isIngesting = false;
  }
}

function reportSlowestRoutes(replies) {
  const p95Of = (route) =>
    percentile(
      replies.filter((reply) => reply.route === route).map(({ ms }) => ms),
      0.95,
    );
  const routes = [...new Set(replies.map(({ route }) => route))].map((route) => [
    route,
    p95Of(route),
  ]);
  for (const [route, ms] of routes.sort((a, b) => b[1] - a[1]).slice(0, 5)) {
    report(`  p95 of ${route}`, ms, "ms");
  }
}

async function measure(server) {
  const job = await server.upload(await demoFolder("--ranks", 16));
  let large;
  report(
    "ingest, alone",
    await seconds(async () => (large = await uploadFile(server, trace))),
    "s",
  );
  const runs = [await surveyRun(server, job.id), await surveyRun(server, large.id)];

  const tally = { isIngesting: true, replies: [], errors: [], smallSeconds: [], ingestSeconds: [] };
  const clients = Array.from({ length: clientCount }, (_, seed) =>
    browse(server, runs, seededRandom(seed), tally),
  );
  const taken = await seconds(() =>
    Promise.all([ingest(server, tally), uploadSmallOnes(server, tally), ...clients]),
  );

  const times = tally.replies.map(({ ms }) => ms);
  report(`ingest, beside ${clientCount} clients`, median(tally.ingestSeconds), "s");
  report("requests", times.length / taken, "/s");
  report(`errors in ${times.length + tally.errors.length} requests`, tally.errors.length, "", 0);
  for (const error of tally.errors.slice(0, 5)) console.log(`  ${error.message}`);
  report("reply, median", median(times), "ms");
  report("reply, p95", percentile(times, 0.95), "ms", 250);
  report("reply, longest", percentile(times, 1), "ms");
  reportSlowestRoutes(tally.replies);
  if (tally.smallSeconds.length === 0)
    throw new Error("the ingests were too short; give a larger TRACE");
  report(
    `small upload to ready, longest of ${tally.smallSeconds.length}`,
    Math.max(...tally.smallSeconds),
    "s",
    1,
  );
}

if (!trace) throw new Error("name a large trace to ingest");
printMachine();
await withServer(measure);
