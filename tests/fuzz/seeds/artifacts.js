// Seeds for the targets that read artifacts. Each is {path: content}; all are synthetic.
import {
  companionOf,
  kernelTable,
  launchConfig,
  objectOf,
  opProfile,
  SYMBOL,
  simulatedTrace,
  visualData,
} from "../../api/kernel_dumps.js";
import {
  chainOf,
  functionOf,
  programOf,
  staticRun,
  timesOf,
  topologyOf,
} from "../../support/op_graph.js";
import {
  aclDump,
  FIRST_STREAM_ID,
  graphJson,
  layeredTasks,
  logOf,
  nodeText,
  profileOf,
  superKernelDump,
} from "../../support/task_graphs.js";

const json = JSON.stringify;

function kernelSeeds() {
  const names = [`${SYMBOL}_1`, `${SYMBOL}_2_mix_aic`, `${SYMBOL}_2_mix_aiv`];
  const object = objectOf(names);
  const everyRecord = Buffer.from(
    "0100040004000000030004000100020006000000" + "0c000400020000000e000c00000000000100000000000000",
    "hex",
  );
  const row = [{ name: "cube0", value: ["0", "vector0", "8.0", "7.5"] }];
  const launch = { name: "k", op_type: "mix", soc: "Ascend910B3", block_dim: "2", duration: 9 };
  const point = { bw: 2, computility: 10, point: [6, 9], ratio: "0.9", bw_name: "GM" };
  const table = { table_name: "UB", header_name: ["", "read", "write"], row };
  const trace = json(simulatedTrace("core0.veccore0"));
  return [
    { "a.o": object },
    {
      "a.o": objectOf(["add"], { meta: everyRecord, more: [".init_array_sanitizer_file_mapping"] }),
    },
    { [`${SYMBOL}.o`]: object, "k.json": companionOf(names, object) },
    {
      "dumpData_1_7/kernel_config.bin": launchConfig({
        input_path: "/x/input_0.bin;n",
        input_size: "8;0",
        tiling_data_path: "/x/input_tiling.bin;4",
      }),
      "dumpData_1_7/aicore_binary.o": object,
      "dumpData_1_7/input_0.bin": "12345678",
    },
    {
      ...opProfile("op", [96, 40, 1], 1700),
      "op/Memory.csv":
        "block_id,sub_block_id,aic_total_cycles,aiv_main_mem_read_bw\n0,cube0,5,1.5\n",
      "op/dump/op_basic_info.txt": "Op Name=k\nRun Soc Version=Ascend910B3\nIs MC2=0\n",
      "op/trace.json": trace,
      "kernel_details.csv": kernelTable([["Gather", "AI_VECTOR_CORE", 800, 4]]),
    },
    {
      "v/visualize_data.bin": visualData(
        [5, { ...launch, block_detail: { row }, mix_block_detail: { row }, advice: ["a\nb"] }],
        [9, { table_per_block: [{ advice: "c", table_detail: [table] }] }],
        [13, { advice: "d", multiple_rooflines: [{ title: "GM", rooflines: [point] }] }],
      ),
    },
    { "s/visualize_data.bin": visualData([2, simulatedTrace("core0.veccore0")]) },
    {
      "s/core0.veccore0/trace.json": trace,
      "s/core0.veccore0/core0.veccore0_code_exe.csv":
        "code,call_count,cycles,running_time(us)\n/a.cpp:3,1,5,0.1\n/a.cpp:9,1,50,1\n",
      "s/core0.veccore0/core0.veccore0_instr_exe.csv":
        "instr,addr,pipe,call_count,cycles,running_time(us),detail\nVADD,4096,VECTOR,2,30,0.1,x\n",
    },
  ];
}

function swimlane() {
  const event = (ph, name, tid, ts, more) => ({ ph, name, pid: 1, tid, ts, ...more });
  const task = (id, tid, ts, hint) =>
    event("X", `0-0-${id}-leaf`, tid, ts, {
      dur: 2,
      args: { "event-hint": `Task:${id}, ${hint}`, seqNo: 0, taskId: id },
    });
  const traceEvents = [
    event("M", "process_name", 0, 0, { args: { name: "Machine View" } }),
    event("M", "thread_name", 2, 0, { args: { name: "AIC_1" } }),
    event("M", "thread_name", 4, 0, { args: { name: "AIV_2" } }),
    task(0, 2, 1, "rootHash:3, callOpMagic:10000, leafHash:18446744073709551557"),
    task(1, 4, 4, ""),
    event("s", "dependency", 2, 3, { id: 1 }),
    event("f", "dependency", 4, 4, { id: 1 }),
  ];
  return json({ traceEvents });
}

function opGraphSeeds() {
  const { functions } = JSON.parse(staticRun()["program.json"]);
  const program = programOf(...functions.slice(1));
  const times = staticRun()["tilefwk_prof_data.json"];
  const pass = (...magics) => programOf(functionOf(magics.map((opmagic) => ({ opmagic }))));
  const operations = [
    { opcode: "UB_ALLOC", to: [1] },
    { opcode: "CONV2D", from: [1, 1], to: [2], colour: 0, op_attr: { fmapH: 1, strideH: 2 } },
    { opcode: "ADDS", from: [2], to: [1], colour: 1, attr: [1, 2] },
  ];
  return [
    { "p.json": programOf(chainOf(5)) },
    { "p.json": programOf(functionOf(operations)) },
    { "Before_1_X.json": pass(3, 1), "After_1_X.json": pass(1, 9) },
    { "program.json": program, "tilefwk_prof_data.json": times },
    { "topo.json": topologyOf([[1, 2], [2], []]) },
    { "t.json": times, "topo.json": topologyOf([[1], [2], []]) },
    { "merged_swimlane.json": swimlane() },
    {
      "program.json": program,
      "t.json": timesOf([[0, 10, 20]], [[1, 25, 40]]).replaceAll(
        '"taskId"',
        '"leafIndex":0,"taskId"',
      ),
      "dyn_topo.txt":
        "seqNo,taskId,rootIndex,rootHash,opmagic,leafIndex,leafHash,coreType,psgId,successors\n" +
        "0,0,0,3,10000,1,18446744073709551557,1,0,1\n0,1,0,3,10001,1,9,0,0\n",
    },
  ];
}

const compact = (text) => json(JSON.parse(text));

/** The graph of `tasks`, after `change` has seen its nodes in order of id. */
function graphWith(tasks, change) {
  const graph = JSON.parse(graphJson(tasks));
  change(
    graph.streams.flatMap(({ nodes }) => nodes).sort((a, b) => a.nodeId - b.nodeId),
    graph,
  );
  return json(graph);
}

const blocked = [
  [1, "Outside", { blocks: 30, isSupported: false }],
  [1, "notify", 1],
  [0, "Inside", { blocks: 30, isBarrier: true }],
  [0, "wait", 1],
  [0, "After"],
  [0, "reset", 1],
];

function taskGraphSeeds() {
  const origin = "model_7_1/sk_graph_origin.json";
  const scoped = [
    [0, "begin"],
    [0, "A"],
    [0, "notify", 1],
    [1, "wait", 1],
    [1, "copy"],
    [0, "end"],
  ];
  const markScope = (nodes, graph) => {
    Object.assign(nodes[0], { scopeName: "s", isScopeNode: true, isScopeBegin: true });
    Object.assign(nodes[5], { scopeName: "s", isScopeNode: true, isScopeEnd: true });
    graph.options = { aggressive_opt_strategies: { value: { valueBreakerBypass: 1 } } };
  };
  const useMemory = (nodes) => {
    for (const [id, nodeType, taskType] of [
      [1, "MEMORY_WRITE", "VALUE_WRITE"],
      [3, "MEMORY_WAIT", "VALUE_WAIT"],
      [5, "MEMORY_WRITE", "VALUE_WRITE"],
    ]) {
      const valueParams = { devAddr: "0x10", value: id === 5 ? "0x0" : "0x1", flag: 1 };
      const { streamId } = nodes[id].taskInfo[0];
      Object.assign(nodes[id], { nodeType, taskInfo: [{ streamId, taskType, valueParams }] });
    }
  };
  const launches = [
    ["Short", 900, 2],
    ["sk_3_none_start_A_end_B", 901, 50],
  ];
  return [
    { [origin]: compact(graphJson(layeredTasks(1))) },
    { ...superKernelDump(blocked), [origin]: compact(graphJson(blocked)) },
    { [origin]: graphWith(scoped, markScope) },
    { [origin]: graphWith(blocked, useMemory) },
    {
      [origin]: compact(
        graphJson([
          [0, "Short", { isSupported: false }],
          [0, "A"],
          [0, "B"],
        ]),
      ),
      "model_7_1/sk_graph_updated.json": compact(
        graphJson([
          [0, "Short"],
          [0, "sk_entry_aiv", { superKernel: 3 }],
        ]),
      ),
      "model_7_1/sk_mdl_updated.json": aclDump({ [FIRST_STREAM_ID]: ["Short", "sk_entry_aiv"] }),
      "trace.json": profileOf(launches),
    },
    {
      "acl.json": aclDump({
        [FIRST_STREAM_ID]: ["Add", "EVENT_WAIT_2", "EVENT_RECORD_1"],
        2: ["EVENT_RECORD_2", "EVENT_WAIT_1", "MEM_WAIT_VALUE_3"],
      }),
      "trace.json": profileOf([["Add", 0, 7]]),
    },
  ];
}

function logSeeds() {
  const banner = (edge) => `==== Scope split results ${edge}: pass=ScopeSplitPipelineFinal ====`;
  const nodes = [
    [0, "KERNEL", "KernelInfos{funcName:sk_scope_kernel_begin, kernelType:AIV_ONLY, numBlocks:1}"],
    [0, "KERNEL", "KernelInfos{funcName:A, kernelType:MIX_1_2, numBlocks:20, resolvedNum:1}"],
    [0, "NOTIFY", "Event(eventId:0x1, eventFlag:0x0, eventTaskFlag:0x0)"],
    [1, "WAIT", "Event(eventId:0x1, eventFlag:0x0, eventTaskFlag:0x0)"],
    [1, "KERNEL", "KernelInfos{funcName:B, kernelType:AIV_ONLY, numBlocks:8, isScheModeOn:1}"],
    [1, "MEMORY_WRITE", "Write(eventId:0x2, value:0x1)"],
    [0, "MEMORY_WAIT", "Wait(flag:0x1, eventId:0x2, value:0x1)"],
    [0, "KERNEL", "KernelInfos{funcName:sk_scope_kernel_end, kernelType:AIV_ONLY, numBlocks:1}"],
  ].map(([stream, type, details], id, all) => {
    const position = all.slice(0, id).filter(([other]) => other === stream).length;
    const node = nodeText({ id, stream, position });
    return `Processed node ${node} - ${details}: type=${type}, scopeFlags=1, isFusible=1`;
  });
  const recorded = {
    "model_7_1/super_kernel.log": logOf([
      ...["GetDeviceCores success, cube=24, vec=48", "Failure reason breakdown:"],
      "OP_UNSUPPORT: 1 nodes",
    ]),
    "model_7_1/sk_scope_split.log": logOf([
      ...[banner("begin"), "Scope 0 (scopeId=5): 2 nodes"],
      ...["BreakInfo: breakReason=DEADLOCK_DETECTED, triggerNode=3", `[0] ${nodeText({ id: 2 })}`],
      ...[`[1] ${nodeText({ id: 4 })}`, banner("end")],
    ]),
    "model_7_1/sk_fused_nodes.log": logOf(["SK Function: sk_5_none_start_A_end_B, scope id: 5"]),
    "model_7_1/sk_fusion_fail_reasons.log": logOf([
      `Node ${nodeText({ id: 0 })}: reason: OP_UNSUPPORT, reasonDetail: none`,
      ...["scopes after fusion:", "scopeId=5, scopeBitFlag=0", "scopeStatus=SUCCESS"],
    ]),
  };
  const origin = { "model_7_1/sk_graph_origin.json": compact(graphJson(blocked)) };
  const alone = { "model_7_1/sk_node_detail.log": logOf(nodes) };
  return [
    alone,
    { ...alone, ...recorded },
    { ...superKernelDump(blocked), ...origin, ...recorded },
    { ...origin, "model_7_1/super_kernel.log": logOf([`${"x".repeat(4000)}[CONT:1] y`]) },
  ];
}

export const artifactSeeds = () => ({
  kernel: kernelSeeds(),
  op_graph: opGraphSeeds(),
  task_graph: taskGraphSeeds(),
  logs: logSeeds(),
});
