// Everything that makes up a view but its time range, and the whole view's form in a URL. Pure.
//
// A URL is typed by people and written by other pages, so whatever does not parse is left out.

import type { CaptureTracks } from "#api";
import { toAligned, toOwn } from "./tracks";
import type { TimeRange } from "./viewport";

export interface SliceSelection {
  readonly kind: "slice";
  readonly capture: string;
  readonly slice: number;
}

/** The idle time of a capture's device around an instant. */
export interface GapSelection {
  readonly kind: "gap";
  readonly capture: string;
  /** A track of that device; null for the first device. */
  readonly track: number | null;
  readonly at: bigint;
}

export interface AreaSelection {
  readonly kind: "area";
  readonly range: TimeRange;
  /** Keys of tracks and of whole captures. None means everything. */
  readonly keys: readonly string[];
}

export type Selection = SliceSelection | GapSelection | AreaSelection;

export interface ViewState {
  readonly selection: Selection | null;
  readonly toggled: ReadonlyMap<string, boolean>;
  readonly pinned: readonly string[];
  /** On the names of tracks. */
  readonly filter: string;
  /** On the names of slices. */
  readonly query: string;
  readonly onlyKernels: boolean;
  /** Kernels take the colour of their category, and not of their name. */
  readonly byCategory: boolean;
  readonly showsPath: boolean;
  /** The key of the selected slice's track, if the filter would hide it. Not in the URL. */
  readonly revealed: string | null;
  readonly linkKinds: readonly string[];
  readonly marks: readonly TimeRange[];
  /** How the panel shows an area. The sort is a column's key, after "-" for descending. */
  readonly areaView: "names" | "flame";
  readonly areaSort: string;
  readonly areaFilter: string;
  /** The box of the flame graph that takes its whole width: see flamePath(). */
  readonly flameFocus: readonly number[];
}

export interface View {
  readonly state: ViewState;
  readonly range: TimeRange | null;
  /** Null in a link from another page, which leaves it to the timeline to bring things into view. */
  readonly scroll: number | null;
  /** The capture that the URL names, with or without a selection in it. */
  readonly capture?: CaptureTracks;
}

const USUAL_SORT = "-self_ns";

const integer = (text?: string | null) =>
  /^-?\d{1,19}$/.test(text ?? "") ? BigInt(text ?? 0) : null;
const index = (text: string | null) => (/^\d{1,9}$/.test(text ?? "") ? Number(text) : null);
const list = (text: string | null) => [...new Set(text?.split(",").filter(Boolean))];
const rangeText = ({ start, end }: TimeRange) => `${start}_${end}`;

function parseRange(from?: string | null, to?: string | null): TimeRange | null {
  const [start, end] = [integer(from), integer(to)];
  return start !== null && end !== null && start <= end ? { start, end } : null;
}

const parsePair = (text: string | null) => parseRange(...(text ?? "").split("_", 2));

function parseSelection(params: URLSearchParams, capture?: string): Selection | null {
  const range = parsePair(params.get("area"));
  if (range) return { kind: "area", range, keys: list(params.get("over")) };
  if (capture === undefined) return null;
  const slice = index(params.get("slice"));
  if (slice !== null) return { kind: "slice", capture, slice };
  const [at, track] = [integer(params.get("gap")), index(params.get("track"))];
  return at !== null ? { kind: "gap", capture, track, at } : null;
}

export function parseView(params: URLSearchParams, captures: readonly CaptureTracks[]): View {
  const capture = captures.find((candidate) => candidate.capture === params.get("capture"));
  const own = parseRange(params.get("start"), params.get("end"));
  const keys = (name: string, open: boolean) =>
    list(params.get(name)).map((key) => [key, open] as const);
  return {
    state: {
      selection: parseSelection(params, capture?.capture),
      toggled: new Map([...keys("open", true), ...keys("closed", false)]),
      pinned: list(params.get("pinned")),
      filter: params.get("filter") ?? "",
      query: params.get("q") ?? "",
      onlyKernels: params.get("only") === "kernels",
      byCategory: params.get("color") === "category",
      showsPath: params.get("path") === "critical",
      revealed: null,
      linkKinds: list(params.get("links")),
      marks: list(params.get("marks")).flatMap((text) => parsePair(text) ?? []),
      areaView: params.get("show") === "flame" ? "flame" : "names",
      areaSort: params.get("sort") ?? USUAL_SORT,
      areaFilter: params.get("names") ?? "",
      flameFocus: (params.get("focus") ?? "").split(".").flatMap((place) => index(place) ?? []),
    },
    range:
      own && capture
        ? { start: toAligned(capture, own.start), end: toAligned(capture, own.end) }
        : own,
    scroll: index(params.get("scroll")),
    capture,
  };
}

function selectionParams(selection: Selection | null) {
  switch (selection?.kind) {
    case "slice":
      return { capture: selection.capture, slice: selection.slice };
    case "gap":
      return { capture: selection.capture, track: selection.track, gap: selection.at };
    case "area":
      return { area: rangeText(selection.range), over: selection.keys.join(",") };
    default:
      return {};
  }
}

/** Empty values are for the caller to leave out. */
export function viewParams(
  state: ViewState,
  range: TimeRange,
  scroll: number,
  captures: readonly CaptureTracks[],
) {
  const selected = selectionParams(state.selection);
  // Beside `capture`, `start` and `end` are on its own clock, as in the links of other pages.
  const capture = captures.find((candidate) => candidate.capture === selected.capture);
  const own = (time: bigint) => (capture ? toOwn(capture, time) : time);
  const keys = (open: boolean) =>
    [...state.toggled].flatMap(([key, value]) => (value === open ? [key] : [])).join(",");
  return {
    ...selected,
    start: own(range.start),
    end: own(range.end),
    scroll: Math.round(scroll),
    open: keys(true),
    closed: keys(false),
    pinned: state.pinned.join(","),
    filter: state.filter,
    q: state.query,
    only: state.onlyKernels ? "kernels" : "",
    color: state.byCategory ? "category" : "",
    path: state.showsPath ? "critical" : "",
    links: state.linkKinds.join(","),
    marks: state.marks.map(rangeText).join(","),
    show: state.areaView === "flame" ? "flame" : "",
    sort: state.areaSort === USUAL_SORT ? "" : state.areaSort,
    names: state.areaFilter,
    focus: state.flameFocus.join("."),
  };
}
