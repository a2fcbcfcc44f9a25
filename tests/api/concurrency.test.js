import assert from "node:assert/strict";
import { test } from "node:test";
import { seededRandom } from "../support/random.js";
import { startServer } from "../support/server.js";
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
