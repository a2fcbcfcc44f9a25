// How SQL joins scale, on synthetic GPU traces whose steps have one kernel and one collective each.
//
//   node tests/bench/sql.js [STEPS]
//
// STEPS (100,000) is held against a tenth as many. Each figure is CPU time, the median of 3 replies.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  cpuSeconds,
  median,
  printMachine,
  report,
  tempFolder,
  uploadFile,
  withServer,
} from "./harness.js";

const stepCount = Number(process.argv[2] ?? 100_000);

// Each counts one row for each kernel or collective.
const JOINS = {
  "slice LEFT JOIN kernel": `SELECT count(k.slice) FROM slice AS s
    LEFT JOIN kernel AS k ON k.capture = s.capture AND k.slice = s.id AND k.name = 'gemm'`,
  "step JOIN communication": "SELECT count(*) FROM step JOIN communication USING (capture, step)",
  "kernel JOIN slice, on a time": `SELECT count(*) FROM kernel AS k
    JOIN slice AS s ON s.start_ns + 0 = k.start_ns WHERE k.name = 'gemm' AND s.role = 'gpu_kernel'`,
};

function writeTrace(steps) {
  const events = [];
  const add = (cat, name, pid, ts, dur, args) =>
    events.push({ ph: "X", cat, name, pid, tid: 7, ts, dur, args });
  for (let step = 0; step < steps; step++) {
    const start = 1000 + step * 100;
    add("user_annotation", `ProfilerStep#${step}`, 100, start, 100);
    for (const [i, name] of ["gemm", "ncclDevKernel_AllReduce_Sum_f32_RING_LL"].entries()) {
      const at = start + 40 * i;
      const correlation = 2 * step + i + 1;
      add("cpu_op", i ? "c10d::allreduce_" : "aten::mm", 100, at + 1, 10);
      add("cuda_runtime", "cudaLaunchKernel", 100, at + 2, 5, { correlation });
      add("kernel", name, 0, at + 10, 30, { correlation, device: 0, stream: 7 });
    }
  }
  const path = join(tempFolder(), "trace.json");
  writeFileSync(path, JSON.stringify({ traceEvents: events }));
  return path;
}

async function timeJoin(server, id, sql, expected) {
  const times = [];
  while (times.length < 3) {
    const before = await cpuSeconds(server);
    const { text, body } = await server.request("POST", `/runs/${id}/sql`, { json: { sql } });
    if (body.rows?.[0][0] !== expected) throw new Error(`${sql}: ${text}`);
    times.push((await cpuSeconds(server)) - before);
  }
  return median(times);
}

printMachine();
await withServer(async (server) => {
  const small = await uploadFile(server, writeTrace(stepCount / 10));
  const large = await uploadFile(server, writeTrace(stepCount));
  for (const [name, sql] of Object.entries(JOINS)) {
    const smallSeconds = await timeJoin(server, small.id, sql, stepCount / 10);
    const largeSeconds = await timeJoin(server, large.id, sql, stepCount);
    report(`${name}, ${stepCount / 10} steps`, smallSeconds, "s");
    report(`  ${stepCount} steps`, largeSeconds, "s", 2);
    report("  against a tenth as many", largeSeconds / smallSeconds, "x", 15);
  }
});
