// Turns the tree of captures, processes and tracks into a flat list of lanes. Pure.
//
// A lane is one labelled stripe: a group's header, or a track. What is open by default is chosen so
// that the first screen shows work: counters are put away, a collective's planes share one lane, and
// a deep track is squeezed. The cost is that of the open captures, and is paid when the tree changes.

import type { CaptureTracks, Process, Track } from "#api";
import { isOnDevice } from "./tracks";

export const ROW_PX = 16;
export const LANE_PX = 19;
const CAPTURE_PX = 28;
const COUNTER_PX = 36;
/** Above the first row; one more lies below the last, for the rule. */
const PADDING_PX = 1;
/** A track with more rows than this starts squeezed into `SQUEEZED_PX`. */
const ROWS_SHOWN = { host: 7, device: 3 };
const SQUEEZED_PX = { host: 64, device: 32 };
const MAX_TRACK_PX = 16_000;
const MAX_OPEN_TRACKS = { slices: 64, counter: 8 };
/** With more captures than this, all start closed; otherwise the first is open. */
const MAX_CAPTURES_WITH_ONE_OPEN = 16;

/** The rows of one track within a lane. */
export interface Band {
  readonly key: string;
  readonly track: Track;
  readonly top: number;
  readonly rowPx: number;
}

export interface Lane {
  readonly key: string;
  readonly kind: "capture" | "process" | "counters" | "planes" | "track";
  readonly capture: CaptureTracks;
  readonly process?: Process;
  readonly depth: number;
  readonly height: number;
  /** Undefined if there is nothing to open. */
  readonly open?: boolean;
  /** The key of the activity summary that it shows. */
  readonly activity?: string;
  readonly bands: readonly Band[];
  /** The tracks that it draws or, when closed, hides. Empty for a capture. */
  readonly tracks: readonly Track[];
}

export interface LaneOptions {
  /** Where the person has overruled the default. */
  readonly toggled: ReadonlyMap<string, boolean>;
  readonly filter: string;
  /** The key of a track that shows whatever the filter. */
  readonly revealed?: string | null;
}

export const trackKey = (capture: string, track: number) => `${capture}.${track}`;
export const processKey = (capture: string, process: number) => `${capture}.p${process}`;
export const captureOfKey = (key: string) => key.split(".", 1)[0] ?? "";
const planesKey = (capture: string, first: Track) => `${capture}.b${first.id}`;

const sideOf = (track: Track) => (isOnDevice(track) ? "device" : "host");
const isCounter = (track: Track) => track.kind === "counter";
const isPlane = (track: Track | undefined) => track?.role === "plane_task";

export const isFiltered = ({ filter }: LaneOptions) => filter.trim() !== "";

export function isCaptureOpen(
  captures: readonly CaptureTracks[],
  capture: CaptureTracks,
  options: LaneOptions,
): boolean {
  const first = capture === captures[0] && captures.length <= MAX_CAPTURES_WITH_ONE_OPEN;
  return options.toggled.get(capture.capture) ?? (first || isFiltered(options));
}

/**
 * Commas part alternatives, and all the words of one must appear. A word and the number after it
 * count as one whole name, so "stream 2" finds neither stream 20 nor the other streams of rank 2.
 */
function filterMatcher(filter: string): (text: string) => boolean {
  const wordsOf = (part: string) =>
    (part.match(/\S+ \d+(?!\S)|\S+/g) ?? []).map((word) =>
      word.includes(" ") ? `${word} ` : word,
    );
  const parts = filter.toLowerCase().replace(/\s+/g, " ").split(/[,，]/);
  const alternatives = parts.map(wordsOf).filter((words) => words.length > 0);
  if (alternatives.length === 0) return () => true;
  return (text) => {
    const lower = `${text.toLowerCase()} `;
    return alternatives.some((words) => words.every((word) => lower.includes(word)));
  };
}

/** A lane for one track, no taller than `limitPx`. */
export function trackLane(
  capture: CaptureTracks,
  process: Process,
  track: Track,
  toggled: LaneOptions["toggled"],
  limitPx = MAX_TRACK_PX,
): Lane {
  const key = trackKey(capture.capture, track.id);
  const rows = isCounter(track) ? 1 : Math.max(1, track.rows);
  const open = rows > ROWS_SHOWN[sideOf(track)] ? (toggled.get(key) ?? false) : undefined;
  const fullPx = isCounter(track) ? COUNTER_PX : rows * ROW_PX;
  const roomPx = Math.min(open === false ? SQUEEZED_PX[sideOf(track)] : fullPx, limitPx);
  const rowPx = roomPx >= rows * 2 ? Math.floor(roomPx / rows) : roomPx / rows;
  const height = Math.max(LANE_PX, Math.ceil(rows * rowPx) + 2 * PADDING_PX + 1);
  const bands = [{ key, track, top: PADDING_PX, rowPx }];
  return { key, kind: "track", capture, process, depth: 2, height, open, bands, tracks: [track] };
}

/** Runs of consecutive planes, and every other track on its own. */
function bundled(tracks: readonly Track[]): [Track, ...Track[]][] {
  const bundles: [Track, ...Track[]][] = [];
  for (const track of tracks) {
    const last = bundles.at(-1);
    if (last && isPlane(track) && isPlane(last[0])) last.push(track);
    else bundles.push([track]);
  }
  return bundles;
}

/** The keys to open, outermost first, for `track` to be drawn at full size. */
export function keysLeadingTo(capture: CaptureTracks, process: Process, track: Track): string[] {
  const id = capture.capture;
  const bundle = bundled(process.tracks).find((tracks) => tracks.includes(track)) ?? [];
  const planes = bundle[0] && bundle.length > 1 ? [planesKey(id, bundle[0])] : [];
  const deep = track.rows > ROWS_SHOWN[sideOf(track)] ? [trackKey(id, track.id)] : [];
  return [id, processKey(id, process.id), ...planes, ...deep];
}

/** Lists the lanes inside one open capture. */
class CaptureLanes {
  readonly lanes: Lane[] = [];
  private readonly filtered: boolean;

  constructor(
    private readonly capture: CaptureTracks,
    private readonly options: LaneOptions,
    matches: (text: string) => boolean,
  ) {
    this.filtered = isFiltered(options);
    const counters: [Process, Track[]][] = [];
    // What only restates other tracks goes last, out of the way of the arrows from host to device.
    const restates = ({ tracks }: Process) => Number(tracks.every(({ summary }) => summary));
    for (const process of [...(capture.processes ?? [])].sort(
      (a, b) => restates(a) - restates(b),
    )) {
      const context = `rank ${capture.rank ?? capture.path} ${process.name} ${process.labels ?? ""}`;
      const tracks = process.tracks.filter(
        (track) =>
          matches(`${context} ${track.name}`) ||
          trackKey(capture.capture, track.id) === options.revealed,
      );
      const slices = tracks.filter((track) => !isCounter(track));
      if (slices.length > 0) this.addProcess(process, slices);
      if (slices.length < tracks.length) counters.push([process, tracks.filter(isCounter)]);
    }
    if (counters.length > 0) this.addCounters(counters);
  }

  /** Adds a group's header and says whether it is open. */
  private addGroup(lane: Partial<Lane> & Pick<Lane, "key" | "kind" | "open">, tracks: Track[]) {
    const open = this.options.toggled.get(lane.key) ?? (lane.open || this.filtered);
    const header = { capture: this.capture, depth: 1, height: LANE_PX, bands: [], ...lane, open };
    // Open, it neither draws its tracks nor stands for them.
    const bare = { height: LANE_PX, bands: [], tracks: [], activity: undefined };
    this.lanes.push({ ...header, ...(open ? bare : { tracks }) });
    return open;
  }

  private addTrack(process: Process, track: Track, depth: number): void {
    this.lanes.push({ ...trackLane(this.capture, process, track, this.options.toggled), depth });
  }

  private addProcess(process: Process, tracks: Track[]): void {
    const key = processKey(this.capture.capture, process.id);
    const bundles = bundled(tracks);
    const open = bundles.length <= MAX_OPEN_TRACKS.slices;
    if (!this.addGroup({ key, kind: "process", process, open, activity: key }, tracks)) return;
    for (const bundle of bundles) {
      if (bundle.length > 1) this.addPlanes(process, bundle);
      else this.addTrack(process, bundle[0], 2);
    }
  }

  private addPlanes(process: Process, planes: [Track, ...Track[]]): void {
    const id = this.capture.capture;
    const planePx = Math.max(2, Math.min(8, Math.floor(SQUEEZED_PX.device / planes.length)));
    const bands = planes.map((track, index) => ({
      key: trackKey(id, track.id),
      track,
      top: PADDING_PX + index * planePx,
      rowPx: planePx / Math.max(1, track.rows),
    }));
    const height = Math.max(LANE_PX, planes.length * planePx + 2 * PADDING_PX + 1);
    const key = planesKey(id, planes[0]);
    const lane = { key, kind: "planes", process, open: false, depth: 2, height, bands } as const;
    if (this.addGroup(lane, planes)) for (const track of planes) this.addTrack(process, track, 3);
  }

  private addCounters(counters: [Process, Track[]][]): void {
    const key = `${this.capture.capture}.c`;
    const all = counters.flatMap(([, tracks]) => tracks);
    if (!this.addGroup({ key, kind: "counters", open: this.lanes.length === 0 }, all)) return;
    for (const [process, tracks] of counters) {
      const open = tracks.length <= MAX_OPEN_TRACKS.counter;
      const lane = { key: key + process.id, kind: "process", process, open, depth: 2 } as const;
      if (this.addGroup(lane, tracks)) for (const track of tracks) this.addTrack(process, track, 3);
    }
  }
}

export function lanesOf(captures: readonly CaptureTracks[], options: LaneOptions): Lane[] {
  const matches = filterMatcher(options.filter);
  const filtered = isFiltered(options);
  return captures.flatMap((capture) => {
    const open = isCaptureOpen(captures, capture, options);
    const inside = open || filtered ? new CaptureLanes(capture, options, matches).lanes : [];
    if (filtered && capture.processes && inside.length === 0) return [];
    const key = capture.capture;
    const lane = { key, capture, depth: 0, height: CAPTURE_PX, open, activity: key };
    const header: Lane = { ...lane, kind: "capture", bands: [], tracks: [] };
    return open ? [header, ...inside] : [header];
  });
}
