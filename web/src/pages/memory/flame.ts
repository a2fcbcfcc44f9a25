// Stacks as a tree, for a flame graph.
export interface FlameNode {
  name: string;
  bytes: number;
  children: FlameNode[];
}

interface Stack {
  frames: readonly string[];
  live_bytes: number;
}

/** PyTorch's own frames only wrap the lines that a user can change. */
const FRAMEWORK = /-packages\/(torch|torch_npu)\/(?!.*-packages\/)/;

/** Children come largest first. A stack with no frame counts under `unknown`. */
export function flameOf(stacks: readonly Stack[], root: string, unknown: string): FlameNode {
  const top: FlameNode = { name: root, bytes: 0, children: [] };
  for (const { frames, live_bytes } of stacks) {
    const own = frames.filter((frame) => !FRAMEWORK.test(frame));
    let node = top;
    top.bytes += live_bytes;
    for (const name of own.length > 0 ? own : [frames.at(-1) ?? unknown]) {
      const known = node.children.find((child) => child.name === name);
      const child = known ?? { name, bytes: 0, children: [] };
      if (!known) node.children.push(child);
      child.bytes += live_bytes;
      node = child;
    }
  }
  const sort = (node: FlameNode) => node.children.sort((a, b) => b.bytes - a.bytes).forEach(sort);
  sort(top);
  return top;
}

/** "model.py(12): forward" from the same with its folders. */
export const shortSite = (site: string) => site.replace(/^[^(]*\//, "");
