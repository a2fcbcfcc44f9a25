// Synthetic PyPTO dumps, with the members of real ones.
const SYNC_QUEUE = {
  core_type: 0,
  event_id: 0,
  gm_buf_id: 0,
  offset: [],
  pipe_id: 0,
  trig_pipe: 0,
};

/** `operations` are { opcode, from, to, colour, latency, ...members }; tensors are their ids. */
export function functionOf(operations, members = {}) {
  const ids = [...new Set(operations.flatMap(({ from = [], to = [] }) => [...from, ...to]))];
  return {
    func_magicname: "TENSOR_main_2",
    funcmagic: 2,
    graphtype: 1,
    hash: "2",
    operations: operations.map(({ from = [], to = [], colour = -1, ...rest }, i) => ({
      ioperands: from,
      latency: 1,
      ooperands: to,
      opcode: "ADD",
      opmagic: 10000 + i,
      static: { sync_queue: SYNC_QUEUE },
      subgraphid: colour,
      sync_queue: SYNC_QUEUE,
      ...rest,
    })),
    rawtensors: ids.map((id) => ({ datatype: 7, format: 0, rawmagic: id, rawshape: [16, 64] })),
    tensors: ids.map((id) => ({
      magic: id,
      mem_type: { asis: 0, tobe: 0 },
      nodetype: 0,
      offset: [0, 0],
      rawtensor: id,
      shape: [16, 64],
      validshape: [16, 64],
    })),
    ...members,
  };
}

export const programOf = (...functions) =>
  JSON.stringify({ entryhash: "2", functions, version: "2.0" });

/** One path through all `count` operations, with shortcuts, in colours of ten. */
export function chainOf(count) {
  return functionOf(
    Array.from({ length: count }, (_, i) => ({
      opcode: ["L1_TO_L0A", "A_MUL_B", "ADD", "EXP"][i % 4],
      from: [i, Math.max(0, i - 3)],
      to: [i + 1],
      colour: Math.floor(i / 10),
      semantic_label: { filename: "model/attention.py", label: "Attention", lineno: i },
    })),
  );
}

/** `lanes` are lists of [task, start, end]; the first is a cube core. */
export const timesOf = (...lanes) =>
  JSON.stringify(
    lanes.map((tasks, blockIdx) => ({
      blockIdx,
      coreType: blockIdx === 0 ? "AIC" : "AIV",
      tasks: tasks.map(([taskId, execStart, execEnd]) => ({ execEnd, execStart, taskId })),
    })),
  );

/** `successors` are by task. */
export const topologyOf = (successors) =>
  JSON.stringify(
    successors.map((list, taskId) => ({ funcName: `leaf${taskId}`, successors: list, taskId })),
  );

/**
 * A static run on four cores. Task 0 (100 ticks) precedes the untimed 1, which precedes 2; that
 * starts 200 ticks late and takes 700.
 */
export function staticRun() {
  const source = { filename: "model/mlp.py", label: "<img src=x>", lineno: 42 };
  const leaf = functionOf([{ opcode: "EXP", from: [1], to: [2], semantic_label: source }], {
    func_magicname: "TENSOR_main_leaf0_4",
    funcmagic: 4,
    graphtype: 3,
    hash: "18446744073709551557",
  });
  const calls = [0, 1, 2].map((i) => ({
    opcode: "CALL",
    from: [i],
    to: [i + 1],
    colour: i,
    calleehash: leaf.hash,
  }));
  const entrys = [[1], [2], []].map((out_graph, esg_id) => ({ esg_id, out_graph }));
  const root = functionOf(calls, {
    func_magicname: "TENSOR_main_root_3",
    funcmagic: 3,
    graphtype: 2,
    hash: "3",
    topo: { entrys },
  });
  return {
    "program.json": programOf(chainOf(40), root, leaf),
    "tilefwk_prof_data.json": timesOf([[0, 5000, 5100]], [[2, 5300, 6000]], [], []),
  };
}
