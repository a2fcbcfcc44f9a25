// Which tracks a dragged area covers. Pure.

import type { CaptureTracks } from "#api";
import { captureOfKey, type Lane, trackKey } from "./lanes";
import type { TimeRange } from "./viewport";

/** The keys for an area over `lanes`. A closed group stands for all that it hides. */
export function keysOver(lanes: readonly Lane[]): string[] {
  const keys = lanes.flatMap(({ kind, open, capture, tracks }) => {
    if (kind === "capture") return open ? [] : [capture.capture];
    return tracks.map((track) => trackKey(capture.capture, track.id));
  });
  if (keys.length > 0) return [...new Set(keys)];
  // Over nothing but the headers of open groups, the area is for what they head.
  return lanes.flatMap(({ capture: { capture }, process }) =>
    process ? process.tracks.map((track) => trackKey(capture, track.id)) : [capture],
  );
}

export function coversLane(keys: readonly string[], { capture: { capture }, tracks }: Lane) {
  if (keys.length === 0 || keys.includes(capture)) return true;
  return tracks.some((track) => keys.includes(trackKey(capture, track.id)));
}

export interface AreaPart {
  readonly capture: CaptureTracks;
  /** Undefined for all of them. */
  readonly tracks?: readonly string[];
}

export function partsOf(keys: readonly string[], captures: readonly CaptureTracks[]): AreaPart[] {
  return captures.flatMap((capture) => {
    if (keys.length === 0 || keys.includes(capture.capture)) return [{ capture }];
    const own = keys.filter((key) => captureOfKey(key) === capture.capture);
    const tracks = own.map((key) => key.slice(capture.capture.length + 1));
    return tracks.length > 0 ? [{ capture, tracks }] : [];
  });
}

/** Names a download for what it holds: "rank7_120.500-131.250ms". `zero` is the ruler's. */
export function fileStem(
  captures: readonly CaptureTracks[],
  range: TimeRange,
  zero: bigint,
): string {
  const [first] = captures;
  const own = first?.rank == null ? "trace" : `rank${first.rank}`;
  const inMs = (time: bigint) => (Number(time - zero) / 1e6).toFixed(3);
  return `${captures.length > 1 ? `${captures.length}ranks` : own}_${inMs(range.start)}-${inMs(range.end)}ms`;
}
