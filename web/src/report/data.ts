// What the page holds, as server/report/page_data.c writes it.
import type { Finding, ModelPart, PathName, RunHealth, RunStepTime } from "#api";
import type { NamedCapture } from "../pages/shared/captures";
import type { PlanReply } from "../pages/what_if/Plan";

interface Texts {
  diagnosis: string;
  job: string;
  finding_count: number;
  findings: Finding[];
  plan: PlanReply;
  health: Omit<RunHealth, "captures" | "unused_files">;
}

export interface ReportData extends Record<"en" | "zh", Texts> {
  name: string;
  version: string;
  captures: NamedCapture[];
  /** Of the kind that takes most time. */
  steps: RunStepTime[];
  is_sample: boolean;
  /** Of the capture of the first step, summed by kind and category. */
  model_parts: ModelPart[];
  path_names: PathName[];
}
