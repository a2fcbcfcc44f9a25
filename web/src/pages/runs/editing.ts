// Saves the edit dialog: only what was changed, each part with the state that it rests on.
import type { Baseline } from "#api";
import { words } from "../../components/words";
import { failedWith, getJson, runPath } from "../../kit/api";
import type { Draft, Edit } from "../../kit/drafts";
import { queryString } from "../../kit/query";
import type { Run } from "../../kit/types";
import { labelChanges, labelLines, mergeLabelLines } from "./labels";
import { changeRun, deleteIf, noteRunChange } from "./run";
import { t } from "./text";

export interface BaselineChoices {
  /** Where each name pointed, as the dialog showed it. */
  known: readonly Baseline[];
  allowsIncomplete: boolean;
}

export function fieldsOf(run: Run) {
  return {
    name: run.name,
    labels: labelLines(run.labels),
    baselines: run.baselines.join(", "),
    kept: String(run.kept),
  };
}

const namesIn = (text: string) => [...new Set(text.split(/[\s,，]+/).filter(Boolean))];
const without = (names: string[], others: string[]) => names.filter((n) => !others.includes(n));

export function baselineChanges({ from, to }: Edit = { from: "", to: "" }) {
  const [before, after] = [namesIn(from), namesIn(to)];
  return { added: without(after, before), removed: without(before, after) };
}

function merge(field: string, edit: Edit, now: string): string {
  if (field === "labels") return mergeLabelLines(edit, now);
  if (field !== "baselines") return edit.to;
  const { added, removed } = baselineChanges(edit);
  return [...without(namesIn(now), [...added, ...removed]), ...added].join(", ");
}

async function saveMembers(run: Run, draft: Draft): Promise<void> {
  const { name, labels, kept } = draft.edits;
  if (!name && !labels && !kept) return;
  const changes = labels && labelChanges(labels, run.labels);
  await changeRun("PATCH", runPath(run.id), {
    name: name?.to,
    labels: changes?.patch,
    kept: kept && kept.to === "true",
    if: { name: name?.from, labels: changes?.expected, kept: kept && kept.from === "true" },
  });
  for (const field of ["name", "labels", "kept"]) draft.set(field, undefined);
}

async function saveBaselines(run: Run, draft: Draft, choices: BaselineChoices): Promise<void> {
  const edit = draft.edits.baselines;
  if (!edit) return;
  const { added, removed } = baselineChanges(edit);
  const path = (name: string) => `/baselines/${encodeURIComponent(name)}`;
  const query = queryString({ allow_incomplete: choices.allowsIncomplete || null });
  // If a later request fails, saving again must not repeat those that succeeded.
  let held = namesIn(edit.from);
  const record = (names: string[]) => {
    held = names;
    draft.set("baselines", { ...edit, from: names.sort().join(", ") });
  };
  for (const name of added) {
    const holder = choices.known.find((baseline) => baseline.name === name)?.run ?? null;
    await changeRun("PUT", path(name) + query, { run: run.id, if: { run: holder } });
    record([...held, name]);
  }
  for (const name of removed) {
    await deleteIf(path(name), { run: run.id });
    record(without(held, [name]));
  }
}

export async function saveRun(run: Run, draft: Draft, choices: BaselineChoices): Promise<void> {
  const unfit = baselineChanges(draft.edits.baselines).added.find((name) => /^\.|[/\\]/.test(name));
  // In a URL such a name would mean another route, so the server could not explain.
  if (unfit) throw new Error(t.badBaseline(unfit));
  try {
    await saveMembers(run, draft);
    await saveBaselines(run, draft, choices);
  } catch (error) {
    if (!failedWith(error, "stale")) throw error;
    const changed = draft.rebase(fieldsOf(await getJson<Run>(runPath(run.id))), merge);
    noteRunChange();
    const titles: Record<string, string> = {
      name: words.name[0],
      labels: t.labels[0],
      baselines: t.baselines,
      kept: t.kept,
    };
    const shown = (field: string, now: string) =>
      field === "kept" ? (now === "true" ? words.yes : words.no) : now.replaceAll("\n", ", ");
    throw new Error(
      words.changedMeanwhile(changed.map(([key, now]) => [titles[key] ?? key, shown(key, now)])),
    );
  }
}
