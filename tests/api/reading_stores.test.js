// Stores that change while they are being read.
import assert from "node:assert/strict";
import { existsSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { eventually, startServer, useServer } from "../support/server.js";
import { processesUsing, runFolder } from "./faults.js";
import { rankFiles, traceOf } from "./small_job.js";

describe("a store that changes under a request", () => {
  const server = useServer({ args: ["--sql-seconds", 120] });

  test("one that is cut ends that request alone", async () => {
    const count = 150_000; // Their export is more than the sockets hold.
    const run = await server.upload(traceOf(count, "o".repeat(100)));
    const [capture] = run.captures;
    const reply = await fetch(`${server.url}api/v1${capture.url}/export/trace.json`);
    assert.equal(reply.status, 200);
    const body = reply.body.getReader();
    await body.read();
    truncateSync(join(runFolder(server, run.id), `builds/1/captures/${capture.id}.store`), 4096);
    await assert.rejects(async () => {
      while (!(await body.read()).done);
    });
    await server.request("GET", capture.url);
    await server.settled(run.id);
    assert.equal((await server.get(capture.url)).slices, count);
    assert.match(server.output.stderr, /a store was damaged or cut short/);
  });

  test("queries that wait their turn during a new analysis run on its revision", async () => {
    const run = await server.upload(rankFiles(0, 50));
    const query = (sql) => server.request("POST", `${run.url}/sql`, { json: { sql } });
    const endless =
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n";
    const blockers = [1, 2, 3, 4].map(() => query(endless));
    const pids = await eventually(() => {
      const found = processesUsing(runFolder(server, run.id));
      return found.length === blockers.length && found;
    }, "every turn to be taken");
    const waiting = [1, 2, 3, 4, 5].map(() => query("SELECT count(*) FROM slice"));
    await server.request("POST", `${run.url}/analyses?wait=true`);
    await eventually(() => !existsSync(join(runFolder(server, run.id), "builds/1")));
    for (const pid of pids) {
      process.kill(Number(pid), "SIGKILL");
    }
    for (const { body, text } of await Promise.all(waiting)) {
      assert.deepEqual(body.rows, [[50]], text);
    }
    await Promise.all(blockers);
  });
});

test("of many stores, one that is damaged before its first use is rebuilt, not left out", async (t) => {
  const server = await startServer(t);
  const files = Array.from({ length: 130 }, (_, rank) => rankFiles(rank, 3));
  const run = await server.upload(Object.assign({}, ...files));
  const [last] = await server.list(`${run.url}/captures`, { rank: 129 });
  truncateSync(join(runFolder(server, run.id), `builds/1/captures/${last.id}.store`), 4096);
  assert.equal((await server.list(`${run.url}/captures`))[129].slices, 3);
  assert.match(server.output.stderr, new RegExp(`${last.id}.store does not match`));
});
