// One large trace: the time from the start of its upload to `ready`, beside DuckDB loading the same
// file, then memory, disk, the viewer's requests, and `analyze` on two cores against one. Then the
// same upload for each larger trace, beside the one before.
//
//   node tests/bench/trace.js [TRACE [LARGER_TRACE...]] [--rounds N] [--larger-rounds N] [--kineto]
//
// With no TRACE it makes the dense synthetic one, of about 1 GB. DuckDB is `duckdb`, or $DUCKDB.
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import {
  binary,
  demoFolder,
  fiveTimes,
  folderBytes,
  listFiles,
  median,
  percentile,
  printMachine,
  replyMs,
  report,
  run,
  seconds,
  uploadFile,
  watchMemory,
  withServer,
} from "./harness.js";

const REQUESTS = 100;
const ZOOMS = [1, 2, 3, 5, 10, 30, 100, 1000, 1e6];

async function denseTrace() {
  const folder = await demoFolder(
    ..."--ranks 16 --write-ranks 1 --steps 1000 --fault none".split(" "),
  );
  return join(
    folder,
    listFiles(folder).find((file) => file.endsWith("trace_view.json")),
  );
}

// Splitting the text gives exact nanoseconds; a cast to DECIMAL would slow DuckDB twentyfold.
const duckdbLoad = (path) => `set autoinstall_known_extensions = false;
  create table e as select ph, name, cat, pid, tid, dur, id, args,
    split_part(ts, '.', 1)::bigint * 1000 + rpad(split_part(ts, '.', 2), 3, '0')::bigint as ts
  from read_json('${path.replaceAll("'", "''")}', format = 'array', columns = {ph: 'varchar',
    name: 'varchar', cat: 'varchar', pid: 'bigint', tid: 'bigint', ts: 'varchar', dur: 'double',
    id: 'varchar', args: 'json'})`;

// Kineto's events lie in one object, which DuckDB has to hold whole.
const duckdbLoadKineto = (path) => `set autoinstall_known_extensions = false;
  create table e as select unnest(traceEvents, recursive := true)
  from read_json('${path.replaceAll("'", "''")}', maximum_object_size = 2000000000, columns = {
    traceEvents: 'struct(ph varchar, name varchar, cat varchar, pid varchar, tid varchar, ts double,
      dur double, id varchar, args json)[]'})`;

/** The p95 of requests that `make` builds from a fraction that jumps about in [0, 1). */
async function p95(server, make) {
  const times = [];
  for (let i = 0; i < REQUESTS; i++) {
    times.push(await replyMs(server, ...make(i, (i * 0.618034) % 1)));
  }
  return percentile(times, 0.95);
}

async function measureRequests(server, id, size) {
  report("first request", await replyMs(server, `/runs/${id}/captures`), "ms", 50);
  const [capture] = await server.list(`/runs/${id}/captures`);
  const url = `/runs/${id}/captures/${capture.id}`;
  const first = BigInt(capture.first_ns);
  const span = Number(BigInt(capture.last_ns) - first);
  const window = (length, place) => {
    const start = first + BigInt(Math.floor((span - length) * place));
    return { start_ns: start, end_ns: start + BigInt(Math.ceil(length)), width: 2000 };
  };
  for (const zoom of ZOOMS) {
    const ms = await p95(server, (_, place) => [`${url}/timeline`, window(span / zoom, place)]);
    report(`timeline, all tracks, 1/${zoom} of the time, p95`, ms, "ms", 30);
  }
  report(
    "selection of everything",
    await fiveTimes(() => replyMs(server, `${url}/selection`)),
    "ms",
    size > 5e9 ? 200 : undefined,
  );
  const words = ["conv", "a", "matmul", "launch", "no such name"];
  const search = await p95(server, (i) => [`${url}/slices`, { q: words[i % words.length] }]);
  report("first page of a search, p95", search, "ms", 50);
  const detail = await p95(server, (_, place) => [
    `${url}/slices/${Math.floor(capture.slices * place)}`,
  ]);
  report("slice detail, p95", detail, "ms", 50);
}

async function measureSql(server, id) {
  const sql = "SELECT name, count(*), sum(duration_ns) FROM slice GROUP BY name";
  const totals = () => server.expect(200, "POST", `/runs/${id}/sql`, { json: { sql } });
  report("totals by name through SQL", await seconds(totals), "s", 1);
}

/** Uploads the trace to a new server in each round, and inspects the last. */
async function ingest(trace, rounds, mostOnDisk, beforeEach) {
  const size = statSync(trace).size;
  const all = { times: [], resident: [], heap: [] };
  report("trace", size / 1e6, "MB");
  while (all.times.length < rounds) {
    await beforeEach();
    const data = await withServer(async (server) => {
      const stopWatching = watchMemory(server);
      let id;
      all.times.push(await seconds(async () => ({ id } = await uploadFile(server, trace))));
      for (const [kind, mib] of Object.entries(stopWatching())) all[kind].push(mib);
      if (all.times.length === rounds) {
        report(
          "run on disk, of the trace's size",
          (100 * folderBytes(server.data)) / size,
          "%",
          mostOnDisk,
        );
        await measureRequests(server, id, size);
        if (size < 2e9) await measureSql(server, id);
      }
      return server.data;
    });
    rmSync(data, { recursive: true });
  }
  report("upload to ready", all.times, "s");
  return { ...all, size };
}

const { values, positionals } = parseArgs({
  options: {
    rounds: { type: "string", default: "5" },
    "larger-rounds": { type: "string" },
    kineto: { type: "boolean" },
  },
  allowPositionals: true,
});
const [trace = await denseTrace(), ...larger] = positionals;
const [mostRatio, mostOnDisk, mostMib] = values.kineto
  ? [0.4]
  : positionals[0]
    ? [0.3, 25, 256]
    : [0.45, 30, 256];
const load = (values.kineto ? duckdbLoadKineto : duckdbLoad)(trace);
printMachine();

const duckdb = [];
let last = await ingest(trace, Number(values.rounds), mostOnDisk, async () => {
  duckdb.push(await seconds(() => run(process.env.DUCKDB ?? "duckdb", ["-c", load])));
});
report("DuckDB's load", duckdb, "s");
report(
  "ratio",
  last.times.map((time, i) => time / duckdb[i]),
  "",
  mostRatio,
);
report("largest process, resident", last.resident, "MiB", mostMib);

if (positionals[0] && !values.kineto) {
  const analyze = (cores) => seconds(() => run("taskset", ["-c", cores, binary, "analyze", trace]));
  report(
    "analyze on two cores against one",
    await fiveTimes(async () => (await analyze("0,1")) / (await analyze("0"))),
    "",
    0.6,
  );
}

for (const path of larger) {
  console.log();
  // As DuckDB did for the first, this brings it into the page cache, as far as it fits.
  const next = await ingest(path, Number(values["larger-rounds"] ?? values.rounds), 25, () =>
    run("wc", ["-l", path]),
  );
  const mostTimes = (next.size / last.size) * (next.size > 2e10 ? 3.5 / 3 : 1.2);
  report(
    "times the last trace's time",
    median(next.times) / median(last.times),
    "",
    +mostTimes.toFixed(1),
  );
  report("largest heap", next.heap, "MiB", 512);
  last = next;
}
