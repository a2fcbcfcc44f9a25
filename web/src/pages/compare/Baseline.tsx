// Choosing the run to compare with.
import { Picker } from "../../components/Picker";
import { Empty } from "../../components/Status";
import { formatInstant } from "../../kit/format";
import { defineText } from "../../kit/i18n";
import type { Run } from "../../kit/types";
import { t as runs } from "../runs/text";
import { setScope } from "../shared/Scope";
import { t as compare } from "./text";

const t = defineText(
  {
    choose: "Choose a run",
    first: "No earlier run to compare with",
    firstHow: "Choose a later one as the baseline above, or open its own Compare tab.",
  },
  {
    choose: "请选择运行记录",
    first: "没有更早的运行可供对比",
    firstHow: "请在上方选择一个较晚的运行作为基线，或打开该运行的对比页。",
  },
);

function describe({ name, baselines, created_ns }: Run): string {
  return [...baselines.map(runs.baseline), name, formatInstant(created_ns)].join(" · ");
}

/** The named baselines come first. */
export function BaselinePicker({ value, others }: { value?: string; others: readonly Run[] }) {
  const isNamed = (run: Run) => Number(run.baselines.length > 0);
  const ordered = [...others].sort((a, b) => isNamed(b) - isNamed(a));
  return (
    <Picker
      wide
      label={compare.baseline[0]}
      value={value ?? t.choose}
      choices={ordered.map((run) => [run.id, describe(run)])}
      onChange={(id) => setScope({ baseline: id })}
    />
  );
}

export function NoBaseline({ isAlone }: { isAlone: boolean }) {
  return isAlone ? (
    <Empty title={compare.alone}>{compare.aloneHow}</Empty>
  ) : (
    <Empty title={t.first}>{t.firstHow}</Empty>
  );
}
