// What is drawn over the tracks for a selection, worked out from the server's account of it. Pure.

import type { CaptureTracks, IdleGap, IdlePart, Link, Slice, SliceDetail } from "#api";
import { type Spot, spotOf, toAligned } from "./tracks";
import { earlier, later, rangeAt, type TimeRange } from "./viewport";

/** One rank's part in a collective. */
export interface Member extends TimeRange {
  readonly capture: CaptureTracks;
  readonly slice: number | null;
  /** For the last rank to arrive. */
  readonly waitNs: number;
  readonly late: boolean;
}

/** All that is known of the selection. */
export interface Inspection {
  readonly capture: CaptureTracks;
  readonly slice?: SliceDetail;
  readonly gap?: IdleGap;
  /** The longest of a gap that has several. */
  readonly parts?: readonly IdlePart[];
  /** The slices that the gap names. */
  readonly waitedFor?: Slice;
  readonly next?: Slice;
  readonly members?: readonly Member[];
  /** Of a collective: how many ranks it has, uploaded or not, and those that never reached it. */
  readonly rankCount?: number;
  readonly missingRanks?: readonly number[];
}

export interface Highlight {
  readonly spot: Spot;
  readonly name: string;
  readonly selected: boolean;
}

export interface Arrow {
  /** It joins their `start`s. */
  readonly from: Spot;
  readonly to: Spot;
  /** "nested" is a hop with no link: the second slice runs inside the first. */
  readonly style: "recorded" | "derived" | "nested";
}

export interface Overlay {
  readonly highlights: readonly Highlight[];
  readonly arrows: readonly Arrow[];
  /** By capture id. */
  readonly members: ReadonlyMap<string, Member>;
  readonly gap?: TimeRange & { readonly capture: string; readonly cause: string };
}

export function arrowOf(capture: CaptureTracks, link: Link): Arrow {
  const end = (start_ns: string, track: number, row: number) =>
    spotOf(capture, { start_ns, duration_ns: 0, track, row });
  return {
    from: end(link.src_ts_ns, link.src_track, link.src_row),
    to: end(link.dst_ts_ns, link.dst_track, link.dst_row),
    style: link.origin === "derived" ? "derived" : "recorded",
  };
}

export function linkBetween(links: readonly Link[], from: Slice | undefined, to: Slice) {
  return links.find((link) => link.src_slice === from?.id && link.dst_slice === to.id);
}

export function gapRange(capture: CaptureTracks, gap: IdleGap): TimeRange {
  return rangeAt(toAligned(capture, gap.start_ns), gap.duration_ns);
}

function chainArrows(capture: CaptureTracks, { chain, links }: SliceDetail): Arrow[] {
  const nested = chain.flatMap((hop, index): Arrow[] => {
    const before = chain[index - 1];
    if (!before || linkBetween(links, before, hop)) return [];
    const [around, to] = [spotOf(capture, before), spotOf(capture, hop)];
    const start = later(around.start, earlier(to.start, around.end));
    return [{ from: { ...around, start }, to, style: "nested" }];
  });
  return [...nested, ...links.map((link) => arrowOf(capture, link))];
}

export function overlayOf(inspection: Inspection | undefined): Overlay {
  if (!inspection) return { highlights: [], arrows: [], members: new Map() };
  const { capture, slice, gap, waitedFor, next, members = [] } = inspection;
  const related = [...(slice?.chain ?? []), waitedFor, next].filter((it) => it?.id !== slice?.id);
  return {
    highlights: [slice, ...related].flatMap((it) =>
      it ? [{ spot: spotOf(capture, it), name: it.name, selected: it === slice }] : [],
    ),
    arrows: slice ? chainArrows(capture, slice) : [],
    members: new Map(members.map((member) => [member.capture.capture, member])),
    gap: gap && { ...gapRange(capture, gap), capture: capture.capture, cause: gap.cause },
  };
}
