// How a run scales with its ranks: the time to analyse the demo, and the replies across ranks. The
// server and its workers may have 1,024 files open.
//
//   node tests/bench/cluster.js [RANKS] [--rounds N]
//
// RANKS (4,096) is held against an eighth as many.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { PAGES, surveyRun } from "../support/browsing.js";
import { seededRandom } from "../support/random.js";
import {
  cpuSeconds,
  demoFolder,
  median,
  printMachine,
  replyMs,
  report,
  run,
  seconds,
  tempFolder,
  uploadFile,
  withServer,
} from "./harness.js";

const maxOpenFiles = 1024;
const REPLY_MS = 200;
const LISTS = ["ranks", "groups", "collectives", "participants", "links", "clocks", "blame"];

const { values, positionals } = parseArgs({
  options: { rounds: { type: "string" } },
  allowPositionals: true,
});
const rankCount = Number(positionals[0] ?? 4096);
const rounds = Number(values.rounds ?? 5);

async function makeArchive(ranks) {
  const folder = await demoFolder("--ranks", ranks, "--steps", 2);
  const archive = join(tempFolder(), "job.tar");
  await run("tar", ["-cf", archive, "-C", folder, "."]);
  rmSync(folder, { recursive: true });
  await run("sync", ["--file-system", archive]); // Or the server's own syncs would pay for it.
  return archive;
}

/** On a new server. Gives the times, and the run's `id` and `data` folder. */
const ingest = (archive) =>
  withServer(
    async (server) => {
      let id;
      const wall = await seconds(async () => {
        ({ id } = await uploadFile(server, archive));
      });
      const cpu = await cpuSeconds(server);
      const firstMs = await replyMs(server, `/runs/${id}/findings`);
      const { failed_capture_count: failures } = await server.get(`/runs/${id}`);
      if (failures > 0) throw new Error(`${failures} captures failed`);
      return { wall, cpu, firstMs, id, data: server.data };
    },
    { maxOpenFiles },
  );

async function timeJob(ranks) {
  const archive = await makeArchive(ranks);
  const results = [];
  while (results.length < rounds) results.push(await ingest(archive));
  const [wall, cpu, firstMs] = ["wall", "cpu", "firstMs"].map((key) =>
    median(results.map((result) => result[key])),
  );
  report(
    `${ranks} ranks, from upload to ready`,
    results.map((result) => result.wall),
    "s",
  );
  report("  CPU time of the server and its workers", cpu, "s");
  report("  first reply after ready", firstMs, "ms", REPLY_MS);
  return { ...results[0], wall, cpu };
}

/** What the viewer's pages across ranks ask for, and each list as a script would ask for it. */
async function requestsOf(server, id) {
  const job = await surveyRun(server, id);
  const [world] = await server.list(`${job.url}/cluster/collectives`, { role: "default_group" });
  const pages = [PAGES.overview, PAGES.cluster, PAGES.collectives];
  return [
    ...pages.flatMap((page) => page(job, job.captures[0], seededRandom(1))),
    ...[...LISTS, `collectives/${world.id}`].map((to) => `${job.url}/cluster/${to}`),
    ...["layers", "iterations"].map((to) => `${job.url}/captures/${job.captures[0].id}/${to}`),
    `${job.url}/tracks?limit=10000`,
  ];
}

/** Each is the first that its server answers, so nothing of the run is open yet. */
async function timeReplies({ id, data }) {
  const options = { data, maxOpenFiles };
  console.log("first reply after a restart, and (median of later ones)");
  for (const request of await withServer((server) => requestsOf(server, id), options)) {
    await withServer(async (server) => {
      const times = [];
      while (times.length < 4) times.push(await replyMs(server, ...request.split("?")));
      const name = request.replace(`/runs/${id}`, "R").slice(0, 37).padEnd(37);
      report(
        `  ${name} ${`(${median(times.slice(1)).toFixed(1)})`.padStart(8)}`,
        times[0],
        "ms",
        REPLY_MS,
      );
    }, options);
  }
}

printMachine();
const small = await timeJob(rankCount / 8);
const large = await timeJob(rankCount);
report(`${rankCount} ranks against ${rankCount / 8}`, large.wall / small.wall, "x", 10);
report("  in CPU time", large.cpu / small.cpu, "x");
await timeReplies(large);
