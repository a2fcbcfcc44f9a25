// Steps through the slices whose names hold the query, in time order over all ranks.

import type { CaptureTracks, RunSlice, Skipped } from "#api";
import { getJson, runPath } from "../kit/api";
import type { Query } from "../kit/query";
import { Store } from "../kit/store";
import type { List } from "../kit/types";
import { toAligned } from "./model/tracks";
import { timeAt } from "./model/viewport";
import { selectSlice } from "./selection";
import type { Timeline } from "./timeline";

const TYPING_PAUSE_MS = 150;
const KERNEL_ROLES = ["kernel", "gpu_kernel"];
const PAGE = 50;
const MAX_TIES = 5000;

/** A search always gives `from_ns`, and so gets `skipped` and `total`. */
type Matches = List<RunSlice> & Required<Skipped> & { total: number };

interface Hit {
  match: RunSlice;
  /** How many come before it, in the order asked for. */
  before: number;
  total: number;
}

export class SliceSearch {
  /** `place` counts from 1, and is known once a match has been gone to. */
  readonly found = new Store<{ total: number; place?: number } | null>(null);
  /** The match that `place` is of. */
  private hit: RunSlice | undefined;
  private steps: Promise<unknown> = Promise.resolve();

  constructor(private readonly timeline: Timeline) {
    let [key, timer] = ["", 0];
    timeline.follow([timeline.state], () => {
      const found = this.found.value;
      if (found?.place && !this.isAtHit) this.found.set({ total: found.total });
      if (key === this.key) return;
      key = this.key;
      this.found.set(null);
      clearTimeout(timer);
      if (key) timer = setTimeout(() => this.count().catch(timeline.fail), TYPING_PAUSE_MS);
    });
  }

  /** A pasted name often brings a space with it. */
  private get query(): string {
    return this.timeline.state.value.query.trim();
  }

  private get kind(): string | undefined {
    return this.timeline.state.value.onlyKernels ? KERNEL_ROLES.join() : undefined;
  }

  /** Changes with what is searched for; empty when nothing is. */
  private get key(): string {
    return this.query && `${this.kind} ${this.query}`;
  }

  private get isAtHit(): boolean {
    const { selection } = this.timeline.state.value;
    return (
      selection?.kind === "slice" &&
      selection.capture === this.hit?.capture &&
      selection.slice === this.hit.id
    );
  }

  setQuery(query: string): void {
    this.timeline.update({ query });
  }

  /** Goes to the match after or before the selected one, or else to the first or last in view. */
  step(direction: -1 | 1, within?: CaptureTracks): Promise<void> {
    // Each press moves on from where the one before it ends up.
    const step = this.steps.then(() => this.move(direction, within?.capture));
    this.steps = step.catch(() => undefined);
    return step;
  }

  private list(query: Query) {
    const { run, artifact, signal } = this.timeline;
    const scoped = { ...query, kind: this.kind, ...(artifact && { capture: artifact }) };
    return getJson<Matches>(`${runPath(run)}/slices`, scoped, signal);
  }

  private async count(): Promise<void> {
    const { key, query: q } = this;
    const { total } = await this.list({ q, limit: 1 });
    if (key === this.key && !this.found.value) this.found.set({ total });
  }

  private async move(direction: -1 | 1, capture?: string): Promise<void> {
    const { timeline, key, query: q } = this;
    if (!q) return;
    const query = { q, capture, order: direction > 0 ? "asc" : "desc" };
    const hit = (await this.nextMatch(query, direction)) ?? (await this.firstMatch(query));
    if (!hit || key !== this.key) return;
    const { match, before, total } = hit;
    this.hit = match;
    const selecting = selectSlice(timeline, match.capture, match.id, "reveal");
    if (!capture) this.found.set({ total, place: direction > 0 ? before + 1 : total - before });
    await selecting;
  }

  private async firstMatch(query: Query): Promise<Hit | undefined> {
    const { items, total } = await this.list({ ...query, limit: 1 });
    return items[0] && { match: items[0], before: 0, total };
  }

  private async nextMatch(query: Query, direction: -1 | 1): Promise<Hit | undefined> {
    const { capture, slice } = this.timeline.inspection ?? {};
    const isMatch =
      capture &&
      (!this.kind || KERNEL_ROLES.includes(slice?.role ?? "")) &&
      slice?.name.toLowerCase().includes(this.query.toLowerCase());
    const from =
      isMatch && slice
        ? toAligned(capture, slice.start_ns)
        : timeAt(this.timeline.view.value, direction > 0 ? 0 : 1);
    // Several matches can start at one instant: those up to the selected one are passed over.
    let passing = isMatch;
    let passed = 0;
    let cursor: string | null = null;
    do {
      const page: Matches = await this.list({ ...query, from_ns: from, limit: PAGE, cursor });
      for (const match of page.items) {
        if (!passing) return { match, before: page.skipped + passed, total: page.total };
        passing = match.id !== slice?.id || match.capture !== capture?.capture;
        passed++;
      }
      cursor = page.next;
    } while (cursor !== null && passed < MAX_TIES);
  }
}
