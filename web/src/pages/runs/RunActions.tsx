// Download, edit, cancel and delete.
import { useState } from "preact/hooks";
import { FormDialog } from "../../components/Dialog";
import { Icon, IconButton } from "../../components/Icon";
import { words } from "../../components/words";
import { apiUrl, runPath } from "../../kit/api";
import { can } from "../../kit/session";
import type { Run } from "../../kit/types";
import { EditDialog } from "./EditDialog";
import { cancelRun, changeRun, noteRunChange } from "./run";
import { t } from "./text";

export type Action = { kind: "edit" | "delete"; run: Run };

export function CancelButton({ run }: { run: Run }) {
  const [asked, setAsked] = useState(false);
  if (!can("editor") || (run.state !== "queued" && run.state !== "running")) return null;
  const cancel = () => {
    setAsked(true);
    // It fails when the run has just finished, which its new state will show.
    cancelRun(run.id)
      .catch(noteRunChange)
      .finally(() => setAsked(false));
  };
  return (
    <button type="button" class="button" disabled={asked} onClick={cancel}>
      {words.cancel}
    </button>
  );
}

function DownloadButton({ run }: { run: Run }) {
  if (run.state !== "ready" && run.state !== "failed") return null;
  const url = apiUrl(`${runPath(run.id)}/originals.zip`);
  return (
    <a class="button quiet" href={url} download="" title={t.download} aria-label={t.download}>
      <Icon name="download" />
    </a>
  );
}

/** With a dialog of its own, for where there is one run. */
export function EditButton({ run }: { run: Run }) {
  const [open, setOpen] = useState(false);
  if (!can("editor")) return null;
  return (
    <>
      <IconButton icon="edit" label={t.editTitle} onClick={() => setOpen(true)} />
      {open && <EditDialog run={run} onClose={() => setOpen(false)} />}
    </>
  );
}

export function RunActions({ run, onAction }: { run: Run; onAction: (action: Action) => void }) {
  return (
    <span class="inline">
      <CancelButton run={run} />
      <DownloadButton run={run} />
      {can("editor") && (
        <>
          <IconButton icon="edit" label={t.edit} onClick={() => onAction({ kind: "edit", run })} />
          <IconButton
            icon="trash"
            label={t.delete}
            onClick={() => onAction({ kind: "delete", run })}
          />
        </>
      )}
    </span>
  );
}

export function ActionDialog({ kind, run, onClose }: Action & { onClose: () => void }) {
  return kind === "edit" ? (
    <EditDialog run={run} onClose={onClose} />
  ) : (
    <FormDialog
      title={t.deleteTitle}
      action={t.delete}
      destructive
      onClose={onClose}
      onSubmit={() => changeRun("DELETE", runPath(run.id))}
    >
      <p>{t.deleteWarning(run.name)}</p>
      {run.baselines.map((name) => (
        <p key={name} class="danger">
          {t.baselineGoes(name)}
        </p>
      ))}
    </FormDialog>
  );
}
