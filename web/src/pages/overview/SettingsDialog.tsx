// Analyses a run again with other settings. The server lists them; only their Chinese is here.

import { useEffect, useRef } from "preact/hooks";
import type { Setting } from "#api";
import { FormDialog } from "../../components/Dialog";
import { Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { failedWith, getJson, runPath } from "../../kit/api";
import { type Draft, type Edit, useDraft } from "../../kit/drafts";
import { useFetchAll } from "../../kit/fetch";
import { language } from "../../kit/i18n";
import type { Run } from "../../kit/types";
import { changeRun, noteRunChange, useRun } from "../runs/run";
import { SETTINGS_IN_CHINESE } from "./settingsText";
import { t } from "./text";

function Field({ setting, draft, value }: { setting: Setting; draft: Draft; value?: string }) {
  const { name, type, description } = setting;
  const id = `setting-${name}`;
  const limits = {
    min: setting.minimum ?? undefined,
    max: setting.maximum ?? undefined,
    step: type === "integer" ? 1 : "any",
  };
  return (
    <>
      <label for={id}>
        <code>{name}</code>
        <span class="muted">
          {(language.value === "zh" && SETTINGS_IN_CHINESE[name]) || description}
        </span>
      </label>
      <input
        id={id}
        name={name}
        type={type === "string" ? "text" : "number"}
        placeholder={String(setting.default)}
        {...draft.bind(name, value)}
        {...(type === "string" ? {} : limits)}
      />
    </>
  );
}

const textsOf = ({ settings }: Run) =>
  Object.fromEntries(Object.entries(settings).map(([name, value]) => [name, String(value)]));

/** Sends only the settings that were changed. An empty field is the default. */
async function analyse(run: string, draft: Draft): Promise<void> {
  const side = (key: keyof Edit) =>
    Object.fromEntries(
      Object.entries(draft.edits).map(([name, edit]) => [name, edit[key] || null]),
    );
  const body = { settings: side("to"), if: { settings: side("from") } };
  try {
    await changeRun("POST", `${runPath(run)}/analyses`, body);
  } catch (error) {
    if (!failedWith(error, "stale")) throw error;
    const changed = draft.rebase(textsOf(await getJson<Run>(runPath(run))));
    noteRunChange();
    throw new Error(words.changedMeanwhile(changed));
  }
}

export function SettingsDialog({ run, onClose }: { run: Run; onClose: () => void }) {
  const settings = useFetchAll<Setting>("/settings");
  const current = textsOf(useRun(run.id).data ?? run);
  const draft = useDraft(`settings ${run.id}`);
  const fields = useRef<HTMLDivElement>(null);
  useEffect(() => fields.current?.querySelector("input")?.focus(), [settings.data]);
  return (
    <FormDialog
      wide
      title={t.settings}
      action={words.analyseAgain}
      draft={draft}
      onSubmit={() => analyse(run.id, draft)}
      onClose={onClose}
    >
      <p class="muted">{t.settingsNote}</p>
      <Loaded from={settings}>
        {(all) => (
          <div ref={fields} class="settings">
            {all.map((setting) => (
              <Field
                key={setting.name}
                setting={setting}
                draft={draft}
                value={current[setting.name]}
              />
            ))}
          </div>
        )}
      </Loaded>
    </FormDialog>
  );
}
