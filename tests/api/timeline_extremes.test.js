// Two ranks whose clocks are as far apart as stamps can be, each with events at both ends of time.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startServer } from "../support/server.js";

const FAR_US = 3.9e15;

function rankTrace(rank) {
  const collective = (sequence) => ({
    ph: "X",
    cat: "kernel",
    name: "ncclDevKernel_AllReduce",
    ts: rank * FAR_US + 1000 * sequence,
    dur: 100,
    args: {
      device: 0,
      "Collective name": "allreduce",
      "Process Group Name": "0",
      "Process Group Ranks": "[0, 1]",
      "Group size": 2,
      Seq: sequence,
    },
  });
  return JSON.stringify({
    distributedInfo: { rank },
    traceEvents: [
      ...[1, 2, 3, 4].map(collective),
      { ph: "C", name: "early", ts: -FAR_US, args: { value: 7 } },
      { ph: "i", name: "late", tid: 1, ts: FAR_US },
    ],
  });
}

test("the shared clock stays within the range of stamps", async (t) => {
  const server = await startServer(t);
  const run = await server.upload({ "rank0.json": rankTrace(0), "rank1.json": rankTrace(1) });
  const whole = await server.get(`${run.url}/timeline`);
  assert.equal(whole.captures[1].clock_offset_ns, FAR_US * 1000);
  assert.equal(whole.start_ns, "-4000000000000000000");

  const late = await server.get(`${run.url}/timeline?start_ns=3900000000000000000`);
  const counter = late.captures[1].tracks.find((track) => track.value);
  assert.deepEqual(counter.value, [7]);
  assert.ok(counter.time_ns[0] < 0);
});
