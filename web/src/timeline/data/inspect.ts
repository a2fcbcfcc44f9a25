// Asks the server about a selection.

import type {
  CaptureTracks,
  ClusterCollectiveDetail,
  IdleGap,
  IdlePart,
  Slice,
  SliceDetail,
} from "#api";
import { ApiError, capturePath, getJson } from "../../kit/api";
import type { List } from "../../kit/types";
import type { Inspection, Member } from "../model/overlay";
import { findTrack, spotOf, toOwn } from "../model/tracks";
import type { GapSelection, SliceSelection } from "../model/view_state";
import { rangeAt } from "../model/viewport";

/** How many slices of other rows are looked through for a neighbour: at first, and at most. */
const NEIGHBOUR_LIMITS = [100, 10_000];
const SHOWN_PARTS = 6;

/** The idle gap at `at` of the device that `track` belongs to, or of the capture's first. */
export async function gapAt(
  run: string,
  capture: CaptureTracks,
  track: number | null,
  at: bigint,
  signal: AbortSignal,
): Promise<IdleGap | undefined> {
  const path = `${capturePath(run, capture.capture)}/idle/gaps`;
  const { items } = await getJson<List<IdleGap>>(path, { at_ns: toOwn(capture, at) }, signal);
  const device = track === null ? null : findTrack(capture, track)?.track.device;
  return items.find((gap) => typeof device !== "number" || (gap.device ?? device) === device);
}

async function longestParts(
  run: string,
  capture: CaptureTracks,
  gap: IdleGap,
  signal: AbortSignal,
) {
  const path = `${capturePath(run, capture.capture)}/idle/parts`;
  const query = { gap: gap.id, sort: "-duration_ns", limit: SHOWN_PARTS };
  return (await getJson<List<IdlePart>>(path, query, signal)).items;
}

export async function inspect(
  run: string,
  capture: CaptureTracks,
  selection: SliceSelection | GapSelection,
  signal: AbortSignal,
): Promise<Inspection> {
  const sliceOf = async (id: number | null | undefined) =>
    typeof id === "number"
      ? getJson<SliceDetail>(`${capturePath(run, capture.capture)}/slices/${id}`, {}, signal)
      : undefined;
  const slice = await sliceOf(selection.kind === "slice" ? selection.slice : null);
  // A Free slice of the overlap analysis is a gap by another name.
  const free =
    slice?.role === "summary" && slice.name === "Free" ? spotOf(capture, slice) : undefined;
  const place =
    selection.kind === "gap" ? selection : free && { ...free, at: (free.start + free.end) / 2n };
  const gap = place && (await gapAt(run, capture, place.track, place.at, signal));
  const [waitedFor, next, parts] = await Promise.all([
    sliceOf(gap?.slice),
    sliceOf(gap?.next_slice),
    gap && gap.parts > 1 ? longestParts(run, capture, gap, signal) : undefined,
  ]);
  return { capture, slice, gap, parts, waitedFor, next };
}

/** Adds the other ranks' parts if the slice is a collective; otherwise gives `inspection` itself. */
export async function withMembers(
  run: string,
  inspection: Inspection,
  captures: readonly CaptureTracks[],
  signal: AbortSignal,
): Promise<Inspection> {
  const { capture, slice } = inspection;
  const isCollective = slice?.role === "collective" || slice?.kernel?.duty === "collective";
  if (captures.length < 2 || !slice || !isCollective) return inspection;
  const path = `${capturePath(run, capture.capture)}/slices/${slice.id}/collective`;
  const reply = await getJson<ClusterCollectiveDetail>(path, {}, signal).catch((error) => {
    if (!(error instanceof ApiError && error.status === 404)) throw error;
  });
  if (!reply) return inspection;
  const byId = new Map(captures.map((other) => [other.capture, other]));
  const members = reply.participants.flatMap((part): Member[] => {
    const owner = byId.get(part.capture);
    if (!owner) return [];
    const range = rangeAt(BigInt(part.start_ns), part.duration_ns);
    return [
      {
        ...range,
        capture: owner,
        slice: part.slice,
        waitNs: part.wait_ns ?? 0,
        late: part.is_late,
      },
    ];
  });
  const { ranks, missing_ranks: missingRanks } = reply;
  if (members.length === 0 || members.length + missingRanks.length < 2) return inspection;
  return { ...inspection, members, missingRanks, rankCount: ranks ?? members.length };
}

export async function adjacentSlice(
  run: string,
  capture: CaptureTracks,
  slice: Slice,
  direction: -1 | 1,
  signal: AbortSignal,
): Promise<Slice | undefined> {
  const query = {
    track: slice.track,
    order: direction > 0 ? "asc" : "desc",
    from_ns: BigInt(slice.start_ns) + BigInt(direction > 0 ? Math.max(1, slice.duration_ns) : -1),
  };
  for (const limit of NEIGHBOUR_LIMITS) {
    const path = `${capturePath(run, capture.capture)}/slices`;
    const { items, next } = await getJson<List<Slice>>(path, { ...query, limit }, signal);
    const neighbour = items.find(({ row }) => row === slice.row);
    if (neighbour || next === null) return neighbour;
  }
}
