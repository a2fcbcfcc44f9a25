// Keeps the URL and the view the same, in both directions.
//
// A change of view replaces the URL once things have rested. After a checkpoint it adds an entry to
// the history instead, so that Back steps through selections and jumps, not through every pan.

import { href, navigate, route } from "../kit/router";
import { parseView, type View, viewParams } from "./model/view_state";
import { rangeOf, viewportOf } from "./model/viewport";
import type { SliceSearch } from "./search";
import { pageSettled, setSelection, showSelection } from "./selection";
import type { Timeline } from "./timeline";

/** Browsers refuse more than about ten changes of the URL a second. */
const REST_MS = 120;

export class Address {
  /** The URL that the view last agreed with. */
  private hash = "";
  private readonly path = route.value.path;
  private timer = 0;
  /** Whether the next write adds to the history. */
  private adding = false;
  private writing = false;
  /** The view being opened. Until it is all there, the URL says more than the state does. */
  private opening: View | null = null;

  constructor(
    private readonly timeline: Timeline,
    private readonly search: SliceSearch,
  ) {
    const { state, view, scroll, checkpoints, signal } = timeline;
    this.read();
    timeline.follow([route], () => this.read());
    timeline.follow([state, view, scroll], () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.write(), REST_MS);
    });
    timeline.follow([checkpoints], () => {
      if (this.timer) this.write();
      this.adding = true;
    });
    signal.addEventListener("abort", () => clearTimeout(this.timer));
  }

  private write(): void {
    clearTimeout(this.timer);
    this.timer = 0;
    if (location.hash !== this.hash || this.opening || this.timeline.signal.aborted) return;
    const { state, view, scroll, tree, artifact } = this.timeline;
    const params = viewParams(state.value, rangeOf(view.value), scroll.value, tree.value);
    const replace = !this.adding;
    this.adding = false;
    this.writing = true;
    try {
      navigate(href(this.path, { artifact, ...params }), { replace });
    } catch {
      // Safari throws past its limit, which a key held down can reach.
      this.timer = setTimeout(() => this.write(), 10 * REST_MS);
    }
    this.writing = false;
    this.hash = location.hash;
  }

  private read(): void {
    const { path, params } = route.value;
    if (this.writing || path.join("/") !== this.path.join("/")) return;
    this.hash = location.hash;
    this.adding = false;
    const view = parseView(params, this.timeline.tree.value);
    this.opening = view;
    this.open(view)
      .catch(this.timeline.fail)
      .finally(() => {
        if (this.opening !== view) return;
        this.opening = null;
        // Opening is one step of the history, whatever it took.
        this.adding = false;
        this.write();
      });
  }

  private async open(view: View): Promise<void> {
    const { timeline } = this;
    const { state, range, scroll, capture } = view;
    timeline.update(state);
    timeline.setView(range ? viewportOf(range) : timeline.firstView);
    timeline.scrollTo(scroll ?? 0);
    if (scroll === null && capture && !state.selection) {
      timeline.setOpen([capture.capture], true);
      if (!range) timeline.setView(timeline.viewOfHidden(capture) ?? timeline.firstView);
    }
    const selecting = setSelection(timeline, state.selection);
    await Promise.all([timeline.loadOpenCaptures(scroll ?? 0), pageSettled()]);
    if (this.opening !== view) return;
    if (scroll !== null) return timeline.scrollTo(scroll);

    // A link from another page says what to show, and leaves it to us where that is.
    timeline.scrollTo((capture && timeline.layout.value.homes.get(capture.capture)?.y) ?? 0);
    if (state.selection) {
      if (await selecting) showSelection(timeline, range ? "stay" : "fit");
    } else if (state.query && !range) await this.search.step(1, capture);
  }
}
