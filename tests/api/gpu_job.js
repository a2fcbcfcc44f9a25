// A synthetic Kineto trace whose every figure a test chooses. Times are in microseconds.

const host = (cat, name, ts, dur, args) => ({ ph: "X", cat, name, pid: 9, tid: 9, ts, dur, args });

/**
 * Each step is a list of [operator, kernel, time, more args]. Its kernels run back to back, from `pause` after
 * its start, so it takes the pause and their times. An empty list is a step with no work. With
 * `waits`, the host is seen to wait for them.
 */
export function gpuTrace(steps, { pause = 100, rank = 0, info = {}, peakBytes, waits } = {}) {
  const events = [];
  let now = 1_000_000;
  steps.forEach((work, step) => {
    const start = now;
    now += pause;
    work.forEach(([operator, name, dur, more], index) => {
      const correlation = events.length + 1;
      const at = start + 1 + index * 10;
      const args = { correlation, device: 0, stream: 7, ...more };
      events.push(
        host("cpu_op", operator, at, 8, {}),
        host("cuda_runtime", "cudaLaunchKernel", at + 1, 4, { correlation }),
        { ph: "X", cat: "kernel", name, pid: 0, tid: 7, ts: now, dur, args },
      );
      now += dur;
    });
    if (waits) {
      const at = start + 1 + work.length * 10;
      events.push(host("cuda_runtime", "cudaDeviceSynchronize", at, now - at, {}));
    }
    events.push(host("user_annotation", `ProfilerStep#${step}`, start, now - start, {}));
  });
  if (peakBytes) {
    const args = { "Total Allocated": peakBytes, "Total Reserved": peakBytes };
    Object.assign(args, { "Device Id": 0, "Device Type": 1, Bytes: 1, Addr: 1 });
    events.push({ ph: "i", name: "[memory]", pid: 9, tid: 9, ts: 1_000_050, args });
  }
  return JSON.stringify({ distributedInfo: { rank, ...info }, traceEvents: events });
}

/** An entry of a step: an all-reduce over all `size` ranks. */
export function allReduce(time, size, elements = 2 ** 24) {
  const args = {
    "Collective name": "allreduce",
    "In msg nelems": elements,
    "Out msg nelems": elements,
    dtype: "Float",
    "Group size": size,
    "Process Group Name": "0",
  };
  return ["nccl:all_reduce", "ncclDevKernel_AllReduce_Sum_f32_RING_LL", time, args];
}

/** The files of a job in which rank r runs `work(r)` in each step, and then an all-reduce of 1 ms. */
export function dataParallelJob(size, work, steps = 3) {
  const ranks = Array.from({ length: size }, (_, rank) => work(rank));
  const times = ranks.map((own) => own.reduce((total, [, , time]) => total + time, 0));
  return Object.fromEntries(
    ranks.map((own, rank) => {
      const step = [...own, allReduce(1000 + Math.max(...times) - times[rank], size)];
      return [
        `rank${rank}.pt.trace.json`,
        gpuTrace(Array(steps).fill(step), { rank, info: { world_size: size }, waits: true }),
      ];
    }),
  );
}

/** The files of a job of one rank whose steps each run one kernel, for these times. */
export function gpuJob(times, { kernel = "gemm", ...options } = {}) {
  const steps = times.map((time) => [["aten::mm", kernel, time]]);
  return { "rank0.pt.trace.json": gpuTrace(steps, options) };
}
