// A run's name, labels and baselines, and whether it is kept.
import { useState } from "preact/hooks";
import type { Baseline } from "#api";
import { FormDialog } from "../../components/Dialog";
import { words } from "../../components/words";
import { failedWith } from "../../kit/api";
import { useDraft } from "../../kit/drafts";
import { useFetchAll } from "../../kit/fetch";
import type { Run } from "../../kit/types";
import { baselineChanges, fieldsOf, saveRun } from "./editing";
import { useRun } from "./run";
import { t } from "./text";

export function EditDialog({ run: listed, onClose }: { run: Run; onClose: () => void }) {
  const run = useRun(listed.id).data ?? listed;
  const draft = useDraft(`run ${run.id}`);
  const baselines = useFetchAll<Baseline>("/baselines");
  const [isIncomplete, setIncomplete] = useState(false);
  const current = fieldsOf(run);
  const known = baselines.data ?? [];
  const { added } = baselineChanges(draft.edits.baselines);
  const moving = known.filter((one) => added.includes(one.name) && one.run !== run.id);
  const save = (form: FormData) =>
    saveRun(run, draft, { known, allowsIncomplete: form.has("incomplete") }).catch((error) => {
      baselines.reload();
      if (failedWith(error, "run_incomplete")) {
        setIncomplete(true);
        throw new Error(t.incomplete);
      }
      throw error;
    });
  return (
    <FormDialog
      title={t.editTitle}
      action={words.save}
      draft={draft}
      onClose={onClose}
      onSubmit={save}
    >
      <label class="field">
        {words.name[0]}
        <input
          {...draft.bind("name", current.name)}
          required
          onFocus={(event) => draft.edits.name || event.currentTarget.select()}
        />
      </label>
      <label class="field">
        {t.labels[0]}
        <textarea {...draft.bind("labels", current.labels)} rows={3} spellcheck={false} />
        <small class="muted">{t.labelsHow}</small>
      </label>
      {run.revision > 0 && (
        <label class="field">
          {t.baselines}
          <input {...draft.bind("baselines", current.baselines)} spellcheck={false} />
          <small class="muted">{t.baselinesHow}</small>
          {moving.map(({ name, run_name }) => (
            <small key={name}>{t.baselineMoves(name, run_name)}</small>
          ))}
        </label>
      )}
      {isIncomplete && added.length > 0 && (
        <label class="inline">
          <input type="checkbox" name="incomplete" />
          {t.allowIncomplete}
        </label>
      )}
      <label class="inline">
        <input
          type="checkbox"
          checked={draft.text("kept", current.kept) === "true"}
          onChange={(event) => draft.type("kept", current.kept, `${event.currentTarget.checked}`)}
        />
        {t.keep}
      </label>
    </FormDialog>
  );
}
