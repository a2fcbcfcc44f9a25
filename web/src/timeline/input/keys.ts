// The keyboard. The keys are Perfetto's, where it has one for the purpose.

import { stepAlongPath } from "../data/path";
import { panned, zoomed } from "../model/viewport";
import type { SliceSearch } from "../search";
import { fitRelated, fitSelection, followChain, followRow, select, toggleMark } from "../selection";
import type { Timeline } from "../timeline";

/** Pans count in widths of the view, and zooms in powers of e. */
interface Motion {
  pan: number;
  zoom: number;
}

/** By position, so that they lie under the left hand on any layout. */
const MOTIONS: Record<string, Motion> = {
  KeyW: { pan: 0, zoom: -1 },
  KeyS: { pan: 0, zoom: 1 },
  KeyA: { pan: -0.3, zoom: 0 },
  KeyD: { pan: 0.3, zoom: 0 },
  ArrowLeft: { pan: -0.3, zoom: 0 },
  ArrowRight: { pan: 0.3, zoom: 0 },
};
/** Of a motion: what a tap gives, and what each second of holding adds. */
const TAP = 0.25;
const PER_SECOND = 3.6;
const EASE_MS = 45;
const SCROLL_PX = 48;

/** Moves the view for as long as keys are held, and eases it to a stop. */
class Steering {
  private readonly held = new Map<string, Motion>();
  private readonly owed: Motion = { pan: 0, zoom: 0 };
  private lastMs: number | null = null;

  constructor(private readonly timeline: Timeline) {}

  press(code: string, motion: Motion): void {
    if (this.held.has(code)) return;
    this.held.set(code, motion);
    this.owe(motion, TAP);
    if (this.lastMs !== null) return;
    this.lastMs = performance.now();
    requestAnimationFrame(this.advance);
  }

  release(code?: string): void {
    if (code) this.held.delete(code);
    else this.held.clear();
  }

  private owe({ pan, zoom }: Motion, times: number): void {
    this.owed.pan += pan * times;
    this.owed.zoom += zoom * times;
  }

  private readonly advance = (): void => {
    const { timeline, owed } = this;
    const nowMs = performance.now();
    const elapsedMs = Math.min(100, nowMs - (this.lastMs ?? nowMs));
    for (const motion of this.held.values()) this.owe(motion, (PER_SECOND * elapsedMs) / 1000);
    const ends = this.held.size === 0 && Math.hypot(owed.pan, owed.zoom) < 0.002;
    const share = ends ? 1 : 1 - Math.exp(-elapsedMs / EASE_MS);
    const [view, pointer] = [timeline.view.value, timeline.pointer.value];
    const anchor = pointer ? pointer.x / timeline.size.value.width : 0.5;
    const moved = panned(view, owed.pan * share * view.spanNs);
    timeline.setView(zoomed(moved, Math.exp(owed.zoom * share), anchor, timeline.extent.bounds));
    this.owe({ ...owed }, -share);
    this.lastMs = ends || timeline.signal.aborted ? null : nowMs;
    if (this.lastMs !== null) requestAnimationFrame(this.advance);
  };
}

export interface PageActions {
  focusSearch(): void;
  showHelp(): void;
}

type Command = (event: KeyboardEvent) => unknown;

function commandsOf(timeline: Timeline, search: SliceSearch, page: PageActions) {
  const scrollBy = (px: number) => timeline.scrollTo(timeline.scroll.value + px);
  const pagePx = () => timeline.layout.value.bottom - timeline.layout.value.top - SCROLL_PX;
  // A key pressed right after a click is meant for what was clicked.
  const loaded =
    (command: Command): Command =>
    (event) =>
      timeline.selecting.done.then(() => command(event));
  /** Anywhere on the page. */
  const always: Record<string, Command> = {
    f: loaded(() => fitSelection(timeline)),
    c: loaded(() => fitRelated(timeline, "chain")),
    "0": () => timeline.jumpTo(timeline.wholeView),
    m: loaded((event) => toggleMark(timeline, event.shiftKey)),
    n: (event) => search.step(event.shiftKey ? -1 : 1),
    "[": loaded(() => followChain(timeline, -1)),
    "]": loaded(() => followChain(timeline, 1)),
    ",": loaded(() => followRow(timeline, -1)),
    ".": loaded(() => followRow(timeline, 1)),
    p: loaded((event) => stepAlongPath(timeline, event.shiftKey ? -1 : 1)),
    "/": page.focusSearch,
    "?": page.showHelp,
    escape: () => (timeline.state.value.selection ? select(timeline, null) : search.setQuery("")),
  };
  /** Not in the panel or the toolbar, where these keys have their usual meaning. */
  const onStage: Record<string, Command> = {
    enter: (event) => search.step(event.shiftKey ? -1 : 1),
    arrowup: () => scrollBy(-SCROLL_PX),
    arrowdown: () => scrollBy(SCROLL_PX),
    pageup: () => scrollBy(-pagePx()),
    pagedown: () => scrollBy(pagePx()),
    home: () => scrollBy(-Infinity),
    end: () => scrollBy(Infinity),
  };
  return { always, onStage };
}

export function bindKeys(timeline: Timeline, search: SliceSearch, page: PageActions): void {
  const steering = new Steering(timeline);
  const { always, onStage } = commandsOf(timeline, search, page);
  const onKeyDown = (event: KeyboardEvent) => {
    const target = event.target as Element;
    const typing = target.closest("input:not([type=checkbox]), select, textarea");
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (typing || document.querySelector("dialog[open]")) return;
    const key = event.key.toLowerCase();
    const pressesControl = key === "enter" && target.closest("a, button");
    const staged = !pressesControl && (target === document.body || target.closest(".tl-stage"));
    const motion = staged || !key.startsWith("arrow") ? MOTIONS[event.code] : undefined;
    const command = always[key] ?? (staged ? onStage[key] : undefined);
    if (motion) steering.press(event.code, motion);
    else if (command) Promise.resolve(command(event)).catch(timeline.fail);
    else return;
    event.preventDefault();
  };
  const options = { signal: timeline.signal };
  addEventListener("keydown", onKeyDown, options);
  // With the Command key down, macOS sends no keyup for other keys.
  addEventListener(
    "keyup",
    ({ code, key }) => steering.release(key === "Meta" ? undefined : code),
    options,
  );
  addEventListener("blur", () => steering.release(), options);
}
