// Loads a run's tracks: every capture at first, and the tracks of each when they are wanted.

import type { CaptureTracks } from "#api";
import { getAll, runPath } from "../../kit/api";
import { Store } from "../../kit/store";

/** Up to this many, all come with their tracks in the first request. */
const FEW_CAPTURES = 16;
export const CAPTURES_PER_REQUEST = 64;

export function loadCaptures(
  run: string,
  count: number,
  artifact: string | null,
  signal: AbortSignal,
) {
  const query = { capture: artifact, detail: count <= FEW_CAPTURES ? undefined : false };
  return getAll<CaptureTracks>(`${runPath(run)}/tracks`, query, signal);
}

export class TrackTree extends Store<readonly CaptureTracks[]> {
  private readonly requests = new Map<string, Promise<void>>();

  constructor(
    private readonly run: string,
    captures: readonly CaptureTracks[],
    private readonly signal: AbortSignal,
  ) {
    super(captures);
  }

  find(id: string): CaptureTracks | undefined {
    return this.value.find(({ capture }) => capture === id);
  }

  /** Resolves once these captures have their `processes`. Each is asked for once. */
  async detail(ids: ReadonlySet<string>): Promise<void> {
    const missing = this.value
      .filter(({ capture, processes }) => !processes && ids.has(capture))
      .map(({ capture }) => capture);
    const unasked = missing.filter((id) => !this.requests.has(id));
    for (let at = 0; at < unasked.length; at += CAPTURES_PER_REQUEST) {
      const batch = unasked.slice(at, at + CAPTURES_PER_REQUEST);
      const request = this.load(batch).finally(() => {
        for (const id of batch) this.requests.delete(id);
      });
      for (const id of batch) this.requests.set(id, request);
    }
    await Promise.all(missing.map((id) => this.requests.get(id)));
  }

  private async load(ids: string[]): Promise<void> {
    const query = { capture: ids.join(",") };
    const items = await getAll<CaptureTracks>(`${runPath(this.run)}/tracks`, query, this.signal);
    const loaded = new Map(items.map((item) => [item.capture, item]));
    this.set(this.value.map((capture) => loaded.get(capture.capture) ?? capture));
  }
}
