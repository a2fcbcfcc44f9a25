// Where one step of the first rank goes: its computing by category, then what it waits for.
import type { ModelPart, RunStepTime } from "#api";
import { Strip } from "../../chart/Strip";
import { Card } from "../../components/Layout";
import { capturePath } from "../../kit/api";
import { useFetchAll } from "../../kit/fetch";
import { wordsFor } from "../../kit/i18n";
import { pageHref } from "../../kit/links";
import { sum } from "../../kit/lists";
import { LEVELS, largestFirst, sumsBy } from "../model/parts";
import { useRankName } from "../shared/rankNames";
import { meanTimes, restNs } from "../shared/steps";
import { stepTerms } from "../shared/stepTerms";
import { CATEGORY_COLORS, type CategoryName, structureTerms } from "../shared/structure";
import { t } from "./text";

interface Props {
  /** Without one, it has no links. */
  run?: string;
  /** Of one kind, and not empty. */
  rows: readonly RunStepTime[];
}

export function StepPicture({ run, rows }: Required<Props>) {
  const path = `${capturePath(run, rows[0]?.capture ?? "")}/model-parts`;
  return <StepStrip run={run} rows={rows} all={useFetchAll<ModelPart>(path).data ?? []} />;
}

export function StepStrip({ run, rows, all }: Props & { all: readonly ModelPart[] }) {
  const { capture, rank, kind } = rows[0] as RunStepTime;
  const nameOf = useRankName();
  const parts = all.filter((part) => !part.communicates && (!kind || part.kind === kind));
  const categories = largestFirst(sumsBy(parts, LEVELS.category, 1));
  const own = rows.filter((row) => row.capture === capture);
  const mean = meanTimes(own);
  const kernelNs = sum(categories, ({ ns }) => ns);
  if (kernelNs === 0 || mean.computing_ns === 0) return null;
  const idle = run && pageHref(run, "idle", { capture });
  return (
    <Card
      title={t.picture}
      note={`${own.length < rows.length ? `${nameOf(rank, capture)} · ` : ""}${t.pictureNote}`}
    >
      <Strip
        label={t.picture}
        pieces={[
          ...categories.map(({ key, ns }) => ({
            name: wordsFor(structureTerms.categories, key),
            ns: (ns / kernelNs) * mean.computing_ns,
            color: CATEGORY_COLORS[key as CategoryName],
            href: run && pageHref(run, "model", { capture, kind, category: key }),
          })),
          {
            name: stepTerms.exposed[0],
            ns: mean.exposed_communication_ns,
            color: "orange",
            href: run && pageHref(run, "communication", { capture }),
          },
          { name: stepTerms.free[0], ns: mean.free_ns, color: "grey", href: idle },
          { name: stepTerms.beforeStep[0], ns: mean.before_step_ns, color: "grey", href: idle },
          { name: stepTerms.rest[0], ns: restNs(mean), color: "muted" },
        ]}
      />
    </Card>
  );
}
