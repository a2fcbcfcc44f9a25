// Whether the server stays the same size while runs are uploaded, browsed and deleted.
//
//   node tests/bench/leaks.js [RUNS]
//
// RUNS is 1,000. Growth is from the end of the first fifth, when caches have filled, to the end.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { seededRandom } from "../support/random.js";
import { folderBytes, printMachine, report, withServer } from "./harness.js";

// Only now, since the harness picks the binary.
const { holdings, liveOneRun, makeUploads } = await import("../api/churn.js");

const CLIENTS = 2;
const READS_A_RUN = 20;
const STAGES = 5;
/**
 * Anything else may not grow at all. Resident memory swings by some MiB with what the allocator
 * keeps, and SQLite's log varies with its last checkpoint.
 */
const TOLERANCES = { anonymousKib: 4096, allocatedKib: 128, maps: 8, dataKib: 512 };

function changeLogBytes(server) {
  const sql = "SELECT sum(pgsize) FROM dbstat WHERE name = 'change'";
  return Number(execFileSync("sqlite3", ["-readonly", join(server.data, "catalog.db"), sql]));
}

async function measure(server) {
  const held = await holdings(server);
  const [, allocated] = /^npuscope_allocated_bytes (\d+)/m.exec(await server.get("/metrics"));
  const changeBytes = changeLogBytes(server);
  const read = (name) => readFileSync(`/proc/${server.child.pid}/${name}`, "utf8");
  return {
    allocatedKib: Math.round(allocated / 1024),
    anonymousKib: Number(/RssAnon:\s*(\d+)/.exec(read("status"))[1]),
    maps: read("maps").trim().split("\n").length,
    ...held,
    dataKib: Math.round((folderBytes(server.data) - changeBytes) / 1024),
    changeLogKib: changeBytes / 1024,
  };
}

async function churn(server, runCount) {
  const uploads = await makeUploads();
  const samples = {};
  let turn = 0;
  for (let stage = 1; stage <= STAGES; stage++) {
    const end = Math.round((runCount * stage) / STAGES);
    const client = async () => {
      while (turn < end) {
        const own = turn++;
        await liveOneRun(server, uploads, own, READS_A_RUN, seededRandom(own));
      }
    };
    await Promise.all(Array.from({ length: CLIENTS }, client));
    samples[`after ${end}`] = await measure(server);
  }
  return samples;
}

printMachine();
const samples = await withServer((server) => churn(server, Number(process.argv[2] ?? 1000)));
console.table(samples);
const [first, last] = [0, -1].map((place) => Object.values(samples).at(place));
const growthOf = (name) => last[name] - first[name];
for (const name of Object.keys(first).filter((key) => key !== "changeLogKib")) {
  // The change log is meant to grow, and SQLite caches up to 2 MB of it.
  const cachedKib = name === "allocatedKib" ? Math.min(growthOf("changeLogKib") * 1.1, 2200) : 0;
  report(`growth of ${name}`, growthOf(name), "", (TOLERANCES[name] ?? 0) + Math.round(cachedKib));
}
