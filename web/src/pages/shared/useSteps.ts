// Loads the step times of a run. A thousand ranks by hundreds of steps is more than a chart needs,
// so beyond a budget of rows the side that is averaged over is sampled evenly.
import { capturePath, getAll, runPath } from "../../kit/api";
import { type Fetched, useFetchAll, useLoad } from "../../kit/fetch";
import { evenSample } from "../../kit/lists";
import type { PageProps } from "../../kit/types";
import type { Step } from "./steps";

const ROW_BUDGET = 5000;
/** They travel in the query string. */
const MOST_SAMPLED = 100;

export interface StepView {
  /** The side that is loaded in full. */
  by: "rank" | "step";
  /** Narrows the other side to one step number, or one capture. */
  only?: string | null;
}

export interface Steps {
  by: StepView["by"];
  rows: Step[];
  /** The numbers of all steps, whichever were loaded. */
  numbers: number[];
  isSample: boolean;
}

export function useSteps({ run, captures }: PageProps, view: StepView | null): Fetched<Steps> {
  const { by, only } = view ?? { by: "rank" };
  return useLoad(view && `${by} ${only}`, async (signal) => {
    const first = captures[0];
    const own = first
      ? await getAll<Step>(`${capturePath(run.id, first.id)}/steps`, {}, signal)
      : [];
    const numbers = [...new Set(own.flatMap(({ step }) => step ?? []))];
    const ids = captures.map(({ id }) => id);
    const [full, averaged] = by === "rank" ? [ids, numbers] : [numbers, ids];
    const affordable = Math.max(1, Math.floor(ROW_BUDGET / Math.max(1, full.length)));
    const isSample = !only && averaged.length > affordable;
    const sample = evenSample<string | number>(averaged, Math.min(affordable, MOST_SAMPLED));
    const query = { [by === "rank" ? "step" : "capture"]: isSample ? sample.join() : only };
    const rows = await getAll<Step>(`${runPath(run.id)}/steps`, query, signal);
    const all = new Set([...numbers, ...rows.flatMap(({ step }) => step ?? [])]);
    return { by, rows, numbers: [...all], isSample };
  });
}

/** The step numbers of the first capture, for a picker. */
export function useStepNumbers({ run, captures: [first] }: PageProps): (number | null)[] {
  const steps = useFetchAll<Step>(first ? `${capturePath(run.id, first.id)}/steps` : null);
  return (steps.data ?? []).map(({ step }) => step);
}
