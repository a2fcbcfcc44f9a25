// Links between the pages of a run.
import type { Query } from "./query";
import { href } from "./router";

export type TimelineTarget = {
  /** Shown in place of the ranks. With a slice of it to select, give its id as `capture` instead. */
  artifact?: string | null;
  capture?: string | null;
  /** A slice of that capture, to select and bring into view. */
  slice?: number | string | null;
  /** Epoch ns, on the capture's own clock if one is named. */
  start?: string | null;
  end?: string | null;
  /** An instant within a gap in the device's work, to select the gap. It is on the aligned clock. */
  gap?: string | null;
  /** A name to search for. */
  q?: string | null;
};

export function pageHref(run: string, page: string, query?: Query): string {
  return href(["runs", run, page], query);
}

export function timelineHref(run: string, target: TimelineTarget = {}): string {
  return pageHref(run, "timeline", target);
}

export function artifactHref(run: string, artifact: string, query?: Query): string {
  return pageHref(run, "artifacts", { artifact, ...query });
}
