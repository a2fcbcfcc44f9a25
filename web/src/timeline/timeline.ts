// The state of one open timeline, and the ways to change it. It knows nothing of the page.
//
// Each part is a store of its own, so that a pan redraws the canvas and renders no component.

import type { CaptureTracks } from "#api";
import { isAbort } from "../kit/api";
import { Store } from "../kit/store";
import type { Capture } from "../kit/types";
import { hasReplay } from "../pages/shared/captures";
import { TileLoader } from "./data/tile_loader";
import { CAPTURES_PER_REQUEST, TrackTree } from "./data/track_tree";
import type { Categories } from "./draw/colors";
import { captureOfKey, isCaptureOpen, isFiltered, type Lane } from "./model/lanes";
import { type Layout, layoutOf } from "./model/layout";
import type { Arrow, Inspection } from "./model/overlay";
import type { Step } from "./model/steps";
import { type Extent, rangeOfCapture, type Spot } from "./model/tracks";
import { parseView, type Selection, type ViewState } from "./model/view_state";
import { between, clamped, distanceTo, type Viewport, viewportOf } from "./model/viewport";

const GLIDE_MS = 180;
const MARGIN = 0.01;

export interface Inspected {
  readonly selection: Selection;
  readonly inspection?: Inspection;
  readonly error?: Error;
}

export interface VisibleLinks {
  readonly arrows: readonly Arrow[];
  /** There are more in view than are drawn. */
  readonly cut: boolean;
}

export class Timeline {
  private readonly life = new AbortController();
  /** Aborted when the page is left. */
  readonly signal = this.life.signal;

  readonly tree: TrackTree;
  readonly tiles: TileLoader;
  readonly withDevice: ReadonlySet<string>;

  readonly state = new Store<ViewState>(parseView(new URLSearchParams(), []).state);
  readonly view: Store<Viewport>;
  readonly scroll = new Store(0);
  /** Of the canvas, in CSS pixels. */
  readonly size = new Store({ width: 0, height: 0 });
  readonly layout: Store<Layout>;
  /** Where the pointer rests on the canvas. */
  readonly pointer = new Store<{ x: number; y: number } | null>(null);

  readonly dragging = new Store(false);

  /** It stays on the previous selection until the present one has loaded. */
  readonly inspected = new Store<Inspected | null>(null);
  /** Null while too many are in view to tell apart. */
  readonly steps = new Store<readonly Step[] | null>([]);
  readonly links = new Store<VisibleLinks>({ arrows: [], cut: false });
  readonly path = new Store<readonly Spot[]>([]);
  /** By kernel name, once they are asked for. */
  readonly categories = new Store<Categories | null>(null);
  /** While there is one, no more tiles are asked for. */
  readonly failure = new Store<Error | null>(null);
  /** Counts the views that Back should return to: it goes up just before each is left. */
  readonly checkpoints = new Store(0);

  /** The loading of the selection: the means to give it up, and its end, after it was shown. */
  selecting = { load: new AbortController(), done: Promise.resolve() };
  private glideFrame = 0;

  constructor(
    readonly run: string,
    readonly captures: readonly Capture[],
    tracks: readonly CaptureTracks[],
    readonly extent: Extent,
    /** The id of the artifact that is shown in place of the captures. */
    readonly artifact: string | null,
  ) {
    this.tree = new TrackTree(run, tracks, this.signal);
    this.tiles = new TileLoader(run, extent.bounds, this.signal, this.fail);
    const withDevice = captures.filter(({ devices, kernels }) => devices.length + kernels > 0);
    this.withDevice = new Set(withDevice.map(({ id }) => id));
    this.view = new Store(this.firstView);
    this.layout = new Store(layoutOf(tracks, this.state.value, 0));
    this.follow([this.tree, this.size], () => this.arrange());
    this.follow([this.scroll, this.size], () => {
      if (isFiltered(this.state.value) && !this.failure.value)
        this.loadOpenCaptures().catch(this.fail);
    });
  }

  dispose(): void {
    this.life.abort();
    cancelAnimationFrame(this.glideFrame);
  }

  /** Calls `listener` whenever one of `stores` changes, for as long as the page is open. */
  follow(stores: readonly Pick<Store<unknown>, "subscribe">[], listener: () => void): void {
    for (const store of stores) this.signal.addEventListener("abort", store.subscribe(listener));
  }

  readonly fail = (error: unknown): void => {
    if (!isAbort(error)) this.failure.set(error as Error);
  };

  retry(): void {
    this.failure.set(null);
    this.loadOpenCaptures().catch(this.fail);
  }

  checkpoint(): void {
    this.checkpoints.set(this.checkpoints.value + 1);
  }

  /** Only work on a device makes one. */
  get hasPath(): boolean {
    return !this.artifact && this.captures.some(hasReplay);
  }

  get firstView(): Viewport {
    return viewportOf(this.extent.opening, MARGIN);
  }

  get wholeView(): Viewport {
    return viewportOf(this.extent.slices, MARGIN);
  }

  /** The view of a capture that is all out of sight; undefined if some of it is in view. */
  viewOfHidden(capture: CaptureTracks): Viewport | undefined {
    const range = rangeOfCapture(capture);
    return range && distanceTo(this.view.value, range) !== 0
      ? viewportOf(range, MARGIN)
      : undefined;
  }

  /** What is known of the present selection. */
  get inspection(): Inspection | undefined {
    const inspected = this.inspected.value;
    return inspected?.selection === this.state.value.selection ? inspected.inspection : undefined;
  }

  update(patch: Partial<ViewState>): void {
    this.state.set({ ...this.state.value, ...patch });
    if (!("toggled" in patch || "pinned" in patch || "filter" in patch || "revealed" in patch))
      return;
    this.arrange();
    this.loadOpenCaptures().catch(this.fail);
  }

  /**
   * Resolves once the layout has every lane that the state calls for. A filter opens all captures,
   * so then they are loaded from the top, only as far as the view at `scroll` needs.
   */
  async loadOpenCaptures(scroll = this.scroll.value): Promise<void> {
    const [state, captures] = [this.state.value, this.tree.value];
    const open = isFiltered(state)
      ? []
      : captures.filter((capture) => isCaptureOpen(captures, capture, state));
    const ids = [...open.map(({ capture }) => capture), ...state.pinned.map(captureOfKey)];
    await this.tree.detail(new Set(ids));
    const asked = new Set<string>();
    while (isFiltered(this.state.value)) {
      const next = this.tree.value
        .filter(({ capture, processes }) => !processes && !asked.has(capture))
        .slice(0, CAPTURES_PER_REQUEST)
        .map(({ capture }) => capture);
      const top = this.layout.value.homes.get(next[0] ?? "")?.y ?? Infinity;
      if (top > scroll + 2 * this.size.value.height) return;
      for (const id of next) asked.add(id);
      await this.tree.detail(new Set(next));
    }
  }

  /** Loads a capture's tracks, and under a filter those above it, which decide where it lies. */
  loadCapture(id: string): Promise<void> {
    const ids = this.tree.value.map(({ capture }) => capture);
    return this.tree.detail(
      new Set(isFiltered(this.state.value) ? ids.slice(0, ids.indexOf(id) + 1) : [id]),
    );
  }

  setOpen(keys: readonly string[], open: boolean): void {
    const changes = keys.map((key) => [key, open] as const);
    this.update({ toggled: new Map([...this.state.value.toggled, ...changes]) });
  }

  toggle(lane: Lane): void {
    if (lane.open === undefined) return;
    // A header that was sticking to the top stays where the pointer is.
    const header = lane.kind === "capture" && this.layout.value.homes.get(lane.key);
    if (header && header.y < this.scroll.value) this.scrollTo(header.y);
    this.setOpen([lane.key], !lane.open);
  }

  togglePin(key: string): void {
    const { pinned } = this.state.value;
    this.update({
      pinned: pinned.includes(key) ? pinned.filter((k) => k !== key) : [...pinned, key],
    });
  }

  scrollTo(scroll: number): void {
    this.scroll.set(Math.round(Math.max(0, Math.min(scroll, this.layout.value.maxScroll))));
  }

  setView(view: Viewport): void {
    cancelAnimationFrame(this.glideFrame);
    this.view.set(clamped(view, this.extent.bounds));
  }

  /** Moves there quickly but visibly, so that the eye keeps its place. */
  glideTo(view: Viewport): void {
    const [from, to] = [this.view.value, clamped(view, this.extent.bounds)];
    const durationMs = matchMedia("(prefers-reduced-motion: reduce)").matches ? 1 : GLIDE_MS;
    const startMs = performance.now();
    const advance = () => {
      const progress = Math.min(1, (performance.now() - startMs) / durationMs);
      this.view.set(between(from, to, 1 - (1 - progress) ** 2));
      if (progress < 1) this.glideFrame = requestAnimationFrame(advance);
    };
    cancelAnimationFrame(this.glideFrame);
    this.glideFrame = requestAnimationFrame(advance);
  }

  /** A move that Back undoes. */
  jumpTo(view: Viewport): void {
    this.checkpoint();
    this.glideTo(view);
  }

  private arrange(): void {
    this.layout.set(layoutOf(this.tree.value, this.state.value, this.size.value.height));
    this.scrollTo(this.scroll.value);
  }
}
