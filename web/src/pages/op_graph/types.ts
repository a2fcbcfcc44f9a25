// Replies about operation graphs and their runs.
export interface Source {
  label: string | null;
  file: string | null;
  line: number | null;
}

export type ByPipe = Record<string, number>;

export interface OpFunction {
  id: number;
  name: string | null;
  graphtype: number | null;
  ops: number;
  edges: number;
  tensors: number;
  depth: number | null;
  critical_latency: number | null;
  colour_count: number;
  distinct_signatures: number;
  pipes: ByPipe;
  pipe_latency: ByPipe;
}

export interface Operation extends Source {
  function: number;
  index: number;
  opmagic: number;
  opcode: string;
  pipe: string;
  colour: number;
  latency: number;
  is_critical: boolean;
  signature: string | null;
  callee: number | null;
}

export interface Tensor {
  magic: number;
  symbol: string | null;
  shape: string | null;
  datatype: string | null;
  memory: string | null;
}

export interface Colour {
  colour: number;
  label: string | null;
  ops: number;
  latency: number;
  pipe_latency: ByPipe;
  is_critical: boolean;
  first_index: number;
}

export type GraphNode = (Operation & { kind: "operation" }) | (Colour & { kind: "colour" });

export interface View<Node> {
  nodes: (Node & { hidden_edges: number })[];
  edges: [from: number, to: number][];
  total_nodes: number;
}

export interface RunSummary {
  lanes: number;
  lanes_with_tasks: number;
  tasks: number;
  utilisation_percent: number | null;
  topo_tasks: number;
  topo_edges: number;
  order_violations: number;
  depth: number | null;
  ticks_per_us: number;
  tick_rate_source: string;
  span_ns: number;
  critical_path_ns: number | null;
  schedule_delay_ns: number | null;
  program: string | null;
}

export interface Task extends Source {
  id: number;
  seq: number;
  task: number;
  leaf: string | null;
  leaf_hash: string | null;
  core_type: string | null;
  block: number | null;
  duration_ns: number | null;
  wait_schedule_ns: number | null;
  wait_predecessor_ns: number | null;
  is_critical: boolean;
  slice: number | null;
  leaf_function: number | null;
  root_function: number | null;
  call_index: number | null;
}
