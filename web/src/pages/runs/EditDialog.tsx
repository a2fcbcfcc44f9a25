// A run's name, labels and baselines, and whether it is kept.
import { FormDialog } from "../../components/Dialog";
import { words } from "../../components/words";
import { runPath } from "../../kit/api";
import type { Run } from "../../kit/types";
import { labelLines, labelsPatch } from "./labels";
import { changeRun } from "./run";
import { t } from "./text";

const baselinePath = (name: string) => `/baselines/${encodeURIComponent(name)}`;

async function save(run: Run, form: FormData): Promise<void> {
  const names = String(form.get("baselines") ?? "").split(/[\s,，]+/);
  const unfit = names.find((name) => /^\.|[/\\]/.test(name));
  // In a URL such a name would mean another route, so the server could not explain.
  if (unfit) throw new Error(t.badBaseline(unfit));
  await changeRun("PATCH", runPath(run.id), {
    name: form.get("name"),
    labels: labelsPatch(run.labels, String(form.get("labels"))),
    kept: form.has("kept"),
  });
  for (const name of names.filter((name) => name && !run.baselines.includes(name))) {
    await changeRun("PUT", baselinePath(name), { run: run.id });
  }
  for (const name of run.baselines.filter((name) => !names.includes(name))) {
    await changeRun("DELETE", baselinePath(name));
  }
}

export function EditDialog({ run, onClose }: { run: Run; onClose: () => void }) {
  return (
    <FormDialog
      title={t.editTitle}
      action={words.save}
      onClose={onClose}
      onSubmit={(form) => save(run, form)}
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
      <label class="field">
        {t.labels[0]}
        <textarea name="labels" rows={3} defaultValue={labelLines(run.labels)} spellcheck={false} />
        <small class="muted">{t.labelsHow}</small>
      </label>
      {run.revision > 0 && (
        <label class="field">
          {t.baselines}
          <input name="baselines" defaultValue={run.baselines.join(", ")} spellcheck={false} />
          <small class="muted">{t.baselinesHow}</small>
        </label>
      )}
      <label class="inline">
        <input type="checkbox" name="kept" defaultChecked={run.kept} />
        {t.keep}
      </label>
    </FormDialog>
  );
}
