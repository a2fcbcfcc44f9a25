// The numbers of a capture's steps, for pickers and samples, without reading thousands of rows.

import type { RunStepTime } from "#api";
import { getAll, getJson } from "../../kit/api";
import { useLoad } from "../../kit/fetch";
import type { List } from "../../kit/types";

/** Of rows: most captures have fewer. */
const FIRST_PAGE = 100;

type Row = Pick<RunStepTime, "step" | "device">;

const numbersOf = (rows: readonly Row[]) => [...new Set(rows.flatMap(({ step }) => step ?? []))];

/** Ascending. `capture` is its route. */
export async function loadStepNumbers(capture: string, signal?: AbortSignal): Promise<number[]> {
  const path = `${capture}/step-times`;
  const { items, next } = await getJson<List<Row>>(
    path,
    { sort: "step", limit: FIRST_PAGE },
    signal,
  );
  const [first] = items;
  if (!first || next === null) return numbersOf(items);
  const query = { device: first.device, sort: "-step", limit: 1 };
  const {
    items: [last],
    total,
  } = await getJson<List<Row>>(path, query, signal);
  const from = first.step ?? 0;
  if (total !== null && last?.step === from + total - 1) {
    return Array.from({ length: total }, (_, i) => from + i);
  }
  // A profiler's schedule left steps out, and only the rows say which.
  return numbersOf(await getAll<Row>(path, { sort: "step" }, signal));
}

export function useStepNumbers(capture: string | null): readonly number[] | undefined {
  return useLoad(capture, (signal) => loadStepNumbers(capture ?? "", signal)).data;
}
