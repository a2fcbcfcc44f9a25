// What keeps large inputs and large replies cheap must change no result.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { describe, test } from "node:test";
import { entriesOf, tar, tarEntry } from "../support/archives.js";
import { listFiles } from "../support/program.js";
import { seededRandom } from "../support/random.js";
import { eventually, startServer, useServer } from "../support/server.js";
import { gpuJob } from "./gpu_job.js";
import { rankFiles, traceOf } from "./small_job.js";

const server = useServer();
const sqlCsv = (on, run, sql) =>
  on.expect(200, "POST", `${run.url}/sql`, { json: { sql }, query: { format: "csv" } });
const storesOf = (folder) => listFiles(folder).filter((path) => /captures\/\w+\.store$/.test(path));
const inodesOf = ({ id }) => {
  const folder = join(server.data, "runs", id);
  return [...new Set(storesOf(folder).map((path) => statSync(join(folder, path)).ino))].sort();
};

/** Some megabytes of every kind of event, with text that looks like the start of another. */
function awkwardTrace(seed) {
  const { between, pick } = seededRandom(seed);
  const decoy = { ph: "X", name: "decoy", pid: 9, tid: 9, ts: 1, dur: 1 };
  const events = Array.from({ length: 40_000 }, (_, i) => {
    const at = { pid: between(1, 3 + (i >> 13)), tid: between(1, 4), ts: 10 * i + 5 };
    const slice = { ...at, ph: "X", name: `op${between(0, i >> 4)}`, dur: between(-1, 30) };
    const kernel = { ...slice, cat: "kernel", args: { device: between(0, 1), correlation: i } };
    const rare = [
      { ...at, ph: "B", name: "open" },
      { ...at, ph: "E" },
      { ...at, ph: "M", name: "thread_name", args: { name: `t${i}` } },
      { ph: "X" },
      7,
    ];
    const usual = [
      slice,
      kernel,
      { ...slice, args: { "Task Type": "AI_CORE", "Stream Id": 2, connection_id: i } },
      {
        ...slice,
        args: { list: i % 50 ? [] : [decoy, decoy, decoy], text: JSON.stringify([decoy, decoy]) },
      },
      { ...at, ph: "C", name: `load${i >> 12}`, args: { a: i, b: 1 } },
      { ...at, ph: pick(["s", "f", "i", "N"]), cat: "flow", name: "f", id: i >> 4 },
    ];
    return between(0, 9000)
      ? JSON.stringify(pick(usual))
      : pick([
          ...rare.map((one) => JSON.stringify(one)),
          '{"ph": oops}',
          '{"ph":"C","ts":1,"args":{"a":nan}}',
        ]);
  });
  return Buffer.from(`[${events.join(",\n")}`);
}

test("a trace reads the same on one core as on all", async (t) => {
  const alone = await startServer(t, { wrapper: ["taskset", "-c", "0"] });
  for (const seed of [1, 2]) {
    const [one, all] = await Promise.all(
      [alone, server].map(async (on) => {
        const run = await on.upload(awkwardTrace(seed));
        const tables = ["slice", "track", "kernel", "link", "counter", "warning"];
        return [
          run.captures[0].slices,
          ...(await Promise.all(tables.map((name) => sqlCsv(on, run, `SELECT * FROM ${name}`)))),
        ];
      }),
    );
    assert.ok(one[0] > 25_000);
    for (const [i, table] of one.entries())
      assert.ok(table === all[i], `table ${i} of seed ${seed}`);
  }
});

test("a new threshold keeps the captures' stores, and a new step pattern does not", async () => {
  const run = await server.upload({ ...rankFiles(0), ...rankFiles(1) });
  const before = inodesOf(run);
  const sharedAfter = async (settings) => {
    await server.expect(202, "POST", `${run.url}/analyses`, { json: { settings } });
    assert.equal((await server.settled(run.id)).state, "ready");
    await eventually(() => readdirSync(join(server.data, "runs", run.id, "builds")).length === 1);
    return inodesOf(run).filter((inode) => before.includes(inode)).length;
  };
  assert.equal(await sharedAfter({ idle_ratio: 0.3 }), 2);
  assert.equal(await sharedAfter({ step_pattern: "op1" }), 0);
});

test("ranks are read while their archive arrives, and again if more of them comes", async () => {
  const first = entriesOf({ ...rankFiles(0, 50), ...rankFiles(1, 60), ...rankFiles(2, 90_000) });
  const again = entriesOf(rankFiles(0, 70)).at(-1);
  const upload = request(`${server.url}api/v1/runs?wait=true`, { method: "POST" });
  const reply = new Promise((done) => upload.on("response", done));
  const staging = join(server.data, "staging");
  for (const entry of first) upload.write(tarEntry(entry));
  let filler = 0;
  await eventually(() => {
    upload.write(tarEntry({ name: `log${filler++}.txt`, content: "x".repeat(300_000) }));
    return existsSync(staging) && storesOf(staging).length === 3;
  }, "the first ranks to be stored");
  const early = storesOf(staging).map((path) => statSync(join(staging, path)).ino);
  upload.end(tar([again]));
  const run = JSON.parse(Buffer.concat(await (await reply).toArray()));
  const captures = await server.list(`/runs/${run.id}/captures`);
  assert.deepEqual(
    captures.map(({ slices }) => slices),
    [70, 60, 90_000],
  );
  await eventually(() => inodesOf(run).length === 3);
  assert.equal(inodesOf(run).filter((inode) => early.includes(inode)).length, 2);
});

describe("a damaged block of a large store is found when it is read, and mended", () => {
  for (const [how, count] of [
    [
      "by a route",
      async (on, { captures }) =>
        (await on.list(`${captures[0].url}/selection`)).reduce((sum, row) => sum + row.total_ns, 0),
    ],
    [
      "by SQL",
      async (on, run) =>
        Number((await sqlCsv(on, run, "SELECT sum(duration_ns) FROM slice")).split("\n")[1]),
    ],
  ]) {
    test(how, async (t) => {
      const first = await startServer(t);
      const run = await first.upload(traceOf(150_000));
      await first.stop();
      const path = join(first.data, storesOf(first.data)[0]);
      writeFileSync(path, readFileSync(path).fill(1, 2_500_000, 2_500_064));
      // A read that is broken off loses its working memory, once for each damage: see store_guard().
      const env = { ASAN_OPTIONS: "detect_leaks=0" };
      const second = await startServer(t, { data: first.data, env });
      assert.equal((await second.get(run.captures[0].url)).slices, 150_000);
      assert.equal((await second.get(run.url)).revision, 1, "opening reads no slice");
      assert.equal(await count(second, run), 150_000 * 5000);
    });
  }
});

test("a query stops when its client leaves", async (t) => {
  const own = await startServer(t, { args: ["--sql-seconds", "3600"] });
  const run = await own.upload(traceOf(3));
  const children = () =>
    readdirSync(`/proc/${own.child.pid}/task`)
      .map((task) => readFileSync(`/proc/${own.child.pid}/task/${task}/children`, "utf8"))
      .join("");
  const asking = request(`${own.url}api/v1${run.url}/sql`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
  });
  asking.on("error", () => {});
  asking.end(
    JSON.stringify({
      sql: "WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n",
    }),
  );
  await eventually(children, "the query to start");
  asking.destroy();
  await eventually(() => children() === "", "the query to be stopped");
});

test("a page of the trend is that part of the whole", async () => {
  for (const steps of [[500], [600], null, null, null, [900], [500], [510]]) {
    await server.upload(steps ? gpuJob(steps) : traceOf(2), { label: "job=paged" });
  }
  const label = "job=paged";
  const whole = (await server.get("/trend", { label, sort: "rebuilding" })).items;
  assert.equal(whole[5].baseline, whole[1].id);
  assert.equal((await server.get("/trend", { label, q: "no such name" })).total, 0);
  for (const limit of [1, 3]) {
    for (const [sort, rows] of [
      ["created_ns", whole],
      ["-created_ns", [...whole].reverse()],
    ]) {
      for (let cursor = 0; cursor < rows.length; cursor += limit) {
        const { items } = await server.get("/trend", { label, sort, limit, cursor });
        assert.deepEqual(items, rows.slice(cursor, cursor + limit));
      }
    }
  }
});

test("an area over any number of ranks is one request", async () => {
  const files = Array.from({ length: 70 }, (_, rank) => rankFiles(rank, rank === 66 ? 15 : 8));
  const run = await server.upload(Object.assign({}, ...files));
  const parts = run.captures.map(({ id }) => ({ capture: id, start_ns: "1002000" }));
  const { items, total } = await server.expect(200, "POST", `${run.url}/selection`, {
    json: { parts },
  });
  const { count, total_ns, capture } = items.find(({ name }) => name === "op0");
  assert.deepEqual(
    [total, count, total_ns, capture],
    [7, 141, 70 * 8000 + 5000, run.captures[66].id],
  );
  const json = { all: { start_ns: "1002000" } };
  assert.deepEqual(
    (await server.expect(200, "POST", `${run.url}/selection`, { json })).items,
    items,
  );
  for (const bad of [[parts[0], parts[0]], [{ capture: "x" }], [{ ...parts[0], tracks: [99] }]]) {
    await server.expect(400, "POST", `${run.url}/selection`, { json: { parts: bad } });
  }
});

test("args stay as written, wherever the trace is cut into parts", async () => {
  const args = `{ "note" : "${"x".repeat(300)}" }`;
  const events = Array.from(
    { length: 20_000 },
    (_, ts) =>
      `{"args": ${args}, "ph": "X", "name": "a", "pid": 1, "tid": 1, "ts": ${ts}, "dur": 1}`,
  );
  const run = await server.upload(Buffer.from(`[${events.join(",")}]`));
  const json = { sql: "SELECT DISTINCT args FROM slice" };
  assert.deepEqual((await server.expect(200, "POST", `${run.url}/sql`, { json })).rows, [[args]]);
});
