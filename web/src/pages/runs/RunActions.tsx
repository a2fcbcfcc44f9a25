// Rename, cancel and delete.
import { useState } from "preact/hooks";
import { FormDialog } from "../../components/Dialog";
import { IconButton } from "../../components/Icon";
import { runPath } from "../../kit/api";
import { can } from "../../kit/session";
import type { Run } from "../../kit/types";
import { words } from "../shared/words";
import { cancelRun, changeRun, noteRunChange } from "./run";
import { t } from "./text";

export type Action = { kind: "rename" | "delete"; run: Run };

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
      {t.cancel}
    </button>
  );
}

export function RunActions({ run, onAction }: { run: Run; onAction: (action: Action) => void }) {
  if (!can("editor")) return null;
  return (
    <span class="run-actions">
      <CancelButton run={run} />
      <IconButton icon="edit" label={t.rename} onClick={() => onAction({ kind: "rename", run })} />
      <IconButton icon="trash" label={t.delete} onClick={() => onAction({ kind: "delete", run })} />
    </span>
  );
}

export function ActionDialog({ kind, run, onClose }: Action & { onClose: () => void }) {
  const path = runPath(run.id);
  return kind === "rename" ? (
    <FormDialog
      title={t.renameTitle}
      action={t.save}
      onClose={onClose}
      onSubmit={(form) => changeRun("PATCH", path, { name: form.get("name") })}
    >
      <label class="field">
        {words.name[0]}
        <input
          name="name"
          defaultValue={run.name}
          required
          onFocus={(e) => e.currentTarget.select()}
        />
      </label>
    </FormDialog>
  ) : (
    <FormDialog
      title={t.deleteTitle}
      action={t.delete}
      destructive
      onClose={onClose}
      onSubmit={() => changeRun("DELETE", path)}
    >
      <p>{t.deleteWarning(run.name)}</p>
    </FormDialog>
  );
}
