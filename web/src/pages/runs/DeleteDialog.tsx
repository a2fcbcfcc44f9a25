// Asks before a run is deleted, and deletes it only if it still is what the question said.
import { useState } from "preact/hooks";
import { FormDialog } from "../../components/Dialog";
import { failedWith, getJson, runPath } from "../../kit/api";
import type { Run } from "../../kit/types";
import { deleteIf } from "./run";
import { t } from "./text";
import { stopSending } from "./uploads";

export function DeleteDialog({ run: listed, onClose }: { run: Run; onClose: () => void }) {
  const [run, setRun] = useState(listed);
  const { id, name, kept, baselines, note_count, state } = run;
  const isUpload = state === "receiving";
  const remove = async () => {
    try {
      const expected = { name, kept, baselines, note_count, state: isUpload ? state : undefined };
      await deleteIf(runPath(id), expected);
      stopSending(id);
    } catch (error) {
      if (!failedWith(error, "stale")) throw error;
      setRun(await getJson<Run>(runPath(id)));
      throw new Error(t.changedBeforeDeletion);
    }
  };
  const losses = [
    kept && t.keptGoes,
    ...baselines.map(t.baselineGoes),
    note_count > 0 && t.notesGo(note_count),
  ];
  return (
    <FormDialog
      title={isUpload ? t.cancelUpload : t.deleteTitle}
      action={t.delete}
      destructive
      onClose={onClose}
      onSubmit={remove}
    >
      <p>{isUpload ? t.cancelWarning(name) : t.deleteWarning(name)}</p>
      {losses.map(
        (loss) =>
          loss && (
            <p key={loss} class="danger">
              {loss}
            </p>
          ),
      )}
    </FormDialog>
  );
}
