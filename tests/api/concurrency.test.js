import assert from "node:assert/strict";
import { test } from "node:test";
import { everyRead, PAGES, statusOf, surveyRun } from "../support/browsing.js";
import { seededRandom } from "../support/random.js";
import { eventually, startServer } from "../support/server.js";
import { ARRIVALS, liveOneRun, makeUploads, USES } from "./churn.js";
import { storedFiles, workersOf } from "./faults.js";
import { traceOf } from "./small_job.js";

test("clients that do everything to the same runs at once get sound answers", async (t) => {
  const server = await startServer(t);
  const trace = traceOf(2000);
  const ids = [(await server.upload(trace)).id];
  const actions = [
    async () => ids.push((await server.expect(201, "POST", "/uploads")).id),
    async () => ids.push((await server.send(trace, { wait: false })).body.id),
    (id) => server.request("PUT", `/uploads/${id}/files?path=a/t.json`, { body: trace }),
    (id) => server.request("POST", `/uploads/${id}/complete`),
    (id) => server.request("POST", `/runs/${id}/analyses`),
    (id) => server.request("POST", `/runs/${id}/analyses?wait=true`),
    (id) => server.request("POST", `/runs/${id}/cancel`),
    (id) => server.request("DELETE", `/runs/${id}`),
    () => server.request("GET", "/runs"),
  ];
  const client = async (seed) => {
    const random = seededRandom(seed);
    for (let turn = 0; turn < Number(process.env.NPUSCOPE_TURNS ?? 25); turn++) {
      const id = random.pick(ids.slice(-3));
      const reply = await random.pick(actions)(id);
      assert.ok((reply.status ?? 200) < 500, `${reply.text}\n${server.output.stderr}`);
      const { status, body } = await server.request("GET", `/runs/${id}/captures`);
      assert.ok(status === 200 ? body.items[0].slices === 2000 : [404, 409].includes(status), body);
    }
  };
  await Promise.all([1, 2, 3, 4, 5, 6].map(client));

  for (const { id } of await server.list("/runs")) {
    const { error } = await server.settled(id);
    assert.equal(error?.code ?? "cancelled", "cancelled", error?.detail);
    await server.expect(204, "DELETE", `/runs/${id}`);
  }
  assert.deepEqual([storedFiles(server), workersOf(server)], [[], []]);
});

// Under scripts/race this is what ThreadSanitizer watches. Readers go through the same requests
// side by side, so that whatever a route does on first use is done by several threads at once.
test("every route is read while runs are uploaded, changed, analysed again and deleted", async (t) => {
  const [server, uploads] = await Promise.all([startServer(t), makeUploads()]);
  const ids = await Promise.all(ARRIVALS.slice(0, 2).map((arrive) => arrive(server, uploads)));
  const runs = await Promise.all(ids.map((id) => surveyRun(server, id)));

  const readSideBySide = async (run, random) => {
    const pages = Object.values(PAGES).flatMap((page) => page(run, run.captures[0], random));
    for (const request of random.shuffle([...pages, ...everyRead(server, run, random)])) {
      const statuses = await Promise.all([1, 2, 3].map(() => statusOf(server, request)));
      const limit = pages.includes(request) ? 300 : 500;
      assert.ok(Math.max(...statuses) < limit, `${request}: ${statuses}\n${server.output.stderr}`);
    }
  };
  const useTwiceOver = async ({ id }) => {
    for (const use of USES) {
      for (const { status, text } of await Promise.all([use(server, id), use(server, id)])) {
        assert.ok(status < 300, text);
      }
    }
  };
  await Promise.all([
    ...runs.map((run, seed) => readSideBySide(run, seededRandom(seed))),
    ...runs.map(useTwiceOver),
    ...ARRIVALS.map((_, turn) => liveOneRun(server, uploads, turn, 10, seededRandom(turn))),
  ]);

  // Deleted under its readers, a run is either there or not.
  for (const run of runs) {
    const requests = PAGES.timeline(run, run.captures[0], seededRandom(0));
    const reading = requests.map((request) => statusOf(server, request));
    await server.expect(204, "DELETE", run.url);
    for (const status of await Promise.all(reading)) {
      assert.ok(status === 200 || status === 404, server.output.stderr);
    }
  }
  await eventually(() => storedFiles(server).length === 0, "a clean folder");
});
