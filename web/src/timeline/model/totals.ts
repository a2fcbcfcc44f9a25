// The figures of an area as CSV, and the layout of its flame graph. Pure.

import type { AreaTotal } from "#api";

export type Sum = Omit<AreaTotal, "id" | "parent">;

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

/** A name that a spreadsheet would run as a formula gets an apostrophe before it. */
export function totalsCsv(rows: readonly Sum[]): string {
  const cell = (name: string) => `"${name.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  const lines = rows.map((row) => [cell(row.name), row.count, row.total_ns, row.self_ns].join());
  return ["name,count,total_ns,self_ns", ...lines, ""].join("\r\n");
}

/** One tree under an unnamed root at depth 0. A parent comes before its children. */
export function flameTree(items: readonly AreaTotal[]): FlameNode {
  const nothing = { name: "", count: 0, total_ns: 0, self_ns: 0, slice: 0, capture: "" };
  const root: FlameNode = { ...nothing, depth: 0, children: new Map() };
  const nodes = new Map<number | null, FlameNode>();
  for (const item of items) {
    const parent = nodes.get(item.parent) ?? root;
    const node = { ...item, parent, depth: parent.depth + 1, children: new Map() };
    parent.children.set(item.name, node);
    nodes.set(item.id, node);
    if (parent === root) {
      root.count += item.count;
      root.total_ns += item.total_ns;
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
