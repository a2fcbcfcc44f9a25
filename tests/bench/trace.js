// One large trace: the time from the start of its upload to `ready`, beside DuckDB loading the same
// file, then memory, disk and the time of the viewer's requests. Then all that for a trace ten times
// as large, if one is given, beside the first.
//
//   node tests/bench/trace.js [TRACE [LARGER_TRACE]] [--rounds N]
//
// With no TRACE it makes a synthetic one of about 1 GB. DuckDB is `duckdb` on the PATH, or $DUCKDB.
import { statSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import {
  demoFolder,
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

async function syntheticTrace() {
  const folder = await demoFolder(
    "--ranks",
    16,
    "--write-ranks",
    1,
    "--steps",
    1000,
    "--fault",
    "none",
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

/** The p95 of requests that `make` builds from a fraction that jumps about in [0, 1). */
async function p95(server, make) {
  const times = [];
  for (let i = 0; i < REQUESTS; i++) {
    times.push(await replyMs(server, ...make(i, (i * 0.618034) % 1)));
  }
  return percentile(times, 0.95);
}

async function measureRequests(server, id) {
  report(
    "first request, which checks the store",
    await replyMs(server, `/runs/${id}/captures`),
    "ms",
  );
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
    report(`timeline, all tracks, 1/${zoom} of the time, p95`, ms, "ms", 50);
  }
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

/** Uploads the trace to a new server in each round, and lets `inspect` have the last one. */
async function ingest(trace, { beforeEach, inspect }) {
  const size = statSync(trace).size;
  const times = [];
  const peaks = { resident: 0, heap: 0 };
  report("trace", size / 1e6, "MB");
  while (times.length < rounds) {
    await beforeEach();
    await withServer(async (server) => {
      const stopWatching = watchMemory(server);
      let id;
      times.push(await seconds(async () => ({ id } = await uploadFile(server, trace))));
      for (const [kind, mib] of Object.entries(stopWatching())) {
        peaks[kind] = Math.max(peaks[kind], mib);
      }
      if (times.length === rounds) {
        report(
          "run on disk, of the trace's size",
          (100 * folderBytes(server.data)) / size,
          "%",
          25,
        );
        await inspect(server, id);
      }
    });
  }
  report(`upload to ready, median of ${listed(times)}`, median(times), "s");
  return { seconds: median(times), ...peaks };
}

const listed = (times) => times.map((time) => time.toFixed(1)).join(" ");

const { values, positionals } = parseArgs({
  options: { rounds: { type: "string" } },
  allowPositionals: true,
});
const rounds = Number(values.rounds ?? 3);
const trace = positionals[0] ?? (await syntheticTrace());
printMachine();

const duckdb = [];
const first = await ingest(trace, {
  async beforeEach() {
    duckdb.push(
      await seconds(() => run(process.env.DUCKDB ?? "duckdb", ["-c", duckdbLoad(trace)])),
    );
  },
  async inspect(server, id) {
    await measureRequests(server, id);
    await measureSql(server, id);
  },
});
report(`DuckDB load, median of ${listed(duckdb)}`, median(duckdb), "s");
report("ratio", first.seconds / median(duckdb), "", 0.4);
report("largest process, resident", first.resident, "MiB", 256);

const larger = positionals[1];
if (larger) {
  console.log();
  // As DuckDB did for the first, this brings it into the page cache.
  const beforeEach = () => run("wc", ["-l", larger]);
  const second = await ingest(larger, { beforeEach, inspect: measureRequests });
  report("times the first trace's time", second.seconds / first.seconds, "", 12);
  report("largest heap", second.heap, "MiB", 512);
}
