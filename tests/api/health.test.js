import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { databaseOf, launchesSql } from "../support/database.js";
import { useServer } from "../support/server.js";
import { rankFiles, traceOf } from "./small_job.js";

const byKey = (items, key) => Object.fromEntries(items.map((item) => [item[key], item]));

describe("the health report", () => {
  const server = useServer();
  const healthOf = async (source) => server.get(`${(await server.upload(source)).url}/health`);

  test("of a sound capture is ok, and names the settings that would add more", async () => {
    const health = await healthOf({ "a.db": databaseOf(launchesSql(2)) });
    assert.deepEqual([health.status, health.issues, health.unused_files], ["ok", [], []]);
    assert.equal(health.captures[0].timeline_file, "a.db");
    const analyses = byKey(health.analyses, "analysis");
    const supplied = "timeline links idle operators framework_operators shapes call_stacks";
    const lacking = "steps communication memory hardware_counters cluster groups";
    for (const name of supplied.split(" ")) assert.equal(analyses[name].available, true, name);
    for (const name of lacking.split(" ")) assert.equal(analyses[name].available, false, name);
    assert.equal(analyses.links.setting, null);
    assert.match(analyses.memory.setting, /profile_memory=True/);
    assert.match(analyses.hardware_counters.setting, /aic_metrics/);
    assert.equal(analyses.steps.reason, "no_step_marks");
  });

  test("words each analysis and what it lacks in both languages", async () => {
    const { url } = await server.upload(traceOf(1));
    const english = (await server.get(`${url}/health`)).analyses;
    const chinese = (await server.get(`${url}/health`, { lang: "zh" })).analyses;
    assert.equal(byKey(english, "analysis").memory.title, "Memory");
    assert.equal(byKey(chinese, "analysis").memory.title, "内存");
    const isChinese = (text) => /\p{Script=Han}/u.test(text);
    assert.ok(!english.some(({ title, message }) => isChinese(title + message)));
    assert.ok(chinese.every(({ reason, message }) => isChinese(message) === (reason !== null)));
  });

  test("counts repairs, failures, missing ranks and files that were not used", async () => {
    const cut = traceOf(9).subarray(0, 200);
    const health = await healthOf({
      ...rankFiles(0),
      ...rankFiles(2),
      "rank0_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json": cut,
      "rank2_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json": cut,
      "rank0_ascend_pt/profiler_metadata.json": '{"distributed_args": {"world_size": 5}}',
      "rank0_ascend_pt/logs/export.log": "done",
      "rank1/FRAMEWORK/torch.op_range": "raw",
      "notes.txt": "hello",
    });
    assert.equal(health.status, "error");
    assert.deepEqual(health.ranks, { found: 2, expected: 5, missing_count: 3, missing: [1, 3, 4] });
    assert.deepEqual(
      health.issues.map(({ code, severity, count, captures }) => [code, severity, count, captures]),
      [
        ["not_exported", "error", 1, 1],
        ["truncated", "warning", 2, 2],
        ["unknown_device", "warning", 2, 2],
        ["missing_rank", "info", 3, 0],
      ],
    );
    assert.deepEqual(health.unused_files, [{ path: "notes.txt", kind: "unknown", use: "ignored" }]);
    assert.deepEqual([health.files_by_use.timeline, health.files_by_use.ignored], [2, 2]);
  });

  test("counts unpaired flows and negative latencies", async () => {
    const args = { correlation: 1 };
    const events = [
      { ph: "X", cat: "cuda_runtime", name: "launch", pid: 1, tid: 1, ts: 100, dur: 5, args },
      { ph: "X", cat: "kernel", name: "add", pid: 0, tid: 7, ts: 97, dur: 5, args },
      { ph: "f", cat: "ac2g", id: 8, pid: 1, tid: 1, ts: 100 },
      { ph: "s", cat: "ac2g", id: 9, pid: 1, tid: 1, ts: 100 },
    ];
    const health = await healthOf(Buffer.from(JSON.stringify(events)));
    const { links, unpaired_flows, negative_latencies, min_latency_ns } = health.captures[0];
    assert.deepEqual([links, unpaired_flows, negative_latencies, min_latency_ns], [1, 2, 1, -3000]);
    assert.equal(health.status, "ok");
    assert.match(byKey(health.analyses, "analysis").framework_operators.setting, /CUDA/);
  });

  test("says when tables could belong to several timelines", async () => {
    const health = await healthOf({
      "a.json": traceOf(1),
      "b.json": traceOf(1),
      "kernel_details.csv": "Name,Start Time(us),Duration(us)\nAdd,1,2\n",
    });
    assert.ok(health.issues.some(({ code }) => code === "ambiguous_file"));
    assert.equal(health.unused_files[0].use, "ambiguous");
  });
});

describe("a capture with only statistics", () => {
  const server = useServer();

  test("serves them", async () => {
    const run = await server.upload({
      "operator_details.csv":
        "Name,Call Stack,Host Self Duration(us),Host Total Duration(us),Device Self Duration(us)," +
        'Device Total Duration(us)\naten::mm,"a;\nb",1.5,2,3,4\naten::mm,,0.001,2,0,4\n',
      "op_statistic.csv":
        "OP Type,Core Type,Count,Total Time(us),Min Time(us),Max Time(us)\nAdd,AI_CORE,2,3.5,1,2.5\n",
      "api_statistic.csv": "Device_id,Level,API Name,Time(us),Count\nhost,acl,aclInit,7,1\n",
    });
    const list = (name) => server.list(`${run.captures[0].url}/statistics/${name}`);
    const times = { host_self_ns: 1501, host_total_ns: 4000, device_self_ns: 3000 };
    assert.deepEqual(await list("operators"), [
      { name: "aten::mm", count: 2, ...times, device_total_ns: 8000 },
    ]);
    const totals = { count: 2, total_ns: 3500, min_ns: 1000, max_ns: 2500 };
    assert.deepEqual(await list("kernels"), [
      { op_type: "Add", core_type: "AI_CORE", device: null, ...totals },
    ]);
    assert.deepEqual(await list("calls"), [
      { name: "aclInit", level: "acl", count: 1, total_ns: 7000, min_ns: null, max_ns: null },
    ]);
  });
});
