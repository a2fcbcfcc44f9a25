// A small synthetic job for the timeline's tests. Times are in µs from the first slice.
//
// Each rank runs three operators, at 100, 400 and 700. Each goes through the task queue and a CANN
// launch to a kernel on stream 2. Only the launch of the first has a recorded flow.

const EPOCH_NS = 1736408883688177930n;
export const instant = (us) => EPOCH_NS + BigInt(Math.round(us * 1000));

export const HTML_NAME = '<img src=x onerror="console.error(1)">';
export const KERNELS = ["MatMulV2", "Softmax", "MatMulV3"];
const [PYTHON, CANN, DEVICE, OVERLAP, HBM] = [1, 2, 3, 4, 5];
const [MAIN, QUEUE, STREAM] = [11, 12, 2];

const ts = (us) => String(instant(us)).replace(/\d{3}$/, ".$&");
const slice = (pid, tid, name, us, dur, cat, args) => ({
  ph: "X",
  pid,
  tid,
  name,
  ts: ts(us),
  dur,
  cat,
  args,
});
const named = (pid, tid, name) => ({
  ph: "M",
  pid,
  tid,
  name: tid === null ? "process_name" : "thread_name",
  args: { name },
});

function launchOf(kernel, index) {
  const at = 100 + 300 * index;
  const id = index + 1;
  const stack = `model/layers.py(${id}): forward;\r\n${HTML_NAME};\r\ntrain.py(40): main`;
  return [
    slice(PYTHON, MAIN, `aten::op${id}`, at, 50, "cpu_op", {
      "Input Dims": "64,128",
      "Call stack": stack,
    }),
    slice(PYTHON, MAIN, `Enqueue@${kernel}`, at + 10, 20, "enqueue", { correlation_id: id }),
    slice(PYTHON, QUEUE, `Dequeue@${kernel}`, at + 35, 40, "dequeue", { correlation_id: id }),
    slice(CANN, QUEUE, "Node@launch", at + 42, 20, undefined, { level: "node", connection_id: id }),
    slice(DEVICE, STREAM, kernel, at + 100, 120, undefined, {
      "Task Type": "AI_CORE",
      connection_id: id,
    }),
    slice(OVERLAP, 0, "Computing", at + 100, 120),
  ];
}

function traceOf() {
  const flow = { name: "HostToDevice1", cat: "HostToDevice", id: 1 };
  return [
    named(PYTHON, null, "Python"),
    named(PYTHON, MAIN, "Thread 11"),
    named(PYTHON, QUEUE, "Thread 12"),
    named(CANN, null, "CANN"),
    named(CANN, QUEUE, "Thread 12"),
    named(DEVICE, null, "Ascend Hardware"),
    named(DEVICE, STREAM, "Stream 2"),
    named(DEVICE, 3, HTML_NAME),
    named(OVERLAP, null, "Overlap Analysis"),
    named(OVERLAP, 0, "Computing"),
    named(HBM, null, "HBM"),
    slice(PYTHON, MAIN, "ProfilerStep#1", 0, 1000, "cpu_op"),
    ...KERNELS.flatMap(launchOf),
    { ...flow, ph: "s", pid: CANN, tid: QUEUE, ts: ts(142) },
    { ...flow, ph: "f", bp: "e", pid: DEVICE, tid: STREAM, ts: ts(200) },
    slice(DEVICE, 3, HTML_NAME, 210, 100, HTML_NAME, { [HTML_NAME]: HTML_NAME }),
    slice(DEVICE, 3, "tick", 900.001, 0.001),
    ...[5, 900, 20].map((value, index) => ({
      ph: "C",
      pid: HBM,
      name: "HBM 0/Read",
      ts: ts(300 * index),
      args: { "Read(MB/s)": value },
    })),
  ];
}

/** As {path: content}. */
export function jobFiles(ranks) {
  const files = {};
  for (let rank = 0; rank < ranks; rank++) {
    const folder = `rank${rank}_ascend_pt`;
    files[`${folder}/profiler_info_${rank}.json`] = JSON.stringify({ rank_id: rank });
    files[`${folder}/ASCEND_PROFILER_OUTPUT/trace_view.json`] = JSON.stringify(traceOf());
  }
  return files;
}
