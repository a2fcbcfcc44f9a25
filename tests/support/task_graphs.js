// Writes synthetic SuperKernel dumps and ACL graph dumps.

const TYPES = { notify: "NOTIFY", wait: "WAIT", reset: "RESET", copy: "DEFAULT" };
const LOG_HEADER = "2026-01-01 00:00:00.000 [1:1] [INFO] [synthetic.cpp:1] [Write] ";

export const FIRST_STREAM_ID = 40;
export const logOf = (messages) => messages.map((message) => `${LOG_HEADER}${message}\n`).join("");

function parametersOf({ type, event, name, blocks = 8, isSupported = true }) {
  if (type === "DEFAULT") return {};
  if (type !== "KERNEL") {
    return { eventParams: { eventId: `0x${event.toString(16)}`, eventFlag: 0, eventTaskFlag: 0 } };
  }
  const unused = ["funcHandle", "cap", "devargs", "launchKernelCfg", "binHandle", "opInfoPtr"];
  const kernelParams = {
    funcName: name,
    ...Object.fromEntries(unused.map((key) => [key, "0x12c000000000"])),
    numBlocks: blocks,
    kernelType: "AIV_ONLY",
    isSimtOp: false,
    taskRatio: [0, 0],
    resolvedNum: isSupported ? 1 : 0,
    resolvedFuncs: [{ funcAddr: ["0x124000052000", "0x0"], prefetchCnt: [4, 0] }],
  };
  return { kernelParams };
}

/**
 * Tasks come in the order of capture, as [stream, name, options] for a kernel, or as
 * [stream, "notify" | "wait" | "reset", event] or [stream, "copy"].
 * A kernel's options are blocks, isSupported, isBarrier, id and superKernel.
 */
function nodesOf(tasks) {
  const sizes = [];
  return tasks.map(([stream, name, more], id) => {
    sizes[stream] = (sizes[stream] ?? 0) + 1;
    const type = TYPES[name] ?? "KERNEL";
    const details = type === "KERNEL" ? more : { event: more };
    return { id, stream, position: sizes[stream] - 1, type, name, ...details };
  });
}

export function graphJson(tasks) {
  const streams = [];
  for (const node of nodesOf(tasks)) {
    streams[node.stream] ??= { streamIdxInGraph: node.stream, nodes: [] };
    const task = { taskId: node.id, streamId: FIRST_STREAM_ID + node.stream, taskType: node.type };
    streams[node.stream].nodes.push({
      nodeId: node.id,
      streamIdxInGraph: node.stream,
      nodeIdxInStream: node.position,
      nodeType: node.type,
      scopeName: null,
      ...{ isScopeNode: false, isScopeBegin: false, isScopeEnd: false, isScopePlaceholder: false },
      taskInfo: [{ ...task, ...parametersOf(node) }],
      skinfos: node.superKernel === undefined ? undefined : { scopeId: node.superKernel },
    });
  }
  const description = "SuperKernel Raw Task Information (synthetic)";
  const root = { description, modelId: "7_1", deviceId: 0, streams, totalNodes: tasks.length };
  return JSON.stringify(root, null, 2);
}

export const nodeText = ({ id, stream = 0, position = id }) =>
  `[nodeId:${id}, streamId:${FIRST_STREAM_ID + stream}, streamIdxInGraph:${stream}, ` +
  `nodeIdxInStream:${position}]`;

/** The files of one model, below `folder`. */
export function superKernelDump(tasks, folder = "model_7_1") {
  const details = nodesOf(tasks).map(
    (node) =>
      `Processed node ${nodeText(node)} - KernelInfos{funcName:${node.name}, kernelType:AIV_ONLY, ` +
      `isScheModeOn:${node.isBarrier ? 1 : 0}}: type=${node.type}, scopeFlags=0, isFusible=1`,
  );
  return {
    [`${folder}/sk_graph_origin.json`]: graphJson(tasks),
    [`${folder}/sk_node_detail.log`]: logOf(details),
    [`${folder}/super_kernel.log`]: logOf(["GetDeviceCores success, cube=24, vec=48"]),
  };
}

/** `streams` is {stream id: names of its tasks}. */
export function aclDump(streams) {
  const events = Object.entries(streams).flatMap(([stream, names]) =>
    names.map((name, task) => ({
      ...{ name, pid: "1 aclGraph", tid: `stream${stream}`, ts: 10 * task, dur: 9.5, ph: "X" },
      args: { "Model Id": 7, "Stream Id": Number(stream), "Task Id": task },
    })),
  );
  return JSON.stringify(events);
}

/** A trace. Each launch is [name, task id, microseconds], one after another on the first stream. */
export function profileOf(launches) {
  const events = launches.map(([name, task, dur], index) => ({
    ...{ ph: "X", name, pid: 1, tid: FIRST_STREAM_ID, ts: 1000 * (index + 1), dur },
    args: {
      ...{ "Model Id": 7, "Task Type": "AI_CORE", "Physic Stream Id": FIRST_STREAM_ID },
      ...{ "Task Id": task, connection_id: index },
    },
  }));
  const process = { ph: "M", name: "process_name", pid: 1, args: { name: "Ascend Hardware" } };
  return JSON.stringify([process, ...events]);
}

/** Layers of 12 tasks that fork to a side stream and join again; every third has a bad kernel. */
export function layeredTasks(layers, name = "Cast") {
  const resets = [];
  const tasks = Array.from({ length: layers }, (_, layer) => {
    const [fork, join, side] = [2 * layer + 1, 2 * layer + 2, 1 + (layer % 3)];
    resets.push([0, "reset", fork], [0, "reset", join]);
    return [
      [0, "RmsNorm"],
      [0, "notify", fork],
      [side, "wait", fork],
      [side, "Gather"],
      [side, "Rotary"],
      [side, "notify", join],
      [0, "MatMul", { blocks: 24 }],
      [0, "wait", join],
      [0, name, { isSupported: layer % 3 > 0 }],
      [0, "Add"],
    ];
  });
  return [...tasks.flat(), ...resets];
}
