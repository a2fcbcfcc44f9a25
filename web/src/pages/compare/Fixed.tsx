// What was predicted for the findings that are gone, beside what was gained.
import type { Comparison } from "#api";
import { columnsOf } from "../../components/columns";
import { Card, term } from "../../components/Layout";
import { Table } from "../../components/Table";
import { defineText, language } from "../../kit/i18n";

const t = defineText(
  {
    title: "Findings that are gone",
    finding: term("Finding of the baseline"),
    predicted: term("Predicted", "In a mean step, by this fix alone."),
    gained: term("Gained", "In a mean step, by all changes together."),
  },
  {
    title: "已消失的诊断",
    finding: term("基线的诊断"),
    predicted: term("预测收益", "仅此一项改动在平均每个迭代中的收益。"),
    gained: term("实际收益", "全部改动在平均每个迭代中的总收益。"),
  },
);

export function Fixed({ rows }: { rows: Comparison["fixed_findings"] }) {
  const column = columnsOf<(typeof rows)[number]>();
  if (rows.length === 0) return null;
  return (
    <Card title={t.title}>
      <Table
        label={t.title}
        rows={rows}
        columns={[
          column.name(language.value === "zh" ? "title_zh" : "title", t.finding),
          column.duration("predicted_ns", t.predicted),
          column.duration("gained_ns", t.gained),
        ]}
      />
    </Card>
  );
}
