// How a verdict looks, the same in a comparison and in the trend.
import type { Comparison } from "#api";
import type { IconName } from "../../components/Icon";
import type { Tone } from "../../components/Layout";
import { t } from "./text";

const LOOKS: Record<keyof typeof t.verdicts, readonly [Tone, IconName]> = {
  regressed: ["danger", "alert"],
  broken: ["danger", "alert"],
  doubt: ["warning", "alert"],
  inconclusive: ["warning", "help"],
  improved: ["good", "check"],
  unchanged: ["good", "check"],
};

export function lookOf({ verdict, outcome }: Pick<Comparison, "verdict" | "outcome">) {
  const key = outcome === "pass" ? verdict : outcome;
  const [tone, icon] = LOOKS[key];
  return { tone, icon, words: t.verdicts[key] };
}
