// Two runs by what their kernels do, which holds even when they share no kernel name.
import type { StructureDifference, StructureSummary } from "#api";
import { Segmented } from "../../components/Controls";
import { columnsOf } from "../../components/columns";
import { Card, term } from "../../components/Layout";
import { PagedTable } from "../../components/PagedTable";
import { LARGEST_PAGE } from "../../kit/api";
import { useFetch } from "../../kit/fetch";
import { formatDuration, signed } from "../../kit/format";
import { defineText, language, wordsFor } from "../../kit/i18n";
import { useRoute } from "../../kit/router";
import type { List } from "../../kit/types";
import { setScope } from "../shared/Scope";
import { structureTerms } from "../shared/structure";
import { t as compared } from "./text";

const t = defineText(
  {
    title: "By structure",
    note: "Kernel time per iteration, on the first rank of each run.",
    by: {
      category: "Category",
      category_in_layer: "Category, per layer",
      phase: "Phase",
      module: "Module",
      layer: "Layer",
    },
    factor: term("Times as long"),
    share: term("Share of the change", "Negative where it goes against the whole change."),
  },
  {
    title: "按结构对比",
    note: "每个迭代的 Kernel 耗时，取各自的第一个 Rank。",
    by: {
      category: "类别",
      category_in_layer: "单层内的类别",
      phase: "阶段",
      module: "模块",
      layer: "层",
    },
    factor: term("倍数"),
    share: term("占总变化", "与总变化方向相反时为负。"),
  },
);

type By = StructureDifference["by"];

function nameOf({ by, name }: StructureDifference): string {
  if (by === "layer") return structureTerms.layerName(name);
  if (by === "module") return name;
  return wordsFor(by === "phase" ? structureTerms.phases : structureTerms.categories, name);
}

export function Structure({ baseline, run }: { baseline: string; run: string }) {
  const query = { baseline, run, lang: language.value, limit: LARGEST_PAGE };
  const result = useFetch<List<StructureDifference> & StructureSummary>(
    "/compare/structure",
    query,
  ).data;
  const wanted = useRoute().params.get("structure");
  const choices = (Object.keys(t.by) as By[]).filter((by) =>
    result?.items.some((row) => row.by === by),
  );
  const by = choices.find((choice) => choice === wanted) ?? choices[0];
  if (!result || !by) return null;
  const column = columnsOf<StructureDifference>();
  return (
    <Card
      title={t.title}
      note={t.note}
      controls={
        <Segmented
          label={t.title}
          value={by}
          choices={choices.map((choice) => [choice, t.by[choice]])}
          onChange={(to) => setScope({ structure: to })}
        />
      }
    >
      <div class="compare-structure">
        <p>{result.summary}</p>
        {result.notes.map((note) => (
          <p key={note} class="muted">
            {note}
          </p>
        ))}
      </div>
      <PagedTable
        id="structure"
        label={t.title}
        pageSize={10}
        rows={result.items
          .filter((row) => row.by === by)
          .sort((a, b) => Math.abs(b.change_ns) - Math.abs(a.change_ns))}
        columns={[
          { key: "name", term: [t.by[by]], kind: "name", cell: nameOf },
          column.duration("baseline_ns", [compared.baseline[0]]),
          column.duration("run_ns", [compared.run[0]]),
          {
            key: "change_ns",
            term: [compared.change[0]],
            kind: "number",
            cell: (row) => signed(formatDuration)(row.change_ns),
          },
          column.number("factor", t.factor),
          column.percent("share", t.share),
        ]}
      />
    </Card>
  );
}
