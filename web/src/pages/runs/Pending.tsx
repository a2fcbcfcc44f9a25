// A run that has no results: how far it is, or why it ended.
import { useState } from "preact/hooks";
import { Empty } from "../../components/Status";
import { words } from "../../components/words";
import { runPath } from "../../kit/api";
import { formatPercent } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { href } from "../../kit/router";
import type { Run } from "../../kit/types";
import { Warnings } from "../shared/Warnings";
import { CancelButton } from "./RunActions";
import { changeRun, isBusy } from "./run";
import { t } from "./text";

export function Pending({ run }: { run: Run }) {
  const [error, setError] = useState<Error>();
  if (isBusy(run)) {
    return (
      <div class="empty pending" role="status">
        <strong>{run.stage ? wordsFor(t.stages, run.stage) : t.states[run.state]}</strong>
        <progress aria-label={t.states[run.state]} value={run.progress ?? 0} />
        {formatPercent(run.progress)}
        <CancelButton run={run} />
      </div>
    );
  }
  const again = () => changeRun("POST", `${runPath(run.id)}/analyses`, {}).catch(setError);
  return (
    <Empty icon="alert" title={run.state === "cancelled" ? t.cancelled : t.failed}>
      <p role="alert">{error?.message ?? run.error?.detail}</p>
      <Warnings warnings={run.warnings} />
      <p class="inline">
        <a class="button" href={href([])}>
          {words.allRuns}
        </a>
        <button type="button" class="button" onClick={again}>
          {words.analyseAgain}
        </button>
      </p>
    </Empty>
  );
}
