// The figures of two profiles, line by line.
import type { OpProfile } from "#api";
import { Explain } from "../../components/Explain";
import { Card, type Term } from "../../components/Layout";
import { Table } from "../../components/Table";
import { formatCount, formatNumber, formatPercent, signed } from "../../kit/format";
import { formatMicros } from "../kernels/parts";
import { t as kernels } from "../kernels/text";
import { formatGibPerS, formatKib, SIDES } from "./profile";
import { t } from "./text";

type Figure = [
  term: Term,
  value: (profile: OpProfile) => number | null | undefined,
  format: (value: number | null) => string,
];

function figures(): Figure[] {
  const ofSides = SIDES.flatMap((side): Figure[] => {
    const of = ([label, explanation]: Term): Term => [`${t.sides[side]} · ${label}`, explanation];
    return [
      [of(t.longestBlock), (profile) => profile[side]?.max_us, formatMicros],
      [of(t.imbalance), (profile) => profile[side]?.imbalance, formatNumber],
      [of(t.starved), (profile) => profile[side]?.starved, formatCount],
    ];
  });
  return [
    [t.duration, (profile) => profile.duration_us, formatMicros],
    [kernels.blockDim, (profile) => profile.block_dim, formatCount],
    [kernels.efficiency, (profile) => profile.occupancy?.efficiency, formatPercent],
    ...ofSides,
    [t.traffic, (profile) => profile.gm_kib, formatKib],
    [t.bandwidth, (profile) => profile.gm_gibps, formatGibPerS],
    [t.l2, (profile) => profile.l2_hit, formatPercent],
    [t.conflict, (profile) => profile.max_conflict, formatPercent],
  ];
}

export function Comparison({ own, other }: { own: OpProfile; other: OpProfile }) {
  const rows = figures()
    .map(([term, value, format]) => ({
      term,
      format,
      own: value(own) ?? null,
      other: value(other) ?? null,
    }))
    .filter((row) => row.own !== null || row.other !== null);
  return (
    <Card title={t.comparison}>
      <Table
        label={t.comparison}
        rows={rows}
        columns={[
          {
            key: "figure",
            term: [""],
            cell: ({ term }) => <Explain text={term[1]}>{term[0]}</Explain>,
          },
          { key: "own", term: [t.thisOne], kind: "number", cell: (row) => row.format(row.own) },
          { key: "other", term: [t.other], kind: "number", cell: (row) => row.format(row.other) },
          {
            key: "change",
            term: t.change,
            kind: "number",
            cell: (row) =>
              signed(formatPercent)(row.own !== null && row.other ? row.own / row.other - 1 : null),
          },
        ]}
      />
    </Card>
  );
}
