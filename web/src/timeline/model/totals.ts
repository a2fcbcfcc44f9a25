// Adds up the figures of an area over several captures, and lays out its flame graph. Pure.

import type { FlameNode as FlameItem, NameTotal } from "#api";

export interface Sum extends NameTotal {
  name: string;
  capture: string;
  /** What that capture spent. */
  capture_ns: number;
}

export interface FlameNode extends Sum {
  readonly parent?: FlameNode;
  readonly depth: number;
  readonly children: Map<string, FlameNode>;
}

/** A node's box, as shares of the graph's width. */
export interface FlameBox {
  readonly node: FlameNode;
  readonly left: number;
  readonly width: number;
}

export interface Part<T> {
  readonly capture: string;
  readonly items: readonly T[];
}

const emptySum = (name: string): Sum => ({
  name,
  count: 0,
  total_ns: 0,
  self_ns: 0,
  slice: 0,
  capture: "",
  capture_ns: -1,
});

function add(sum: Sum, capture: string, item: NameTotal): void {
  sum.count += item.count;
  sum.total_ns += item.total_ns;
  sum.self_ns += item.self_ns;
  if (item.total_ns <= sum.capture_ns) return;
  Object.assign(sum, { capture, slice: item.slice, capture_ns: item.total_ns });
}

export function sumByName(parts: readonly Part<NameTotal>[]): Sum[] {
  const sums = new Map<string, Sum>();
  for (const { capture, items } of parts) {
    for (const item of items) {
      const name = item.name ?? "";
      const sum = sums.get(name) ?? emptySum(name);
      sums.set(name, sum);
      add(sum, capture, item);
    }
  }
  return [...sums.values()];
}

/** A name that a spreadsheet would run as a formula gets an apostrophe before it. */
export function totalsCsv(rows: readonly Sum[]): string {
  const cell = (name: string) => `"${name.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  const lines = rows.map((row) => [cell(row.name), row.count, row.total_ns, row.self_ns].join());
  return ["name,count,total_ns,self_ns", ...lines, ""].join("\r\n");
}

/** One tree under an unnamed root at depth 0, with equal paths merged. */
export function mergeFlames(parts: readonly Part<FlameItem>[]): FlameNode {
  const root: FlameNode = { ...emptySum(""), depth: 0, children: new Map() };
  for (const { capture, items } of parts) {
    const nodes = new Map<number | null, FlameNode>();
    for (const item of items) {
      const parent = nodes.get(item.parent) ?? root;
      const name = item.name ?? "";
      const node = parent.children.get(name) ?? {
        ...emptySum(name),
        parent,
        depth: parent.depth + 1,
        children: new Map(),
      };
      parent.children.set(name, node);
      add(node, capture, item);
      if (parent === root) add(root, capture, { ...item, self_ns: 0 });
      nodes.set(item.id, node);
    }
  }
  return root;
}

const childrenOf = (node: FlameNode) =>
  [...node.children.values()].sort((a, b) => b.total_ns - a.total_ns);

/** The place of each box on the way down from the root, among its siblings. Names would be long. */
export function flamePath(node: FlameNode): number[] {
  const path = [];
  for (let at = node; at.parent; at = at.parent) path.unshift(childrenOf(at.parent).indexOf(at));
  return path;
}

/** As far along `path` as the graph goes. */
export function flameNodeAt(root: FlameNode, path: readonly number[]): FlameNode {
  let node = root;
  for (const place of path) {
    const child = childrenOf(node)[place];
    if (!child) break;
    node = child;
  }
  return node;
}

/** The boxes under `focus`, which takes the whole width: widest first, none under `leastWidth`. */
export function flameBoxes(focus: FlameNode, leastWidth: number): FlameBox[] {
  const boxes: FlameBox[] = [{ node: focus, left: 0, width: 1 }];
  for (const box of boxes) {
    const children = childrenOf(box.node);
    // Tasks that run side by side can add up to more than the slice around them.
    const childrenNs = children.reduce((sum, child) => sum + child.total_ns, 0);
    const scale = box.width / Math.max(1, box.node.total_ns, childrenNs);
    let left = box.left;
    for (const node of children) {
      const width = node.total_ns * scale;
      if (width < leastWidth) break;
      boxes.push({ node, left, width });
      left += width;
    }
  }
  return boxes;
}
