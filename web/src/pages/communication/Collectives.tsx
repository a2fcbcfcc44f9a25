// Each collective matched across ranks, and the chosen one as a strip of waiting and transfer.
import { Chart, Legend } from "../../chart/Chart";
import { tooltip, valueAxis } from "../../chart/options";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Icon } from "../../components/Icon";
import { Badge, Card, type Tone } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import { runPath } from "../../kit/api";
import { useFetch } from "../../kit/fetch";
import { elapsedNs, formatDuration } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { follow, hrefWith, useRoute } from "../../kit/router";
import type { List, PageProps } from "../../kit/types";
import { Chain, type Hop } from "../cluster/Chain";
import { rankRanges } from "../cluster/layout";
import { sliceHref } from "../shared/captures";
import { useRankName } from "../shared/rankNames";
import { StepPicker } from "../shared/Scope";
import { useStepNumbers } from "../shared/useSteps";
import { words } from "../shared/words";
import { t } from "./text";

const ROW_HEIGHT = 22;
const TALLEST = 380;

const TONES: Record<string, Tone> = { incomplete: "warning", mismatched: "danger", hung: "danger" };

interface Collective {
  id: number;
  name: string;
  type: string;
  role: string | null;
  step: number | null;
  state: string;
  includes_waiting: boolean;
  ranks: number | null;
  members: number;
  size_bytes: number | null;
  transfer_ns: number | null;
  wait_ns: number | null;
  late_rank: number | null;
  algorithm_gb_per_s: number | null;
  bus_gb_per_s: number | null;
}

interface Member {
  rank: number | null;
  capture: string;
  slice: number | null;
  start_ns: string;
  duration_ns: number;
  wait_ns: number | null;
  is_late: boolean;
}

function Strip({ run, members, isHung }: { run: string; members: Member[]; isHung: boolean }) {
  // Nothing is transferred in a collective that a member never reached.
  const waiting = (m: Member) => (isHung ? m.duration_ns : (m.wait_ns ?? 0));
  const sinceFirst = members.map((m) => elapsedNs(members[0]?.start_ns ?? "0", m.start_ns));
  const earliest = Math.min(...sinceFirst);
  const nameOf = useRankName();
  const arrivals = sinceFirst.map((ns) => ns - earliest);
  const parts = [
    { term: t.waiting, color: "orange", value: waiting },
    { term: t.transfer, color: "blue", value: (m: Member) => m.duration_ns - waiting(m) },
  ] as const;
  const name = ({ rank, capture, is_late }: Member) =>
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
            grid: { top: 2 },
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
              { ...bar, color: "transparent", data: arrivals },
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

function Chosen({ run, path }: { run: string; path: string }) {
  const chosen = useFetch<
    Collective & { participants: Member[]; missing_ranks: number[]; chain: Hop[] }
  >(path);
  const nameOf = useRankName();
  const late = chosen.data?.participants.find((member) => member.is_late);
  const target = late && sliceHref(run, late.capture, late.slice);
  const controls = target && (
    <a class="button" href={target}>
      <Icon name="timeline" />
      {t.openLate(nameOf(late.rank, late.capture))}
    </a>
  );
  return (
    <Card title={t.strip} note={chosen.data?.name} controls={controls}>
      <Loaded from={chosen}>
        {({ state, participants, missing_ranks, chain, includes_waiting }) => (
          <>
            <Strip run={run} members={participants} isHung={state === "hung"} />
            {missing_ranks.length > 0 && (
              <p class="card-body muted">
                {t.missing(rankRanges(missing_ranks))}{" "}
                {includes_waiting && state !== "hung" && t.includesWaiting}
              </p>
            )}
            {chain.length > 1 && (
              <div class="card-body">
                <Chain
                  run={run}
                  hops={chain}
                  slowTransfer={chain.at(-1)?.cause === "transfer" ? t.transfer[0] : null}
                />
              </div>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function Collectives(props: PageProps) {
  const run = props.run.id;
  const { params } = useRoute();
  const path = `${runPath(run)}/cluster/collectives`;
  const query = { step: params.get("step"), group: params.get("group"), rank: params.get("rank") };
  const worst = useFetch<List<Collective>>(path, {
    ...query,
    state: params.get("collectives.state"),
    sort: "-wait_ns",
    limit: 1,
  });
  const chosen = params.get("collective") ?? worst.data?.items[0]?.id.toString();
  const steps = useStepNumbers(props);
  const column = columnsOf<Collective>();
  return (
    <>
      {chosen && <Chosen run={run} path={`${path}/${encodeURIComponent(chosen)}`} />}
      <DataTable<Collective>
        id="collectives"
        title={t.collectives}
        note={t.collectivesNote}
        path={path}
        query={query}
        sort="-wait_ns"
        pageSize={12}
        controls={
          <>
            {(query.group || query.rank) && (
              <a class="button" href={hrefWith({ group: null, rank: null })}>
                {query.rank ? words.rankName(query.rank) : t.oneGroup}
                <Icon name="close" />
              </a>
            )}
            <StepPicker steps={steps} />
          </>
        }
        filters={[{ key: "state", all: t.allStates, choices: Object.entries(t.states) }]}
        columns={[
          column.name("name", words.name),
          column.text("role", t.group),
          column.count("step", words.step),
          {
            key: "state",
            term: t.members,
            cell: (row) => (
              <>
                {`${row.members} / ${row.ranks ?? "?"} `}
                {row.state !== "matched" && (
                  <Badge tone={TONES[row.state]}>{wordsFor(t.states, row.state)}</Badge>
                )}
              </>
            ),
          },
          column.bytes("size_bytes", t.payload),
          column.bandwidth("algorithm_gb_per_s", t.algorithmBandwidth),
          column.bandwidth("bus_gb_per_s", t.busBandwidth),
          column.text("late_rank", t.lateRank, words.rankName),
          column.duration("transfer_ns", t.transfer),
          column.duration("wait_ns", t.totalWait, { bar: true }),
        ]}
        link={(row) => hrefWith({ collective: row.id })}
        selected={(row) => `${row.id}` === chosen}
        empty={<Empty title={t.noCollectives}>{t.noCollectivesWhy}</Empty>}
      />
    </>
  );
}
