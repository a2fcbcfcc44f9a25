// Analyses a run again with other settings. The server lists them; only their Chinese is here.
import { useEffect, useRef } from "preact/hooks";
import { FormDialog } from "../../components/Dialog";
import { Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { runPath } from "../../kit/api";
import { useFetchAll } from "../../kit/fetch";
import { language } from "../../kit/i18n";
import type { Run } from "../../kit/types";
import { changeRun } from "../runs/run";
import { SETTINGS_IN_CHINESE } from "./settingsText";
import { t } from "./text";

interface Setting {
  name: string;
  type: "string" | "integer" | "number";
  default: string | number;
  minimum: number | null;
  maximum: number | null;
  description: string;
}

function Field({ setting, value }: { setting: Setting; value: string | number | undefined }) {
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
        defaultValue={String(value ?? "")}
        {...(type === "string" ? {} : limits)}
      />
    </>
  );
}

export function SettingsDialog({ run, onClose }: { run: Run; onClose: () => void }) {
  const settings = useFetchAll<Setting>("/settings");
  const fields = useRef<HTMLDivElement>(null);
  useEffect(() => fields.current?.querySelector("input")?.focus(), [settings.data]);
  const submit = (form: FormData) => {
    const values = (settings.data ?? []).map((setting) => {
      const text = String(form.get(setting.name) ?? "");
      const value = setting.type === "string" ? text : Number(text);
      return [setting.name, text === "" ? null : value];
    });
    return changeRun("POST", `${runPath(run.id)}/analyses`, {
      settings: Object.fromEntries(values),
    });
  };
  return (
    <FormDialog
      wide
      title={t.settings}
      action={words.analyseAgain}
      onSubmit={submit}
      onClose={onClose}
    >
      <p class="muted">{t.settingsNote}</p>
      <Loaded from={settings}>
        {(all) => (
          <div ref={fields} class="settings">
            {all.map((setting) => (
              <Field key={setting.name} setting={setting} value={run.settings[setting.name]} />
            ))}
          </div>
        )}
      </Loaded>
    </FormDialog>
  );
}
