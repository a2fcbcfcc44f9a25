// Writes the seeds and the dictionary of every fuzz target. All are generated: from the demo, from
// the generators of the API tests, and from the files that the unit tests write.
//
//     node tests/fuzz/seeds/write.js FOLDER
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { gpuJob } from "../../api/gpu_job.js";
import { rankFiles, traceOf } from "../../api/small_job.js";
import { entriesOf, tar, zip } from "../../support/archives.js";
import { databaseOf, launchesSql } from "../../support/database.js";
import { binary, demoFolder, listFiles, projectRoot, tempFolder } from "../../support/program.js";
import { artifactSeeds } from "./artifacts.js";
import { failureSeeds } from "./failures.js";
import { csvSeeds, resultsDatabase, tableSeeds } from "./tables.js";

const MAX_SEED_BYTES = 32_000;
const EVENTS_PER_WINDOW = 50;
const OPTIONS = [
  "step_pattern=Step#*",
  "soc=Ascend910B3",
  "idle_ratio=0.25",
  "ticks_per_us=50",
  "C:\\run\\.\\a//b.json",
];

/** The words that a target's parser looks for are the string literals of these sources. */
const SOURCES = {
  csv: ["server/base/csv_number.c", "server/base/csv_reader.c"],
  database: ["server/read/db", "server/read/prof", "server/read/vendor"],
  failure: ["server/artifact/failure"],
  json: ["server/base/json_repair.c", "server/base/json_scan.c"],
  kernel: ["server/artifact/kernel"],
  logs: ["server/artifact/task_graph"],
  op_graph: ["server/artifact/op_graph"],
  options: ["server/analysis/settings.c"],
  raw: ["server/read/prof"],
  store: ["server/model/store_file.c", "server/model/capture.c"],
  tables: ["server/read/tables", "server/read/vendor", "server/read/profiler_files.c"],
  task_graph: ["server/artifact/task_graph"],
  trace: ["server/read/trace", "server/model/collective.c"],
  upload: ["server/jobs/upload", "server/read/recognise.c", "server/read/inventory.c"],
};

const filesIn = (folder) =>
  Object.fromEntries(listFiles(folder).map((path) => [path, readFileSync(join(folder, path))]));

/** See support/bundle.h. */
const bundleOf = (files) =>
  Buffer.concat(
    Object.entries(files).flatMap(([path, content], i) => [
      Buffer.from(`${i ? "\n" : ""}==> ${path} <==\n`),
      Buffer.from(content),
    ]),
  );

function dictionaryOf(sources) {
  const texts = sources
    .map((source) => join(projectRoot, source))
    .flatMap((path) =>
      statSync(path).isFile() ? readFileSync(path) : Object.values(filesIn(path)),
    );
  const literals = texts.join("").match(/(?<!#include |')"(?:[^"\\\n]|\\.)*"/g);
  const words = literals.filter((word) => /^"([ -$&-[\]-~]|\\"|\\x\w\w){2,40}"$/.test(word));
  return `${[...new Set(words)].join("\n")}\n`;
}

/** A database as SQL, one statement a line. */
function sqlOf(bytes) {
  const path = join(tempFolder({ "a.db": bytes }), "a.db");
  const dump = execFileSync("sqlite3", [path, ".dump"], { encoding: "utf8", stdio: "pipe" });
  return `--\n${dump.replace(/(?<!;)\n\s*/g, " ").replace(/^(PRAGMA|BEGIN|COMMIT).*\n/gm, "")}`;
}

const withSql = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([path, content]) => [
      path,
      String(content).startsWith("SQLite format 3") ? sqlOf(content) : content,
    ]),
  );

/** What each test of these suites left in its scratch folder. */
function unitTestInputs(...suites) {
  const kept = tempFolder();
  const env = { ...process.env, TMPDIR: kept, NPUSCOPE_KEEP_SCRATCH: "1" };
  for (const suite of suites) {
    execFileSync(join(dirname(binary), "tests/unit", `test_${suite}`), { env, stdio: "pipe" });
  }
  return readdirSync(kept).map((folder) => filesIn(join(kept, folder)));
}

/** Stretches of a trace, each with the names of the processes and threads that it shows. */
function windowsOf(trace) {
  const parsed = JSON.parse(trace);
  const events = parsed.traceEvents ?? parsed;
  const timed = events.filter(({ ph }) => ph !== "M").sort((a, b) => a.ts - b.ts);
  const steps = timed.filter(({ name }) => name.startsWith("ProfilerStep"));
  return Array.from({ length: timed.length / EVENTS_PER_WINDOW }, (_, i) => {
    const own = [...steps, ...timed.slice(i * EVENTS_PER_WINDOW, (i + 1) * EVENTS_PER_WINDOW)];
    const shows = ({ name, pid, tid }) =>
      own.some((event) => event.pid === pid && (name.startsWith("process") || event.tid === tid));
    const names = events.filter((event) => event.ph === "M" && !event.name.includes("sort"));
    return JSON.stringify([...names.filter(shows), ...own]);
  });
}

async function captureSeeds() {
  const options = ["--ranks", 2, "--steps", 1, "--layers", 1, "--micro-batches", 1];
  const demo = Object.entries(filesIn(await demoFolder(...options)));
  const rank = demo.filter(([path]) => path.includes("rank0"));
  const windows = windowsOf(rank.find(([path]) => path.endsWith("trace_view.json"))[1]);
  const details = Object.fromEntries(
    rank
      .filter(([path]) => !path.endsWith("trace_view.json"))
      .map(([path, content]) => [
        path,
        path.endsWith(".csv") ? `${String(content).split("\n", 8).join("\n")}\n` : content,
      ]),
  );
  const tracePath = rank.find(([path]) => path.endsWith("trace_view.json"))[0];
  const inputs = unitTestInputs("inputs", "prof", "trace");
  const having = (pattern) =>
    inputs.filter((files) => Object.keys(files).some((p) => pattern.test(p)));
  const quirks = Object.entries(filesIn(join(projectRoot, "tests/quirks")));
  const traces = quirks.filter(([path]) => /^(?!expected)[^/]*\.json/.test(path));
  const job = { ...rankFiles(0), ...rankFiles(1) };
  const database = { "a.db": databaseOf(launchesSql(2, 2)) };
  return {
    trace: [
      ...windows.map((trace) => ({ "trace_view.json": trace })),
      ...traces.map(([path, content]) => ({ [path]: content })),
      ...having(/^trace\.json$/),
      gpuJob([500, 600], {
        peakBytes: 4096,
        info: { pg_config: [{ pg_name: "0", ranks: [0, 1] }] },
      }),
    ],
    tables: [...tableSeeds, ...having(/\.csv$/), details, { ...details, [tracePath]: windows[1] }],
    raw: having(/\/data\//).filter((files) => !Object.keys(files).some((p) => p.endsWith(".db"))),
    database: [...[database, ...having(/\.db$/)].map(withSql), resultsDatabase, database],
    upload: [
      job,
      { "a.tar": tar(entriesOf(job)) },
      { "a.zip": zip(entriesOf(job)) },
      { "a.tgz": gzipSync(tar(entriesOf(job))), "b.json.gz": gzipSync(traceOf(3)) },
      {
        "a/msprof_slice_0_20260101000000.json": traceOf(2),
        "a/msprof_slice_1_20260101000000.json": traceOf(3),
      },
      Object.fromEntries(quirks.filter(([path]) => path.includes("/"))),
      ...having(/\/data\//).slice(0, 1),
      tableSeeds[0],
    ],
    json: [...traces.map(([, content]) => content), '{"a":[-0.5e+3,"\\ud83d\\ude00\\n",nan,true]}'],
  };
}

const folder = process.argv[2];
const seeds = {
  ...artifactSeeds(),
  ...(await captureSeeds()),
  csv: csvSeeds,
  failure: failureSeeds,
  options: OPTIONS,
  store: [],
};
rmSync(folder, { recursive: true, force: true });
for (const [target, sources] of Object.entries(SOURCES)) {
  mkdirSync(join(folder, target), { recursive: true });
  writeFileSync(join(folder, `${target}.dict`), dictionaryOf(sources));
  for (const [i, seed] of seeds[target].entries()) {
    const bytes = typeof seed === "string" || Buffer.isBuffer(seed) ? seed : bundleOf(seed);
    if (bytes.length <= MAX_SEED_BYTES) {
      writeFileSync(join(folder, target, String(i)), bytes);
    }
  }
}
