// The rank and the step that a page is about: its `capture` and `step` parameters.
import { useMemo } from "preact/hooks";
import type { Choice } from "../../components/Controls";
import { firstPages, Pager, usePage } from "../../components/Pager";
import { Picker } from "../../components/Picker";
import { words } from "../../components/words";
import { capturePath } from "../../kit/api";
import { language } from "../../kit/i18n";
import type { Query } from "../../kit/query";
import { route, setParams, useRoute } from "../../kit/router";
import type { PageProps } from "../../kit/types";
import { captureNames, type PlacedCapture, placeCapture } from "./captures";
import { ROW_BUDGET } from "./steps";

/** Changes what the page is about, which puts its tables back on their first page. */
export function setScope(patch: Query): void {
  setParams({ ...firstPages(route.value.params), ...patch });
}

/** The parameter if it is one of `allowed`, else the first of them. */
export function useChoice<T extends string>(key: string, allowed: readonly [T, ...T[]]): T {
  const value = useRoute().params.get(key);
  return allowed.find((choice) => choice === value) ?? allowed[0];
}

export function StepPicker({ steps = [] }: { steps: readonly number[] | undefined }) {
  const value = useRoute().params.get("step") ?? "";
  const choices = useMemo(
    (): Choice[] => [
      ["", words.allSteps],
      ...steps.map((n): Choice => [`${n}`, words.stepName(n)]),
    ],
    [steps, language.value],
  );
  if (steps.length < 2 && value === "") return null;
  return (
    <Picker
      label={words.step[0]}
      value={value}
      choices={choices}
      onChange={(step) => setScope({ step })}
    />
  );
}

const STEPS_PAGE = "chart.page";

export const useStepsPage = () => usePage(STEPS_PAGE);

/** Under a chart of steps that has `total` rows, if that is more than it reads at a time. */
export function StepsPager({ total = 0 }: { total?: number }) {
  const page = useStepsPage();
  return (
    <Pager
      page={page}
      size={ROW_BUDGET}
      total={total}
      onChange={(to) => setParams({ [STEPS_PAGE]: to, bars: null })}
    />
  );
}

export interface CaptureScope {
  run: string;
  capture: PlacedCapture;
  /** The capture's route in the API. */
  path: string;
}

/** The chosen capture, by default the first, and the picker for it. `forget` lists the parameters
 * that mean nothing in another capture. */
export function useCaptureScope({ run, captures }: PageProps, forget: readonly string[] = []) {
  const wanted = useRoute().params.get("capture");
  const chosen = captures.find(({ id }) => id === wanted) ?? captures[0];
  if (!chosen) throw new Error("A page about a capture was opened in a run that has none");
  const capture = useMemo(() => placeCapture(chosen, captures), [chosen, captures]);
  const choices = useMemo(() => [...captureNames(captures)], [captures, language.value]);
  const forgotten = Object.fromEntries(forget.map((key) => [key, null]));
  const scope: CaptureScope = { run: run.id, capture, path: capturePath(run.id, capture.id) };
  const picker = captures.length > 1 && (
    <Picker
      label={words.rank[0]}
      value={capture.id}
      choices={choices}
      onChange={(id) => setScope({ ...forgotten, capture: id })}
    />
  );
  return { scope, picker };
}
