// The replies that every page needs. A page keeps the shapes that only it reads beside itself.

export interface List<T> {
  items: T[];
  next: string | null;
  total?: number;
}

export interface Problem {
  code: string;
  detail: string;
}

export interface Warning {
  code: string;
  count: number;
  message: string;
  file: string | null;
  offset: number | null;
}

export type RunState = "receiving" | "queued" | "running" | "ready" | "failed" | "cancelled";

export interface Run {
  id: string;
  name: string;
  labels: Record<string, string>;
  /** The names that stand for it. */
  baselines: string[];
  kept: boolean;
  note_count: number;
  /** 0 until there are results. */
  revision: number;
  state: RunState;
  stage: string | null;
  /** From 0 to 1. */
  progress: number | null;
  error: Problem | null;
  warnings: Warning[];
  created_ns: string;
  size_bytes: number;
  capture_count: number;
  failed_capture_count: number;
  /** Those that were set. */
  settings: Record<string, string | number>;
}

export interface Capture {
  id: string;
  path: string;
  source: string;
  error: Problem | null;
  warnings: Warning[];
  rank: number | null;
  devices: number[];
  slices: number;
  tracks: number;
  first_ns: string | null;
  last_ns: string | null;
  links_by_kind: Record<string, number>;
  kernels: number;
  kernel_total_ns: number;
}

/** A graph dump, kernel object or operator profile. */
export interface Artifact {
  id: string;
  path: string;
  kind: string;
  error: Problem | null;
  /** One sentence, in English. */
  summary: string | null;
  /** Then its id serves as a capture's in the timeline. */
  has_timeline: boolean;
  warnings: Warning[];
}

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
