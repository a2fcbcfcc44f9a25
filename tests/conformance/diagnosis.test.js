// Idle time, operators, memory and findings on real captures, against the vendor's own tables.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { parseCsv } from "../support/csv.js";
import { needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";

const vendorFile = (set, name) =>
  readFileSync(
    referencePath("captures", set, "input/rank0_ascend_pt/ASCEND_PROFILER_OUTPUT", name),
  );
const vendorTable = (set, name) => parseCsv(vendorFile(set, name).toString());
const sum = (items, read) => items.reduce((total, item) => total + read(item), 0);
const ns = (microseconds) => Math.round(Number(microseconds) * 1000);
const instant = (microseconds) => BigInt(microseconds.trim().replace(".", ""));
const near = (actual, expected, slack, what) =>
  assert.ok(Math.abs(actual - expected) <= slack, `${what}: ${actual} is not ${expected}`);

const LEVEL1 = "torch_npu_text_level1";
const SETS = [
  "kineto_2022",
  "kineto_amd",
  "kineto_event_sync",
  "kineto_nccl_2rank",
  "msprof_db_edited",
  "torch_npu_db_level0",
  "torch_npu_db_level1",
  "torch_npu_text_level0",
  LEVEL1,
];

describe("diagnosis of real captures", needsReference, () => {
  const server = useServer();
  const runs = new Map();
  const upload = (...parts) => {
    const path = referencePath(...parts);
    runs.set(path, runs.get(path) ?? server.upload(path));
    return runs.get(path);
  };
  const uploadSet = (set) => upload("captures", set, "input");
  const firstUrl = async (set) => (await uploadSet(set)).captures[0].url;
  const findingsOf = async (run) => server.list(`${(await run).url}/findings`);

  it("counts as missing the ranks that only transfers name", async () => {
    const { ranks } = await server.get(`${(await uploadSet(LEVEL1)).url}/health`);
    assert.deepEqual([ranks.expected, ranks.missing], [8, [2, 3, 4, 5, 6, 7]]);
  });

  for (const set of SETS) {
    it(`tiles the profiled time of ${set} with its steps`, async () => {
      const { url } = await uploadSet(set);
      const steps = (await server.list(`${url}/steps`)).filter((step) => step.wall_ns > 0);
      const deviceOf = (step) => `${step.capture} ${step.device}`;
      const totals = [...new Set(steps.map(deviceOf))].map((device) => {
        const own = steps.filter((step) => deviceOf(step) === device);
        const total = sum(own, (step) => step.wall_ns);
        const start = own[0].host_start_ns ?? own[0].work_start_ns;
        assert.equal(BigInt(total), BigInt(own.at(-1).work_end_ns) - BigInt(start));
        return total;
      });
      assert.equal(Math.max(...totals), (await server.get(`${url}/findings`)).profiled_ns);
    });

    it(`gives all free time of ${set} a cause`, async () => {
      for (const { url } of (await uploadSet(set)).captures) {
        const steps = await server.list(`${url}/steps`);
        const rows = await server.list(`${url}/idle`);
        const gaps = await server.list(`${url}/idle/gaps`, { is_before_step: false });
        assert.ok(steps.length > 0 && rows.length === steps.length);
        rows.forEach(({ step, device, free_ns, before_step_ns: _, ...causes }, i) => {
          const own = gaps.filter((gap) => gap.step === step && gap.device === device);
          const totals = [
            free_ns,
            sum(Object.values(causes), Number),
            sum(own, (gap) => gap.duration_ns),
          ];
          assert.deepEqual(totals, Array(3).fill(steps[i].free_ns));
        });
      }
    });
  }

  it("tells the same story at every level and in both forms", async () => {
    for (const set of SETS.filter((name) => name.startsWith("torch_npu"))) {
      const url = await firstUrl(set);
      const { totals } = await server.get(`${url}/idle`);
      assert.ok(totals.host_ns > 0.75 * totals.free_ns, set);
      assert.equal(totals.unknown_ns + totals.compilation_ns, 0, set);
      const [linear] = await server.list(`${url}/idle/culprits`, { name: "aten::linear" });
      assert.equal(linear.call_site, "torchvision/models/alexnet.py(51): forward", set);
      const codes = (await findingsOf(uploadSet(set))).map((finding) => finding.code);
      assert.equal(codes[1], "host_bound", `${set}: ${codes}`);
    }
  });

  it("sums kernels by type as op_statistic.csv does", async () => {
    const rows = await server.list(`${await firstUrl(LEVEL1)}/operators`, { by: "type" });
    const expected = vendorTable(LEVEL1, "op_statistic.csv");
    assert.equal(rows.length, expected.length);
    for (const want of expected) {
      const name = want["OP Type"];
      const row = rows.find((row) => row.name === name && row.core_type === want["Core Type"]);
      assert.equal(row.count, Number(want.Count), name);
      near(row.total_ns, ns(want["Total Time(us)"]), row.count, name);
      near(row.min_ns, ns(want["Min Time(us)"]), 1, name);
      near(row.max_ns, ns(want["Max Time(us)"]), 1, name);
      near(row.ratio * 100, Number(want["Ratio(%)"]), 0.001, name);
    }
  });

  for (const set of [LEVEL1, "torch_npu_text_level0"]) {
    it(`credits operators as operator_details.csv of ${set} does`, async () => {
      const url = await firstUrl(set);
      const rows = await server.list(`${url}/operators`, { by: "operator" });
      const calls = vendorTable(set, "operator_details.csv").filter(
        (call) => !call.Name.startsWith("ProfilerStep#"),
      );
      assert.equal(
        sum(rows, (row) => row.count),
        calls.length,
      );
      const differing = [];
      for (const row of rows) {
        const own = calls.filter((call) => call.Name === row.name);
        const vendor = (column) => sum(own, (call) => ns(call[`${column} Duration(us)`]));
        near(row.host_self_ns, vendor("Host Self"), row.count, row.name);
        if (Math.abs(row.device_self_ns - vendor("Device Self")) > 50) {
          differing.push(row.name);
        }
      }
      // The vendor links only the first of the two copies that one call can make.
      assert.deepEqual(differing, ["ReduceSum"]);
      for (const name of ["aten::linear", "aten::conv2d", "c10d::allreduce_", "aten::mm"]) {
        const own = calls.filter((call) => call.Name === name);
        const total = sum(own, (call) => ns(call["Device Total Duration(us)"]));
        near(rows.find((row) => row.name === name).device_total_ns, total, 50, name);
      }
    });
  }

  it("finds the peaks of memory_record.csv and the live blocks of operator_memory.csv", async () => {
    const url = await firstUrl(LEVEL1);
    const series = await server.list(`${url}/memory`);
    const records = vendorTable(LEVEL1, "memory_record.csv");
    assert.equal(series.length, 4);
    for (const { component, samples, peak_allocated_bytes, peak_reserved_bytes } of series) {
      const own = records.filter((record) => record.Component === component);
      const peak = (column) => Math.max(...own.map((record) => record[column] * 2 ** 20));
      assert.equal(samples, own.length);
      assert.equal(peak_allocated_bytes ?? 0, peak("Total Allocated(MB)"));
      assert.equal(peak_reserved_bytes, peak("Total Reserved(MB)"));
    }
    const peak = BigInt(series[0].peak_ns);
    const live = vendorTable(LEVEL1, "operator_memory.csv").filter(
      ({ "Allocation Time(us)": start, "Release Time(us)": end }) =>
        (!start.trim() || instant(start) <= peak) && (!end.trim() || instant(end) > peak),
    );
    assert.equal((await server.list(`${url}/memory/live`)).length, live.length);
    assert.equal(
      series[0].live_bytes,
      sum(live, (block) => block["Size(KB)"] * 1024),
    );
  });

  it("answers from the tables alone as from the timeline", async () => {
    const names = ["op_statistic.csv", "operator_details.csv", "memory_record.csv"];
    const files = Object.fromEntries(names.map((name) => [name, vendorFile(LEVEL1, name)]));
    const [{ url }] = (await server.upload(files)).captures;
    for (const [path, query, key] of [
      ["operators", { by: "type", name: "Conv2D" }, "total_ns"],
      ["operators", { by: "operator", name: "aten::linear" }, "device_total_ns"],
      ["memory", {}, "peak_allocated_bytes"],
    ]) {
      const [alone] = await server.list(`${url}/${path}`, query);
      const [whole] = await server.list(`${await firstUrl(LEVEL1)}/${path}`, query);
      near(alone[key], whole[key], 5, key);
    }
  });

  it("gives every matrix multiplication of a real model a possible speed", async () => {
    const run = await upload("communication/real/pipeline_4rank/input");
    const rows = await server.list(`${run.captures[0].url}/operators`, {
      by: "shape",
      q: "matmul",
    });
    assert.ok(rows.length >= 10);
    for (const row of rows) {
      assert.ok(row.tflops > 50 && row.tflops < 376, `${row.input_shapes}: ${row.tflops}`);
    }
  });

  it("names the unaligned sizes planted in the synthetic cluster", async () => {
    const run = await upload("communication/synthetic/cluster16/unified");
    const found = (await findingsOf(run)).filter(({ code }) => code === "unaligned_sizes");
    assert.equal(found.length, 1);
    // Waiting for the planted slow rank and stall is not reported again as something else.
    assert.deepEqual((await findingsOf(run)).map(({ code }) => code).sort(), [
      "clock_offset",
      "pipeline_bubble",
      "retransmission",
      "slow_link",
      "slow_rank",
      "unaligned_sizes",
    ]);
    assert.equal(found[0].subject.ranks.length, 16);
    assert.ok(found[0].subject.collectives.every((name) => name.startsWith("hcom_allReduce")));
  });
});
