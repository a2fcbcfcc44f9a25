// One collective on each of its ranks: when the rank arrived, how long it waited, and the transfer.

import type { ClusterParticipant } from "#api";
import { Chart, Legend } from "../../chart/Chart";
import { tooltip, valueAxis } from "../../chart/options";
import { words } from "../../components/words";
import { elapsedNs, formatDuration } from "../../kit/format";
import { follow } from "../../kit/router";
import { sliceHref } from "../shared/captures";
import { useRankName } from "../shared/rankNames";
import { t } from "./text";

const ROW_HEIGHT = 22;
const TALLEST = 380;

export function Strip({
  run,
  members,
  isHung,
  includesWaiting,
}: {
  run: string;
  members: ClusterParticipant[];
  isHung: boolean;
  includesWaiting: boolean;
}) {
  // Nothing is transferred in a collective that a member never reached.
  const waiting = (m: ClusterParticipant) => (isHung ? m.duration_ns : (m.wait_ns ?? 0));
  const sinceFirst = members.map((m) => elapsedNs(members[0]?.start_ns ?? "0", m.start_ns));
  const earliest = Math.min(...sinceFirst);
  // Then not every name has room, so the late rank is flagged.
  const isCrowded = members.length * ROW_HEIGHT > TALLEST;
  const flagged = isCrowded ? members.filter((m) => m.is_late).slice(0, 1) : [];
  const nameOf = useRankName();
  const arrivals = sinceFirst.map((ns) => ns - earliest);
  const waitingPart = { term: t.waiting, color: "vermilion", value: waiting } as const;
  const restPart = {
    term: includesWaiting ? t.transferOrWaiting : t.transfer,
    color: includesWaiting ? "sand" : "orange",
    value: (m: ClusterParticipant) => m.duration_ns - waiting(m),
  } as const;
  const parts = isHung ? [waitingPart] : [waitingPart, restPart];
  const name = ({ rank, capture, is_late }: ClusterParticipant) =>
    is_late ? `${nameOf(rank, capture)} · ${t.late}` : nameOf(rank, capture);
  return (
    <>
      <Chart
        label={t.strip}
        height={Math.min(members.length * ROW_HEIGHT, TALLEST) + 36}
        inputs={[members]}
        onPickAt={(_, row) => {
          const member = members[row];
          follow(member && sliceHref(run, member.capture, member.slice));
        }}
        option={(palette) => {
          const bar = {
            type: "bar",
            stack: "all",
            barMaxWidth: 16,
            emphasis: { disabled: true },
          } as const;
          const late = { color: palette.danger, fontWeight: "bold" } as const;
          return {
            grid: { top: isCrowded ? 16 : 2 },
            xAxis: { ...valueAxis(formatDuration), splitNumber: 8 },
            yAxis: {
              type: "category",
              inverse: true,
              data: members.map((m) => ({ value: name(m), textStyle: m.is_late ? late : {} })),
            },
            tooltip: tooltip("axis", ({ dataIndex }) => {
              const member = members[dataIndex];
              return (
                member && {
                  title: name(member),
                  rows: [
                    [t.arrived, formatDuration(arrivals[dataIndex])],
                    ...parts.map(
                      ({ term, value, color }) =>
                        [term[0], formatDuration(value(member)), palette[color]] as const,
                    ),
                  ],
                  hint: member.slice === null ? undefined : words.clickForTimeline,
                }
              );
            }),
            series: [
              {
                ...bar,
                color: "transparent",
                data: arrivals,
                markLine: {
                  silent: true,
                  symbol: "none",
                  lineStyle: { color: palette.danger },
                  label: {
                    ...late,
                    position: "insideStartTop",
                    textBorderColor: palette.surface,
                    textBorderWidth: 3,
                    formatter: ({ name }) => name,
                  },
                  data: flagged.map((m) => ({ name: name(m), yAxis: members.indexOf(m) })),
                },
              },
              ...parts.map(({ value, color }) => ({
                ...bar,
                color: palette[color],
                data: members.map(value),
              })),
            ],
          };
        }}
      />
      <Legend items={parts} />
    </>
  );
}
