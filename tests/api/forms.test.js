// Forms of profile that are older, rarer or partial. All input is synthetic; times are in µs.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { databaseOf, launchesSql } from "../support/database.js";
import { tempFolder } from "../support/program.js";
import { tarOf, useServer } from "../support/server.js";
import { gpuTrace } from "./gpu_job.js";

const slice = (pid, tid, cat, name, ts, dur, args) => ({
  ph: "X",
  pid,
  tid,
  cat,
  name,
  ts,
  dur,
  args,
});
const named = (pid, name) => ({ ph: "M", pid, name: "process_name", args: { name } });
const thread = (pid, tid, name) => ({ ph: "M", pid, tid, name: "thread_name", args: { name } });
const eventsOf = (trace) => JSON.parse(trace).traceEvents;
const stepsOf = (count, time) => Array(count).fill([["aten::mm", "gemm", time]]);
const pick = (rows, ...keys) => rows.map((row) => keys.map((key) => row[key]));
const codesOf = (capture) => capture.warnings.map(({ code }) => code);

describe("forms of profile", () => {
  const server = useServer();
  const uploadEvents = (events) => server.upload({ "t.json": JSON.stringify(events) });
  const healthOf = (run) => server.get(`${run.url}/health`);
  const offersOf = async (run) =>
    Object.fromEntries((await healthOf(run)).analyses.map((row) => [row.analysis, row]));
  const findingOf = async (run, code) =>
    (await server.list(`${run.url}/findings`)).find((finding) => finding.code === code);

  test("msprof of 2023 gives kernels, collectives and steps, for each device apart", async () => {
    const iteration = (number, time) => {
      const at = 5_000_000 + number * 5000;
      const task = (name, type, ts, dur) =>
        slice(3, 2, undefined, name, ts, dur, { "Task Type": type });
      const copy = { "transport type": "SDMA", "size(Byte)": 4096, "link type": "HCCS" };
      return JSON.stringify([
        named(3, "Ascend Hardware"),
        named(8, "HCCL"),
        thread(8, 0, "Plane 0"),
        thread(8, 70000, "Communication Kernel"),
        slice(3, 99, "Iteration Time", `Iteration ${number}`, at, 1000),
        task("Default/Add-op1", "AI_CORE", at, time),
        task("Default/Mask-op2", "AI_CPU", at + time, 50),
        task("Notify Wait", "NOTIFY_WAIT", at + 500, 1),
        slice(8, 70000, undefined, "Default/all_reduce_net/AllGather-op3_0", at + 500, 500),
        slice(8, 0, undefined, "Memcpy", at + 500, 500, { ...copy, "src rank": 0, "dst rank": 1 }),
      ]);
    };
    const files = [0, 1].flatMap((device) =>
      [1, 2].map((number) => [
        `PROF_1/device_${device}/timeline/msprof_${device}_1_${number}.json`,
        iteration(number, 100 + device * 100),
      ]),
    );
    const { captures } = await server.upload(Object.fromEntries(files));
    assert.deepEqual(pick(captures, "path", "kernels"), [
      ["PROF_1/device_0", 4],
      ["PROF_1/device_1", 4],
    ]);
    const steps = await server.list(`${captures[1].url}/steps`);
    // The second step includes the 4 ms in which the device waited for its batch.
    assert.deepEqual(
      pick(steps, "step", "device", "computing_ns", "exposed_communication_ns", "wall_ns"),
      [
        [1, 1, 250_000, 500_000, 1_000_000],
        [2, 1, 250_000, 500_000, 5_000_000],
      ],
    );
    const operators = await server.list(`${captures[1].url}/communication`);
    assert.deepEqual(pick(operators, "type", "transit_ns"), Array(2).fill(["allgather", 500_000]));
  });

  describe("memory", () => {
    /** Each of four steps allocates 30, then 20 that it never frees, and frees the 30. */
    const leaking = (argsOf) => {
      const events = eventsOf(gpuTrace(stepsOf(4, 900)));
      let total = 1000;
      for (let i = 0; i < 12; i++) {
        const bytes = [30, 20, -30][i % 3];
        total += bytes;
        const ts = 1_000_010 + Math.floor(i / 3) * 1000 + i;
        const args = { "Device Id": 0, "Device Type": 1, ...argsOf(bytes, total) };
        events.push({ ph: "i", name: "[memory]", pid: 9, tid: 9, ts, args });
      }
      return events;
    };
    const cases = {
      "starts at the first total less its change": [
        (bytes, total) => ({ Bytes: bytes, "Total Allocated": total, "Total Reserved": 4096 }),
        [1000, 1020, 1040, 1060],
      ],
      "with no change given has no start": [
        (_, total) => ({ "Total Allocated": total }),
        [null, 1020, 1040, 1060],
      ],
      "of 2021, with changes alone, is a lower bound": [
        (bytes) => ({ Bytes: bytes }),
        [0, 20, 40, 60],
      ],
    };
    for (const [name, [argsOf, starts]] of Object.entries(cases)) {
      test(name, async () => {
        const run = await uploadEvents(leaking(argsOf));
        const steps = await server.list(`${run.captures[0].url}/memory/steps`);
        assert.deepEqual(
          pick(steps, "start_bytes", "growth_bytes"),
          starts.map((start) => [start, start === null ? null : 20]),
        );
        assert.equal((await findingOf(run, "memory_growth")).subject.growth_per_step_bytes, 20);
        assert.deepEqual(codesOf(run.captures[0]), starts[0] === 0 ? ["memory_changes_only"] : []);
      });
    }

    test("of a table starts before the block that its first record is about", async () => {
      const { captures } = await server.upload({
        "trace_view.json": gpuTrace(stepsOf(1, 900)),
        "memory_record.csv":
          "Component,Timestamp(us),Total Allocated(MB),Device Type\nPTA,1000010,5,NPU:0\n",
        "operator_memory.csv":
          "Name,Size(KB),Allocation Time(us),Device Type\naten::mm,2048,1000010,NPU:0\n",
      });
      const steps = await server.list(`${captures[0].url}/memory/steps`);
      assert.deepEqual(pick(steps, "start_bytes", "growth_bytes"), [[3 << 20, 2 << 20]]);
    });
  });

  test("Kineto's operators of 2021 are operators", async () => {
    const old = {
      cpu_op: "Operator",
      user_annotation: "Operator",
      cuda_runtime: "Runtime",
      kernel: "Kernel",
    };
    const events = eventsOf(gpuTrace(stepsOf(3, 900))).map((event) => ({
      ...event,
      cat: old[event.cat],
    }));
    const { captures } = await uploadEvents(events);
    const [top] = await server.list(`${captures[0].url}/operators`, {
      by: "operator",
      sort: "-device_self_ns",
    });
    assert.deepEqual([top.name, top.count, top.device_self_ns], ["aten::mm", 3, 2_700_000]);
  });

  test("MindSpore's rows find their kernels behind any prefix, and its events are operators", async () => {
    const kernel = (name, ts) =>
      slice(3, 2, undefined, name, ts, 5, { "Task Type": "AI_CORE", connection_id: ts });
    const { captures } = await server.upload({
      "trace_view.json": JSON.stringify([
        named(1, "MindSpore"),
        slice(1, 1, "", "PyNativeFramework::RunOp::Add", 1, 5, {}),
        kernel("aclnnAdd_Add", 10),
        kernel("Default/net/Mul-op1", 20),
        kernel("Cast", 30),
      ]),
      "kernel_details.csv": [
        "Name,Type,Start Time(us),Duration(us)",
        "Default/net/Add-op0/aclnnAdd_Add,Add,10,5",
        "Kernel::KernelLaunch::Default/net/Mul-op1/Default/net/Mul-op1,Mul,20,5",
        "Default/net/NoCast,Other,30,5\n",
      ].join("\n"),
    });
    const names = await server.list(`${captures[0].url}/operators`, { by: "name", sort: "name" });
    assert.deepEqual(pick(names, "name", "op_type"), [
      ["Cast", null],
      ["Default/net/Mul-op1", "Mul"],
      ["aclnnAdd_Add", "Add"],
    ]);
    assert.deepEqual(pick(captures[0].warnings, "code", "count"), [["unmatched_row", 1]]);
    const operators = await server.list(`${captures[0].url}/operators`, { by: "operator" });
    assert.deepEqual(pick(operators, "name"), [["PyNativeFramework::RunOp::Add"]]);
  });

  test("a database with only the host's side gives way to a trace with the device's", async () => {
    const hostOnly = databaseOf(`${launchesSql(9)}; DELETE FROM TASK;`);
    const rank = (name, database, trace) => ({
      [`${name}/ASCEND_PROFILER_OUTPUT/ascend_pytorch_profiler.db`]: database,
      [`${name}/ASCEND_PROFILER_OUTPUT/trace_view.json`]: trace,
    });
    const { captures } = await server.upload({
      ...rank("a", hostOnly, gpuTrace(stepsOf(1, 9))),
      ...rank("b", hostOnly, gpuTrace([[]], { rank: 1 })),
      ...rank("c", databaseOf(launchesSql(2)), gpuTrace(stepsOf(1, 9))),
    });
    assert.deepEqual(pick(captures, "path", "source", "kernels").sort(), [
      ["a", "trace", 1],
      ["b", "db", 0],
      ["c", "db", 2],
    ]);
  });

  test("totals by type alone count as kernels, and nothing is said to be unrecorded", async () => {
    const run = await server.upload({
      "pasted.csv": "OP Type,Core Type,Count,Total Time(us)\nAdd,AI_CORE,2,3.5\nMul,AI_CORE,5,4\n",
    });
    assert.deepEqual(pick(run.captures, "kernels", "kernel_total_ns"), [[7, 7500]]);
    const { operators, steps, communication } = await offersOf(run);
    assert.deepEqual(pick([operators, steps, communication], "reason", "setting"), [
      [null, null],
      ["no_timeline", null],
      ["no_timeline", null],
    ]);
  });

  describe("ranks merged into one file", () => {
    /** The part at place i has i + 1 kernels, and all share a device and their correlations. */
    const merged = (...pids) =>
      JSON.stringify({
        traceEvents: pids.flatMap((pidOf, i) =>
          eventsOf(gpuTrace(stepsOf(i + 1, 50))).map((event) => ({
            ...event,
            pid: pidOf(event.pid),
          })),
        ),
        baseTimeNanoseconds: 7e9,
      });
    const prefixed = (...prefixes) => merged(...prefixes.map((prefix) => (pid) => prefix + pid));
    const cases = {
      "by the number in their label": [
        ["[TP03] ", "[TP01] "],
        [
          [1, 2],
          [3, 1],
        ],
      ],
      "under another tool's labels": [
        ["rank 0: ", "Rank_12/"],
        [
          [0, 1],
          [12, 2],
        ],
      ],
      "in order, where that number repeats": [
        ["[TP00-PP01] ", "[TP01-PP00] ", "[TP00-PP00] "],
        [
          [0, 3],
          [1, 2],
          [2, 1],
        ],
      ],
    };
    for (const [name, [prefixes, expected]] of Object.entries(cases)) {
      test(`are split ${name}`, async () => {
        const { captures } = await server.upload(gzipSync(prefixed(...prefixes)));
        assert.deepEqual(pick(captures, "rank", "kernels"), expected);
        assert.ok(captures.every((capture) => capture.first_ns === "8000000000"));
        assert.deepEqual(captures.flatMap(codesOf), []);
      });
    }

    test("are split inside an archive, and a cut is still reported", async () => {
      const whole = prefixed("[TP00] ", "[TP01] ");
      const cut = whole.slice(0, whole.lastIndexOf("ProfilerStep"));
      const run = await server.upload({ "job.tar": tarOf(tempFolder({ "m.json": cut })) });
      assert.deepEqual(pick(run.captures, "path", "kernels"), [
        ["job.tar/m.json.ranks/TP00.json", 1],
        ["job.tar/m.json.ranks/TP01.json", 2],
      ]);
      assert.deepEqual(pick((await healthOf(run)).issues, "code", "file")[0], [
        "truncated",
        "job.tar/m.json",
      ]);
    });

    test("with no labels get a warning", async () => {
      const { captures } = await server.upload({
        "m.json": merged(
          (pid) => pid,
          (pid) => pid + 100,
        ),
      });
      assert.deepEqual(captures.map(codesOf), [["merged_ranks"]]);
    });

    test("are refused past the limit", async () => {
      const events = Array.from({ length: 4097 }, (_, i) => slice(`rank${i} 1`, 1, "", "a", 1, 1));
      const { body } = await server.send({ "m.json": JSON.stringify(events) });
      assert.equal(body.error.code, "too_many_files");
    });
  });

  test("a loss is a share of its own capture's time, unless that is a rank of the job", async () => {
    // The host launches its kernel halfway through a step of 1 ms.
    const late = JSON.stringify({
      distributedInfo: { rank: 0 },
      traceEvents: [
        slice(9, 9, "user_annotation", "ProfilerStep#1", 1000, 1000),
        slice(9, 9, "cpu_op", "aten::to", 1000, 500),
        slice(9, 9, "cuda_runtime", "cudaLaunchKernel", 1498, 2, { correlation: 1 }),
        slice(0, 7, "kernel", "gemm", 1500, 500, { correlation: 1, device: 0 }),
      ],
    });
    const beside = (rank) =>
      server.upload({ "a.json": late, "b.json": gpuTrace(stepsOf(1, 99_900), { rank }) });
    const run = await beside(0);
    assert.equal((await findingOf(run, "host_bound")).impact_ratio, 0.5);
    assert.match(
      (await server.get(`${run.url}/findings`)).verdict,
      /50% of the time, 500 µs of each 1 ms step/,
    );
    assert.equal(await findingOf(await beside(1), "host_bound"), undefined);
  });

  describe("health", () => {
    const operator = (args) => slice(9, 9, "cpu_op", "aten::mm", 1, 5, args);

    test("names a device that is not known, but not a trace of the host alone", async () => {
      const unknown = [
        [named(3, "/device:TPU:0"), slice(3, 1, undefined, "fusion.1", 1, 5)],
        [operator(), slice(0, 7, "acme_kernel", "gemm", 1, 5)],
        [slice(1, 1, "work", "anything", 1, 5)],
      ];
      for (const events of unknown) {
        const run = await uploadEvents(events);
        const { status, issues } = await healthOf(run);
        assert.deepEqual([status, issues[0].code], ["warning", "unknown_device"]);
        assert.deepEqual(pick([(await offersOf(run)).operators], "reason", "setting"), [
          ["unknown_device", null],
        ]);
      }
      const run = await uploadEvents([
        operator(),
        slice(9, 9, "user_annotation", "stream the data", 1, 9),
        slice("Spans", "PyTorch Profiler", "Trace", "PyTorch Profiler (0)", 1, 9),
        { ph: "M", pid: 0, name: "process_labels", args: { labels: "GPU 0" } },
      ]);
      assert.equal((await healthOf(run)).status, "ok");
      assert.match((await offersOf(run)).operators.setting, /^activities=/);
    });

    test("advises only what profiler_info.json shows to have been off", async () => {
      const adviceOf = async (on, level, metrics) => {
        const config = {
          common_config: {
            with_stack: on,
            profile_memory: on,
            activities: ["ProfilerActivity.CPU"],
          },
          experimental_config: { _profiler_level: level, _aic_metrics: metrics },
        };
        const { call_stacks, memory, shapes, hardware_counters } = await offersOf(
          await server.upload({
            "r/profiler_info.json": JSON.stringify({ config }),
            "r/ASCEND_PROFILER_OUTPUT/trace_view.json": JSON.stringify([
              slice(3, 2, undefined, "Add", 1, 5, { "Task Type": "AI_CORE", connection_id: 1 }),
            ]),
          }),
        );
        return [call_stacks, memory, shapes, hardware_counters].map(
          (row) => row.setting?.split(";")[0] ?? null,
        );
      };
      const level = "profiler_level=ProfilerLevel.Level1";
      const metrics = "aic_metrics=AiCMetrics.PipeUtilization";
      assert.deepEqual(await adviceOf(false, "Level0", "ACL_AICORE_NONE"), [
        "with_stack=True",
        "profile_memory=True",
        level,
        `${level}, ${metrics}`,
      ]);
      assert.deepEqual(await adviceOf(true, "Level2", "ACL_AICORE_NONE"), [
        null,
        null,
        null,
        metrics,
      ]);
      assert.deepEqual(await adviceOf(true, "Level0", "ACL_AICORE_L2_CACHE"), [
        null,
        null,
        level,
        level,
      ]);
    });

    test("advises nothing that a Kineto trace shows to have been on", async () => {
      const traceEvents = [
        ...eventsOf(gpuTrace(stepsOf(1, 9))),
        operator({ "Call stack": "a.py(1)" }),
      ];
      const { memory, call_stacks, communication } = await offersOf(
        await uploadEvents({ profile_memory: 1, traceEvents }),
      );
      assert.deepEqual(
        pick([memory, call_stacks, communication], "available", "setting"),
        Array(3).fill([false, null]),
      );
      assert.match(memory.message, /setting for this was on/);
    });
  });
});
