// Communication and step time through the API, on small synthetic inputs.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { parseCsv } from "../support/csv.js";
import { useServer } from "../support/server.js";

const EPOCH_US = 1767225600000000;
const HASH = "5862276093215481612";
const ALL_REDUCE = "hcom_allReduce__612_0_1";
const SEND = "hcom_send__612_1_1";
const output = (rank) => `rank${rank}_ascend_pt/ASCEND_PROFILER_OUTPUT`;

const named = (name, pid, tid, value) => ({ ph: "M", name, pid, tid, args: { name: value } });
const slice = (name, pid, tid, us, dur, args = {}) => ({
  ph: "X",
  name,
  pid,
  tid,
  ts: `${EPOCH_US + us}.000`,
  dur,
  args,
});
const task = (name, us, dur, bytes, dst) =>
  slice(name, 3, 1, us, dur, {
    "transport type": bytes ? "SDMA" : "LOCAL",
    "link type": bytes ? "HCCS" : "INVALID_TYPE",
    "size(Byte)": bytes,
    "src rank": 0,
    "dst rank": dst,
  });

/** Two steps: a kernel beside an allReduce, and then a send. */
const TRACE = JSON.stringify([
  named("process_name", 1, 0, "Python"),
  named("process_name", 2, 0, "Ascend Hardware"),
  named("process_name", 3, 0, "HCCL"),
  named("thread_name", 3, 0, "Group 0 Communication"),
  named("thread_name", 3, 1, "Plane 0"),
  { ...slice("ProfilerStep#1", 1, 1, 0, 1000), cat: "cpu_op" },
  { ...slice("ProfilerStep#2", 1, 1, 1000, 1000), cat: "cpu_op" },
  { ...slice("serve", 1, 2, 0, 2000), cat: "cpu_op" },
  slice("MatMul", 2, 2, 100, 200, { "Task Type": "AI_CORE", connection_id: 1 }),
  slice(ALL_REDUCE, 3, 0, 200, 400, { count: 500000, data_type: "FP32" }),
  task("Notify_Wait", 200, 300, 0, 1),
  task("Memcpy", 500, 100, 2000000, 1),
  slice(SEND, 3, 0, 1200, 50),
  task("Memcpy", 1200, 50, 500000, 2),
]);

const RESULT = {
  "Communication Time Info": {
    "Start Timestamp(us)": EPOCH_US + 200,
    "Elapse Time(ms)": 9,
    "Transit Time(ms)": 1,
    "Wait Time(ms)": 3,
    "Synchronization Time(ms)": 1,
    "Idle Time(ms)": 5,
  },
  "Communication Bandwidth Info": {
    RDMA: {
      "Transit Size(MB)": 20,
      "Transit Time(ms)": 1,
      "Large Packet Ratio": 1,
      "Size Distribution": { "10.0": [2, 1] },
    },
  },
};
const LINKS = {
  "0-8": { "Transport Type": "RDMA", "Transit Size(MB)": 20, "Transit Time(ms)": 1 },
};
const byStep = (collective) => JSON.stringify({ step4: { p2p: {}, collective } });
const STEP_CSV =
  "Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,Bubble\n" +
  "4,100.5,9000,0,9000,20,9120.5,0\n";

const pick = (object, expected) =>
  Object.fromEntries(Object.keys(expected).map((key) => [key, object[key]]));
const assertHas = (object, expected) => assert.deepEqual(pick(object, expected), expected);

describe("communication and steps", () => {
  const server = useServer();
  const uploadOne = async (files, query) => (await server.upload(files, query)).captures[0];
  let traces;
  const twoRanks = () => {
    traces ??= server.upload({
      [`${output(0)}/trace_view.json`]: TRACE,
      "rank0_ascend_pt/profiler_info_0.json": '{"rank_id": 0}',
      [`${output(1)}/trace_view.json`]: TRACE,
      "rank1_ascend_pt/profiler_info_1.json": '{"rank_id": 1}',
    });
    return traces;
  };

  test("operators come with totals, and can be filtered", async () => {
    const [{ url }] = (await twoRanks()).captures;
    const { items, totals } = await server.get(`${url}/communication`, { step: 1 });
    assert.equal(items.length, 1);
    assertHas(items[0], {
      name: ALL_REDUCE,
      type: "allreduce",
      group_hash: "612",
      start_ns: `${EPOCH_US + 200}000`,
      wait_ns: 300000,
      wait_ratio: 0.75,
      size_bytes: 2000000,
    });
    assert.equal((await server.get(`${url}/slices/${items[0].slice}`)).name, ALL_REDUCE);
    assertHas(totals, { operators: 2, elapse_ns: 450000, transit_ns: 150000, lost_bytes: 0 });
    assertHas(totals.channels[0], { channel: "HCCS", bandwidth_gb_per_s: 16.6667, packets: 2 });
    assert.deepEqual(
      totals.types.map((total) => total.type),
      ["allreduce", "send"],
    );
    const [row] = await server.csv(`${url}/communication`, { is_p2p: true });
    assert.equal(row.name, SEND);
  });

  test("channels, sizes and links are listed, and nested in an operator", async () => {
    const [{ url }] = (await twoRanks()).captures;
    const column = async (list, key, query) =>
      (await server.list(`${url}/communication/${list}`, query)).map((item) => item[key]);
    assert.deepEqual(await column("channels", "channel", { operator: 1 }), ["HCCS", "SDMA"]);
    assert.deepEqual(await column("sizes", "bandwidth_gb_per_s"), [10, 20]);
    assert.deepEqual(await column("links", "dst_rank"), [1, 2]);
    const send = await server.get(`${url}/communication/operators/1`);
    assertHas(send.channels[0].sizes[0], { size_bytes: 500000, packets: 1, transit_ns: 50000 });
    assertHas(send.links[0], { src_rank: 0, dst_rank: 2, transport: "HCCS" });
  });

  test("steps are listed for a capture and for a run, and exported", async () => {
    const run = await twoRanks();
    const [first, second] = await server.list(`${run.captures[0].url}/steps`);
    assertHas(first, {
      step: 1,
      computing_ns: 200000,
      exposed_communication_ns: 300000,
      overlapped_communication_ns: 100000,
      preparing_ns: 100000,
    });
    assertHas(second, { step: 2, exposed_p2p_ns: 50000, bubble_ns: 0 });
    const rows = await server.list(`${run.url}/steps`, { rank: 1 });
    assert.deepEqual(
      rows.map((row) => [row.capture, row.step]),
      [1, 2].map((step) => [run.captures[1].id, step]),
    );
    // Nothing precedes the first step, so the device is idle for as long as the host prepares.
    assertHas((await server.list(`${run.url}/steps`))[0], { rank: 0, before_step_ns: 100000 });
    const csv = parseCsv(await server.get(`${run.captures[0].url}/export/step_trace_time.csv`));
    assertHas(csv[0], { Step: "1", Overlapped: "100.000", Stage: "500.000" });
  });

  test("a step pattern replaces the profiler's steps", async () => {
    const run = await server.upload({ "trace_view.json": TRACE });
    const json = { settings: { step_pattern: "serv?" } };
    await server.expect(202, "POST", `${run.url}/analyses`, { json });
    await server.settled(run.id);
    const steps = await server.list(`${run.url}/steps`);
    assert.deepEqual(
      steps.map((step) => step.free_ns),
      [600000],
    );
  });

  test("wrong requests are refused", async () => {
    const [{ url }] = (await twoRanks()).captures;
    await server.expect(404, "GET", `${url}/communication/operators/2`);
    await server.expect(404, "GET", `${url}/export/communication.json`, { query: { device: 99 } });
    await server.expect(400, "GET", `${url}/export/communication.json`, { query: { form: "db" } });
  });

  test("beside tasks, the vendor's file gives only the group hash", async () => {
    const { url } = await uploadOne({
      [`${output(0)}/trace_view.json`]: TRACE,
      [`${output(0)}/communication.json`]: byStep({ [`${ALL_REDUCE}@${HASH}`]: RESULT }),
      [`${output(0)}/step_trace_time.csv`]: STEP_CSV,
    });
    const [listed, unlisted] = await server.list(`${url}/communication`);
    assertHas(listed, { group_hash: HASH, elapse_ns: 400000, origin: "tasks" });
    assert.equal(unlisted.group_hash, HASH);
    assert.equal((await server.list(`${url}/steps`))[0].origin, "timeline");
  });

  test("the vendor's step form alone is the result", async () => {
    const { url } = await uploadOne({
      [`${output(0)}/communication.json`]: byStep({ [`${ALL_REDUCE}@${HASH}`]: RESULT }),
      [`${output(0)}/communication_matrix.json`]: byStep({ [`allreduce-total@${HASH}`]: LINKS }),
      [`${output(0)}/step_trace_time.csv`]: STEP_CSV,
    });
    const [op] = await server.list(`${url}/communication`);
    assertHas(op, { step: 4, wait_ratio: 0.75, transit_bytes: 20e6, critical_wait_ns: null });
    assertHas((await server.list(`${url}/communication/links`))[0], {
      group_hash: HASH,
      dst_rank: 8,
    });
    const [step] = await server.list(`${url}/steps`);
    assertHas(step, { origin: "vendor", computing_ns: 100500, preparing_ns: null });
    const flat = await server.get(`${url}/export/communication_matrix.json`, { form: "flat" });
    assert.equal(flat["Total HCCL Operators"]["0-8"]["Bandwidth(GB/s)"], 20);
  });

  test("the vendor's flat form gives the step form", async () => {
    const flat = (value) =>
      JSON.stringify({ [`${SEND}@${HASH}`]: value, "Total HCCL Operators": value });
    const { url } = await uploadOne({
      "PROF_1/analyze/communication.json": flat(RESULT),
      "PROF_1/analyze/communication_matrix.json": flat(LINKS),
    });
    const { step } = await server.get(`${url}/export/communication_matrix.json`);
    assert.equal(step.p2p[`send-top1@${HASH}`]["0-8"]["Op Name"], SEND);
    assert.equal((await server.get(`${url}/communication`)).totals.operators, 1);
  });

  test("damaged results give warnings, and the sound ones are kept", async () => {
    const huge = { "Start Timestamp(us)": 1e300, "Elapse Time(ms)": 1e300, "Wait Time(ms)": "x" };
    const capture = await uploadOne({
      [`${output(0)}/communication.json`]: byStep({
        [`${ALL_REDUCE}@${HASH}`]: RESULT,
        "hcom_reduce__612_2_1@1": { "Communication Time Info": huge },
        "hcom_reduce__612_3_1@1": [1],
        "hcom_reduce__612_4_1@1": { "Communication Time Info": { "Elapse Time(ms)": -1 } },
      }),
      [`${output(0)}/communication_matrix.json`]: byStep({ "a@1": LINKS }).slice(0, -9),
      [`${output(0)}/analysis.db`]: `SQLite format 3\0${"x".repeat(2000)}`,
      [`${output(0)}/step_trace_time.csv`]: `${STEP_CSV}5,,,,,,,\n`,
    });
    const damaged = capture.warnings.filter((warning) => warning.code === "damaged_file");
    const counts = Object.fromEntries(
      damaged.map(({ file, count }) => [file.split("/").pop(), count]),
    );
    assertHas(counts, {
      "communication.json": 2,
      "communication_matrix.json": 1,
      "step_trace_time.csv": 1,
    });
    assert.ok(counts["analysis.db"] > 0);
    assert.equal((await server.list(`${capture.url}/communication`))[0].elapse_ns, 9e6);
    assert.equal((await server.list(`${capture.url}/steps`)).length, 1);
    await server.get(`${capture.url}/export/communication.json`);
  });
});
