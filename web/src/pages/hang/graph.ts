// Who waits for whom, in columns by distance from the culprits. Ranks that wait alike are one node.
import type { HangRank, HangWait } from "#api";

export interface WaitNode {
  ranks: number[];
  /** The lowest of them. */
  first: HangRank;
  awaited: Set<WaitNode>;
  /** Culprits have 0. */
  depth: number;
  row: number;
}

/** Nodes come by depth. A rank that neither waits nor is waited for is left out. */
export function waitGraph(ranks: readonly HangRank[], waits: readonly HangWait[]): WaitNode[] {
  const awaitedBy = new Map(waits.map(({ rank, waits_for }) => [rank, waits_for]));
  const byKey = new Map<string, WaitNode>();
  const nodeOf = new Map<number, WaitNode>();
  for (const first of ranks) {
    const { rank, role, group, sequence } = first;
    const key = first.is_waiting ? [role, group, sequence, awaitedBy.get(rank)].join() : `${rank}`;
    const node = byKey.get(key) ?? { ranks: [], first, awaited: new Set(), depth: -1, row: 0 };
    node.ranks.push(rank);
    byKey.set(key, node);
    nodeOf.set(rank, node);
  }
  const all = [...byKey.values()];
  for (const node of all) {
    node.awaited = new Set(awaitedBy.get(node.first.rank)?.flatMap((one) => nodeOf.get(one) ?? []));
  }
  const awaited = new Set(all.flatMap((node) => [...node.awaited]));
  let rest = all.filter((node) => node.first.role !== "bystander" || awaited.has(node));
  const placed: WaitNode[] = [];
  let column = rest.filter((node) => node.first.role === "culprit" || node.awaited.size === 0);
  for (let depth = 0; rest.length > 0; depth++) {
    const last = column.length > 0 ? column : rest;
    for (const [row, node] of last.entries()) placed.push(Object.assign(node, { depth, row }));
    rest = rest.filter((node) => node.depth < 0);
    column = last.flatMap((to) => rest.filter((node) => node.awaited.has(to)));
    column = [...new Set(column)];
  }
  return placed;
}
