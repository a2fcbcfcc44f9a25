import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { useServer } from "../support/server.js";

describe("what encloses what", () => {
  const server = useServer();
  async function rows(traceEvents, sql) {
    const { url } = await server.upload({ "trace.json": JSON.stringify({ traceEvents }) });
    return (await server.expect(200, "POST", `${url}/sql`, { json: { sql } })).rows;
  }
  const slice = (name, ts, dur, more) => ({ ph: "X", name, ts, dur, pid: 1, tid: 1, ...more });

  test("a slice's parent is the innermost that holds it, however slices cross", async () => {
    let seed = 7;
    const below = (limit) => {
      seed = (seed * 48271) % 2147483647;
      return seed % limit;
    };
    const events = Array.from({ length: 600 }, (_, i) =>
      slice(`s${i}`, 1000 + below(60), below(4) ? below(8) : below(40), { tid: i % 12 }),
    );
    const outerFirst = [...events].sort((a, b) => a.ts - b.ts || b.dur - a.dur);
    const expected = events.map((own) => {
      const holders = outerFirst
        .slice(0, outerFirst.indexOf(own))
        .filter(({ tid, ts, dur }) => tid === own.tid && ts + dur >= own.ts + (own.dur || 0.001));
      return [own.name, holders.at(-1)?.name ?? null];
    });
    const sql = `SELECT own.name, up.name FROM slice AS own
      LEFT JOIN slice AS up ON up.capture = own.capture AND up.id = own.parent ORDER BY own.id`;
    assert.deepEqual(await rows(events, sql), expected);
  });

  test("a kernel's operator is the framework's, not a wrapper or an annotation", async () => {
    const launched = (name, ts, correlation) => [
      slice("cudaLaunchKernel", ts, 2, { cat: "cuda_runtime", args: { correlation } }),
      slice(name, ts + 5, 3, { cat: "kernel", pid: 0, tid: 7, args: { correlation, device: 0 } }),
    ];
    const events = [
      slice("ProfilerStep#4", 1000, 100, { cat: "user_annotation" }),
      slice("aten::linear", 1010, 40, { cat: "cpu_op" }),
      slice("aten::addmm", 1012, 30, { cat: "cpu_op" }),
      slice("wrapper", 1014, 20, { cat: "cpu_op" }),
      ...launched("gemm", 1020, 1),
      ...launched("bare", 1070, 2),
    ];
    const sql = `SELECT kernel.name, step, launch.args ->> 'correlation', op.name FROM kernel
      JOIN slice AS launch ON launch.capture = kernel.capture AND launch.id = launch_slice
      LEFT JOIN slice AS op ON op.capture = kernel.capture AND op.id = operator_slice ORDER BY 3`;
    assert.deepEqual(await rows(events, sql), [
      ["gemm", 4, 1, "aten::addmm"],
      ["bare", 4, 2, null],
    ]);
  });
});
