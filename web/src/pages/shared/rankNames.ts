// Names for rows across ranks. Loose traces and tables state no rank, so their path stands in.
import { createContext } from "preact";
import { useContext, useMemo } from "preact/hooks";
import { words } from "../../components/words";
import { language } from "../../kit/i18n";
import { captureNames, type NamedCapture } from "./captures";

export const RunCaptures = createContext<readonly NamedCapture[]>([]);

export type RankNamer = (rank: number | null, capture: string) => string;

export function useRankName(): RankNamer {
  const captures = useContext(RunCaptures);
  const names = useMemo(
    () => captureNames(captures.filter(({ rank }) => rank === null)),
    [captures, language.value],
  );
  return (rank, capture) => names.get(capture) ?? words.rankName(rank);
}

/** Fewer ranks at an even stride are shorter in full. */
const LEAST_STRIDED = 5;

/** "0–3, 8, 9" or "1, 5, … 253" for ascending ranks. */
export function rankRanges(ranks: readonly number[]): string {
  const at = (place: number) => ranks[place] ?? Number.NaN;
  const parts: string[] = [];
  for (let first = 0; first < ranks.length; first++) {
    const stride = at(first + 1) - at(first);
    let last = first;
    while (at(last + 1) - at(last) === stride) last++;
    const count = last - first + 1;
    if (stride === 1 && count > 2) parts.push(`${at(first)}–${at(last)}`);
    else if (count >= LEAST_STRIDED) parts.push(`${at(first)}, ${at(first + 1)}, … ${at(last)}`);
    else {
      parts.push(`${at(first)}`);
      continue;
    }
    first = last;
  }
  return parts.join(", ");
}
