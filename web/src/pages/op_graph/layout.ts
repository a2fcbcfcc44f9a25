// Places the boxes of a graph from left to right. The server keeps the graph small enough.
import dagre from "@dagrejs/dagre";

export const BOX = { width: 148, height: 42 };
const GAP = 12;
const MARGIN = 28;
const FEWEST_COLUMNS = 5;

export interface Point {
  x: number;
  y: number;
}

export interface Frame extends Point {
  group: string;
  width: number;
  height: number;
}

export interface Layout {
  width: number;
  height: number;
  /** The top left corner of each node, and the route of each edge, in the order given. */
  corners: Point[];
  routes: Point[][];
  frames: Frame[];
}

type Nodes = readonly { key: string; group?: string }[];
type Edges = readonly (readonly [number, number])[];

function layOutLinked(nodes: Nodes, edges: Edges, linked: number[], framed: boolean) {
  const graph = new dagre.graphlib.Graph({ compound: framed });
  graph.setGraph({ rankdir: "LR", nodesep: GAP, edgesep: 6, ranksep: framed ? 28 : 64 });
  for (const place of linked) {
    const { group } = nodes[place] ?? {};
    graph.setNode(`n${place}`, { ...BOX });
    if (framed && group) {
      graph.setNode(`g${group}`, {});
      graph.setParent(`n${place}`, `g${group}`);
    }
  }
  for (const [from, to] of edges) graph.setEdge(`n${from}`, `n${to}`, {});
  if (linked.length > 0) dagre.layout(graph);
  return graph;
}

export function layOut(nodes: Nodes, edges: Edges): Layout {
  // Ordered by key, so that the same graph looks the same from wherever it was entered.
  const keyOf = (place: number) => nodes[place]?.key ?? "";
  const byKey = (a: number, b: number) => keyOf(a).localeCompare(keyOf(b), "en", { numeric: true });
  const places = [...nodes.keys()].sort(byKey);
  const ends = new Set(edges.flat());
  const linked = places.filter((place) => ends.has(place));
  const ordered = [...edges].sort((a, b) => byKey(a[0], b[0]) || byKey(a[1], b[1]));
  const attempt = (framed: boolean) => layOutLinked(nodes, ordered, linked, framed);
  let graph: ReturnType<typeof attempt>;
  try {
    graph = attempt(linked.some((place) => nodes[place]?.group));
  } catch {
    // dagre fails on some nested graphs that it can lay out flat.
    graph = attempt(false);
  }

  const cornerOf = (id: string) => {
    const { x, y, width, height } = graph.node(id);
    return { x: MARGIN + x - width / 2, y: MARGIN + y - height / 2, width, height };
  };
  const corners: Point[] = [];
  for (const place of linked) corners[place] = cornerOf(`n${place}`);
  const { width = 0, height = 0 } = graph.graph();
  // dagre aims at a box's centre, so a steep edge would cross the boxes above and below it.
  const routeOf = ([from, to]: Edges[number]) => {
    const [start, end] = [cornerOf(`n${from}`), cornerOf(`n${to}`)];
    const bends = graph.edge(`n${from}`, `n${to}`).points.slice(1, -1);
    const [right, left] = [start.x + BOX.width, end.x];
    const [startY, endY] = [start.y + BOX.height / 2, end.y + BOX.height / 2];
    return [
      { x: right, y: startY },
      { x: right + GAP, y: startY },
      ...bends.map(({ x, y }) => ({ x: x + MARGIN, y: y + MARGIN })),
      { x: left - GAP, y: endY },
      { x: left, y: endY },
    ];
  };

  // Syncs, allocations and other nodes with no edge go in rows below.
  const lone = places.filter((place) => !ends.has(place));
  const columns = Math.max(FEWEST_COLUMNS, Math.floor(width / (BOX.width + GAP)));
  const top = MARGIN + (height > 0 ? height + MARGIN : 0);
  for (const [i, place] of lone.entries()) {
    corners[place] = {
      x: MARGIN + (i % columns) * (BOX.width + GAP),
      y: top + Math.floor(i / columns) * (BOX.height + GAP),
    };
  }
  return {
    width: 2 * MARGIN + Math.max(width, Math.min(lone.length, columns) * (BOX.width + GAP)),
    height: top + Math.ceil(lone.length / columns) * (BOX.height + GAP),
    corners,
    routes: edges.map(routeOf),
    frames: graph
      .nodes()
      .filter((id) => id.startsWith("g"))
      .map((id) => ({ ...cornerOf(id), group: id.slice(1) })),
  };
}

/** An SVG path that starts and ends on the route and rounds its bends. */
export function curveThrough(route: readonly Point[]): string {
  return route
    .map(({ x, y }, i) => {
      const next = route[i + 1];
      if (i === 0 || !next) return `${i === 0 ? "M" : "L"}${x},${y}`;
      return `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}`;
    })
    .join("");
}
