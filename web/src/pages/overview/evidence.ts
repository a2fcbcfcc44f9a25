// Findings, and the view that each piece of their evidence opens.
import type { Evidence, Finding, Verdict } from "#api";
import { artifactHref, pageHref, timelineHref } from "../../kit/links";

import type { List } from "../../kit/types";

export type Findings = List<Finding> & Verdict;

/** Null for a kind that this viewer does not know. */
export function evidenceHref(run: string, evidence: Evidence): string | null {
  const { kind, capture, slices, start_ns: start, end_ns: end, step } = evidence;
  switch (kind) {
    case "slices":
      // Several slices may lie far apart, so the first is shown close up.
      return timelineHref(
        run,
        slices?.length ? { capture, slice: slices[0] } : { capture, start, end },
      );
    case "range":
      return timelineHref(run, { capture, start, end });
    case "step":
      return pageHref(
        run,
        "overview",
        step == null && capture ? { by: "step", capture } : { by: "rank", step },
      );
    case "collective":
      return pageHref(run, "communication", {
        show: "collectives",
        collective: evidence.collective,
      });
    case "link":
      return pageHref(run, "communication", {
        show: "links",
        src: evidence.src,
        dst: evidence.dst,
      });
    case "artifact":
      return capture ? artifactHref(run, capture, { item: evidence.item }) : null;
    case "kernels":
      return pageHref(run, kind, { capture, item: evidence.item });
    case "clocks":
      return pageHref(run, "cluster", { show: "clocks" });
    case "communication":
    case "idle":
    case "operators":
    case "memory":
    case "model":
    case "efficiency":
      return pageHref(run, kind, { capture });
    case "path":
      return pageHref(run, "what-if");
    case "snapshot":
      return pageHref(run, "memory", { snapshot: capture, device: evidence.item });
    case "hang":
    case "parallelism":
      return pageHref(run, kind);
    default:
      return null;
  }
}
