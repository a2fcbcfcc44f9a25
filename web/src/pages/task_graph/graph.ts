// A laid-out task graph, and the arithmetic of looking at part of it. Nodes are known by their place
// in the columns; within a stream their starts ascend, so what is visible is found by bisection.
import type { TaskGraphDrawing } from "#api";
import { firstIndex } from "../../kit/lists";

export type Stream = TaskGraphDrawing["streams"][number];

export type Difference = NonNullable<TaskGraphDrawing["differences"]>[number];

/** Kernel, fused kernel, super kernel, marker, notify, wait, blocked wait, reset, other. */
export type Shape = "k" | "f" | "s" | "m" | "n" | "w" | "b" | "r" | "o";

export type Graph = Pick<TaskGraphDrawing, "streams" | "nodes" | "names">;

/** The part of the axis that is shown. */
export interface View {
  left: number;
  /** Pixels for each unit of the layout. */
  scale: number;
}

export const TASK_UNITS = 20;
const MAX_TASK_PIXELS = 240;

export const at = (column: readonly number[], place: number): number => column[place] ?? -1;
export const shapeOf = (graph: Graph, place: number) => graph.nodes.shape[place] as Shape;
export const nameOf = (graph: Graph, place: number) => graph.names[at(graph.nodes.name, place)];

export function extentOf({ streams, nodes }: Graph): number {
  return streams.reduce((most, s) => Math.max(most, at(nodes.end, s.first + s.count - 1)), 1);
}

/** The first node of the stream that ends after `x`; one past its last if there is none. */
export function firstEndingAfter(graph: Graph, stream: Stream, x: number): number {
  const { first, count } = stream;
  return first + firstIndex(count, (index) => at(graph.nodes.end, first + index) > x);
}

export function nodeAt(graph: Graph, lane: number, x: number): number | null {
  const stream = graph.streams[lane];
  if (!stream) return null;
  const place = firstEndingAfter(graph, stream, x);
  return place < stream.first + stream.count && at(graph.nodes.start, place) <= x ? place : null;
}

export function laneOf({ streams }: Graph, place: number): number {
  return streams.findIndex(({ first, count }) => place >= first && place < first + count);
}

/** How the URL names a node. The task ids of an ACL graph repeat, so there it is STREAM:TASK. */
export function itemOf(graph: Graph, place: number, byStream: boolean): string {
  const id = at(graph.nodes.id, place);
  return byStream ? `${graph.streams[laneOf(graph, place)]?.stream_id}:${id}` : `${id}`;
}

export function placeOf(graph: Graph, item: string | null): number | null {
  const [, streamId, id] = /^(?:(\d+):)?(\d+)$/.exec(item ?? "") ?? [];
  const stream = graph.streams.find(({ stream_id }) => `${stream_id}` === streamId);
  const place = graph.nodes.id.indexOf(Number(id), stream?.first);
  const end = stream ? stream.first + stream.count : streamId ? 0 : graph.nodes.id.length;
  return place >= 0 && place < end ? place : null;
}

/** Never smaller than the whole graph, and never past its ends. */
export function clampView({ left, scale }: View, extent: number, width: number): View {
  const most = MAX_TASK_PIXELS / TASK_UNITS;
  const allowed = Math.min(Math.max(scale, width / extent), most);
  return { scale: allowed, left: Math.max(0, Math.min(left, extent - width / allowed)) };
}

/** Keeps what is under `pixel` in place. */
export function zoomView(view: View, factor: number, pixel: number, extent: number, width: number) {
  const { scale } = clampView({ ...view, scale: view.scale * factor }, extent, width);
  return clampView({ scale, left: view.left + pixel / view.scale - pixel / scale }, extent, width);
}

/** The node beside `place`: along its stream, or at the same point of another. */
export function neighbourOf(graph: Graph, place: number, along: number, across: number): number {
  const stream = graph.streams[laneOf(graph, place) + across];
  if (!stream) return place;
  const wanted = across ? firstEndingAfter(graph, stream, at(graph.nodes.start, place)) : place;
  return Math.max(stream.first, Math.min(wanted + along, stream.first + stream.count - 1));
}
