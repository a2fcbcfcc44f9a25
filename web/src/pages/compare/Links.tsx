// The ways in from the list of runs.
import { pageHref } from "../../kit/links";
import { href } from "../../kit/router";
import type { Run } from "../../kit/types";
import { isComparable } from "./comparison";
import { t } from "./text";

export function CompareLink({ run }: { run: Run }) {
  if (!isComparable(run)) return null;
  return (
    <a class="button quiet" href={pageHref(run.id, "compare")}>
      {t.title}
    </a>
  );
}

export function TrendLink({ label }: { label?: string | null }) {
  return (
    <a class="button" href={href(["trend"], { label })}>
      {t.trend}
    </a>
  );
}
