// Download, edit, cancel and delete.
import { useState } from "preact/hooks";
import { Icon, IconButton } from "../../components/Icon";
import { words } from "../../components/words";
import { apiUrl, runPath } from "../../kit/api";
import { can } from "../../kit/session";
import type { Run } from "../../kit/types";
import { DeleteDialog } from "./DeleteDialog";
import { EditDialog } from "./EditDialog";
import { cancelRun, noteRunChange } from "./run";
import { t } from "./text";

export type Action = { kind: "edit" | "delete"; run: Run };

interface ActionProps {
  run: Run;
  onAction: (action: Action) => void;
}

export function CancelButton({ run, onAction }: ActionProps) {
  const [asked, setAsked] = useState(false);
  if (can("editor") && run.state === "receiving") {
    return (
      <button type="button" class="button" onClick={() => onAction({ kind: "delete", run })}>
        {t.cancelUpload}
      </button>
    );
  }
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

export function RunActions({ run, onAction }: ActionProps) {
  return (
    <span class="inline">
      <CancelButton run={run} onAction={onAction} />
      <DownloadButton run={run} />
      {can("editor") && (
        <>
          <IconButton icon="edit" label={t.edit} onClick={() => onAction({ kind: "edit", run })} />
          {run.state !== "receiving" && (
            <IconButton
              icon="trash"
              label={t.delete}
              onClick={() => onAction({ kind: "delete", run })}
            />
          )}
        </>
      )}
    </span>
  );
}

export function ActionDialog({ kind, run, onClose }: Action & { onClose: () => void }) {
  const Chosen = kind === "edit" ? EditDialog : DeleteDialog;
  return <Chosen run={run} onClose={onClose} />;
}
