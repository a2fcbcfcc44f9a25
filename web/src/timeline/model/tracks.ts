// A run's tracks as the server lists them, and the two clocks: each capture's own, and the aligned
// axis on which everything is drawn. Pure.

import type { CaptureTracks, Process, Slice, Track } from "#api";
import { hull, lengthNs, rangeAt, type TimeRange } from "./viewport";

export interface Row {
  readonly capture: string;
  readonly track: number;
  readonly row: number;
}

/** Where a slice lies, on the aligned axis. */
export type Spot = Row & TimeRange;

const DEVICE_ROLE = /^(kernel|task|collective|plane_task|device_mark|summary|gpu_(?!call).*)$/;

/** Traces up to early 2024 do not say which device a track is on; its slices say that it is on one. */
export function isOnDevice({ device, role }: Track): boolean {
  return device !== null || DEVICE_ROLE.test(role ?? "");
}

export function toAligned(capture: CaptureTracks, own: string | bigint): bigint {
  return BigInt(own) - BigInt(capture.clock_offset_ns);
}

export function toOwn(capture: CaptureTracks, aligned: bigint): bigint {
  return aligned + BigInt(capture.clock_offset_ns);
}

/** The parameters that ask a capture's route about `range`. */
export function ownWindow(capture: CaptureTracks, range: TimeRange) {
  return { start_ns: toOwn(capture, range.start), end_ns: toOwn(capture, range.end) };
}

export function spotOf(
  capture: CaptureTracks,
  slice: Pick<Slice, "track" | "row" | "start_ns" | "duration_ns">,
): Spot {
  const range = rangeAt(toAligned(capture, slice.start_ns), slice.duration_ns);
  return { ...range, capture: capture.capture, track: slice.track, row: slice.row };
}

export function findTrack(
  capture: CaptureTracks,
  id: number,
): { process: Process; track: Track } | undefined {
  for (const process of capture.processes ?? []) {
    const track = process.tracks.find((candidate) => candidate.id === id);
    if (track) return { process, track };
  }
}

function alignedRange(capture: CaptureTracks, from: string | null, to: string | null) {
  return from && to ? { start: toAligned(capture, from), end: toAligned(capture, to) } : undefined;
}

const wholeRange = (capture: CaptureTracks) =>
  alignedRange(capture, capture.first_ns, capture.last_ns);

/** That of its slices, or with none of its counters. Undefined if it has no timeline. */
export function rangeOfCapture(capture: CaptureTracks): TimeRange | undefined {
  return (
    alignedRange(capture, capture.first_slice_ns, capture.last_slice_end_ns) ?? wholeRange(capture)
  );
}

export interface Extent {
  /** Everything, with counters that begin long before the first slice. The ruler starts here. */
  readonly bounds: TimeRange;
  readonly slices: TimeRange;
  /** The first view: brief work, or the slices of the first capture and of those recorded with it. */
  readonly opening: TimeRange;
}

/** The first view takes in another capture unless that makes it this many times wider than both. */
const MAX_WIDENING = 10;

/** Null if no capture has anything to draw. */
export function extentOf(captures: readonly CaptureTracks[], work?: TimeRange): Extent | null {
  const slices = captures.flatMap((capture) => rangeOfCapture(capture) ?? []);
  const [first] = slices;
  if (!first) return null;
  const isNear = (range: TimeRange) =>
    lengthNs(hull([first, range])) <= MAX_WIDENING * Math.max(lengthNs(first), lengthNs(range));
  return {
    bounds: hull([...slices, ...captures.flatMap((capture) => wholeRange(capture) ?? [])]),
    slices: hull(slices),
    opening: work ?? hull(slices.filter(isNear)),
  };
}
