// The short form of tests/bench/leaks.js. Memory is left to LeakSanitizer, when the server stops.
import assert from "node:assert/strict";
import { test } from "node:test";
import { seededRandom } from "../support/random.js";
import { startServer } from "../support/server.js";
import { ARRIVALS, holdings, liveOneRun, makeUploads } from "./churn.js";

test("runs that have come and gone leave nothing behind", async (t) => {
  const [server, uploads] = await Promise.all([startServer(t), makeUploads()]);
  await server.list("/runs"); // The catalogue opens its files on first use.
  const before = await holdings(server);
  for (const turn of ARRIVALS.keys()) {
    await liveOneRun(server, uploads, turn, Infinity, seededRandom(turn));
  }
  assert.deepEqual(await holdings(server), before);
});
