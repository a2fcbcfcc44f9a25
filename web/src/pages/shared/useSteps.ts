// Loads the step times of a run. A thousand ranks by hundreds of steps is more than a chart needs,
// so beyond a budget of rows the side that is averaged over is sampled evenly, and steps come a
// page at a time.

import type { RunStepTime } from "#api";
import { pageQuery } from "../../components/Pager";
import { capturePath, getAll, getJson, runPath } from "../../kit/api";
import { type Fetched, useLoad } from "../../kit/fetch";
import { evenSample } from "../../kit/lists";
import type { List, PageProps } from "../../kit/types";
import { loadStepNumbers } from "./stepNumbers";
import { ROW_BUDGET } from "./steps";

/** They travel in the query string. */
const MOST_SAMPLED = 100;

export interface StepView {
  /** The side that is loaded in full. */
  by: "rank" | "step";
  /** Narrows the other side to one step number, or one capture. */
  only?: string | null;
  /** By step: which ROW_BUDGET rows, counted from 1. */
  page?: number;
}

export interface Steps {
  by: StepView["by"];
  rows: RunStepTime[];
  /** Of the rows of all pages. */
  total: number;
  /** The numbers of all steps, whichever were loaded. */
  numbers: number[];
  isSample: boolean;
}

export function useSteps({ run, captures }: PageProps, view: StepView | null): Fetched<Steps> {
  const { by, only, page = 1 } = view ?? { by: "rank" };
  return useLoad(view && `${by} ${only} ${page}`, async (signal) => {
    const first = captures[0];
    const numbers = first ? await loadStepNumbers(capturePath(run.id, first.id), signal) : [];
    const ids = captures.map(({ id }) => id);
    const [full, averaged] = by === "rank" ? [ids, numbers] : [numbers, ids];
    const affordable = Math.max(1, Math.floor(ROW_BUDGET / Math.max(1, full.length)));
    const isSample = !only && averaged.length > affordable;
    const sample = evenSample<string | number>(averaged, Math.min(affordable, MOST_SAMPLED));
    const query = { [by === "rank" ? "step" : "capture"]: isSample ? sample.join() : only };
    const path = `${runPath(run.id)}/step-times`;
    const {
      items: rows,
      total,
    }: Omit<List<RunStepTime>, "next"> = by === "rank"
      ? { items: await getAll<RunStepTime>(path, query, signal), total: null }
      : await getJson<List<RunStepTime>>(
          path,
          { ...query, sort: "step", ...pageQuery(page, ROW_BUDGET) },
          signal,
        );
    const all = new Set([...numbers, ...rows.flatMap(({ step }) => step ?? [])]);
    return {
      by,
      rows,
      total: total ?? rows.length,
      numbers: [...all].sort((a, b) => a - b),
      isSample,
    };
  });
}
