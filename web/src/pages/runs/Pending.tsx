// A run that has no results: how far it is, or why it ended.

import { useState } from "preact/hooks";
import { Empty } from "../../components/Status";
import { words } from "../../components/words";
import { runPath } from "../../kit/api";
import { describeFailure } from "../../kit/failures";
import { formatBytes, formatPercent } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { href } from "../../kit/router";
import { can } from "../../kit/session";
import type { Run } from "../../kit/types";
import { Warnings } from "../shared/Warnings";
import { type Action, ActionDialog, CancelButton } from "./RunActions";
import { changeRun, hasFiles, isBusy } from "./run";
import { t } from "./text";

function Progress({ run }: { run: Run }) {
  const [action, setAction] = useState<Action>();
  return (
    <div class="empty pending" role="status">
      <strong>{run.stage ? wordsFor(t.stages, run.stage) : t.states[run.state]}</strong>
      {run.state === "receiving" ? (
        <>
          {t.received(formatBytes(run.size_bytes))}
          {can("editor") && <p>{t.resumeHow}</p>}
        </>
      ) : (
        <>
          <progress aria-label={t.states[run.state]} value={run.progress ?? 0} />
          {formatPercent(run.progress)}
        </>
      )}
      <CancelButton run={run} onAction={setAction} />
      {action && <ActionDialog {...action} onClose={() => setAction(undefined)} />}
    </div>
  );
}

export function Pending({ run }: { run: Run }) {
  const [error, setError] = useState<Error>();
  if (isBusy(run)) return <Progress run={run} />;
  const again = () => changeRun("POST", `${runPath(run.id)}/analyses`, {}).catch(setError);
  const ended = run.state === "cancelled" ? t.cancelled : t.failed;
  return (
    <Empty icon="alert" title={hasFiles(run) ? ended : t.abandoned}>
      <p role="alert">{error?.message ?? (run.error && describeFailure(run.error))}</p>
      <Warnings warnings={run.warnings} />
      <p class="inline">
        <a class="button" href={href([])}>
          {words.allRuns}
        </a>
        {can("editor") && hasFiles(run) && (
          <button type="button" class="button" onClick={again}>
            {words.analyseAgain}
          </button>
        )}
      </p>
    </Empty>
  );
}
