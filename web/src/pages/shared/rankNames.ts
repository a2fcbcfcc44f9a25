// Names for rows across ranks. Loose traces and tables state no rank, so their path stands in.
import { createContext } from "preact";
import { useContext, useMemo } from "preact/hooks";
import { words } from "../../components/words";
import { language } from "../../kit/i18n";
import type { Capture } from "../../kit/types";
import { captureNames } from "./captures";

export const RunCaptures = createContext<readonly Capture[]>([]);

export type RankNamer = (rank: number | null, capture: string) => string;

export function useRankName(): RankNamer {
  const captures = useContext(RunCaptures);
  const names = useMemo(
    () => captureNames(captures.filter(({ rank }) => rank === null)),
    [captures, language.value],
  );
  return (rank, capture) => names.get(capture) ?? words.rankName(rank);
}

/** "0–3, 8, 9" for ascending ranks. */
export function rankRanges(ranks: readonly number[]): string {
  const runs: number[][] = [];
  for (const rank of ranks) {
    const run = runs.at(-1);
    if (run?.at(-1) === rank - 1) run.push(rank);
    else runs.push([rank]);
  }
  return runs
    .map((run) => (run.length > 2 ? `${run[0]}–${run.at(-1)}` : run.join(", ")))
    .join(", ");
}
