// Names for rows across ranks. Loose traces and tables state no rank, so their path stands in.
import { createContext } from "preact";
import { useContext, useMemo } from "preact/hooks";
import { language } from "../../kit/i18n";
import type { Capture } from "../../kit/types";
import { captureNames } from "./captures";
import { words } from "./words";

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
