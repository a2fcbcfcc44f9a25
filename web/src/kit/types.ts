// What every page needs. The types of replies come from "#api", which scripts/reply-types makes
// from the OpenAPI document.
import type { Artifact, Capture, Page, Run, Warning } from "#api";

export type { Artifact, Capture, Run, Warning };

export type List<T> = Page & { items: T[] };

export type RunState = Run["state"];

/** What each page of a run receives. It is mounted anew for another run or revision. */
export interface PageProps {
  run: Run;
  /** Those that could be read, by rank. */
  captures: Capture[];
  artifacts: Artifact[];
}

/** What the page of an artifact receives. It is mounted anew for another artifact. */
export interface ArtifactProps extends PageProps {
  artifact: Artifact;
  /** The artifact's route in the API. */
  path: string;
}
