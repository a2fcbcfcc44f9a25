// Each collective matched across ranks, and the chosen one as a strip of waiting and transfer.
import type { ClusterBlame, ClusterCollective, ClusterCollectiveDetail, Finding } from "#api";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Explain } from "../../components/Explain";
import { Icon } from "../../components/Icon";
import { Badge, Card, type Term, type Tone } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { capturePath, runPath } from "../../kit/api";
import { useFetch } from "../../kit/fetch";
import { formatBandwidth, formatDuration } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { hrefWith, useRoute } from "../../kit/router";
import type { List, PageProps } from "../../kit/types";
import { Chain } from "../cluster/Chain";
import { sliceHref } from "../shared/captures";
import { useHang } from "../shared/hang";
import { rankRanges, useRankName } from "../shared/rankNames";
import { StepPicker } from "../shared/Scope";
import { useStepNumbers } from "../shared/stepNumbers";
import { bandwidthOf, transferTime } from "./bounds";
import { Strip } from "./Strip";
import { t } from "./text";

const TONES: Record<string, Tone> = { incomplete: "warning", mismatched: "danger", hung: "danger" };

function Hang({ run, finding }: { run: string; finding: Finding }) {
  const [rank] = finding.subject.ranks ?? [];
  const stood = finding.evidence.find((item) => item.slices?.length);
  const target = stood?.capture && sliceHref(run, stood.capture, stood.slices?.[0] ?? null);
  return (
    <p class="card-body">
      <Badge tone="danger">{t.states.hung}</Badge> <strong>{finding.title}</strong>{" "}
      {target && rank !== undefined && <a href={target}>{t.openLate(words.rankName(rank))}</a>}
    </p>
  );
}

function Channels({ channels }: ClusterCollectiveDetail) {
  const used = channels.filter((row) => row.transit_bytes > 0 && row.channel !== "SDMA");
  return used.length === 0 ? null : (
    <p class="card-body">
      {used.map(({ channel, bandwidth_gb_per_s }) => (
        <span key={channel}>
          <Explain text={t.lateChannel}>{t.channelBandwidth(channel)[0]}</Explain>{" "}
          <strong>{formatBandwidth(bandwidth_gb_per_s)}</strong>{" "}
        </span>
      ))}
    </p>
  );
}

function ChainOf({ run, chain, blame }: ClusterCollectiveDetail & { run: string }) {
  const causes = useFetch<List<ClusterBlame>>(`${runPath(run)}/cluster/blame`, { id: blame });
  return (
    <div class="card-body">
      <Chain run={run} hops={chain} cause={causes.data?.items[0]} />
    </div>
  );
}

function Chosen({ run, path, hang }: { run: string; path: string; hang: Finding | undefined }) {
  const chosen = useFetch<ClusterCollectiveDetail>(path);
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
        {(collective) => {
          const { participants, missing_ranks, chain, includes_waiting, transit_ns } = collective;
          const isHung = collective.state === "hung";
          return (
            <>
              {isHung && hang && <Hang run={run} finding={hang} />}
              <Strip
                run={run}
                members={participants}
                isHung={isHung}
                includesWaiting={includes_waiting}
              />
              <Channels {...collective} />
              {(missing_ranks.length > 0 || includes_waiting) && (
                <p class="card-body muted">
                  {missing_ranks.length > 0 && t.missing(rankRanges(missing_ranks))}{" "}
                  {includes_waiting &&
                    !isHung &&
                    t.includesWaiting(collective.members, collective.ranks)}{" "}
                  {includes_waiting &&
                    !isHung &&
                    transit_ns !== null &&
                    t.ownTransit(formatDuration(transit_ns))}
                </p>
              )}
              {chain.length > 1 && <ChainOf run={run} {...collective} />}
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

export function Collectives(props: PageProps) {
  const run = props.run.id;
  const { params } = useRoute();
  const path = `${runPath(run)}/cluster/collectives`;
  const query = { step: params.get("step"), group: params.get("group"), rank: params.get("rank") };
  const worst = useFetch<List<ClusterCollective>>(path, {
    ...query,
    state: params.get("collectives.state"),
    sort: "-wait_ns",
    limit: 1,
  });
  const hang = useHang(run);
  const hung = params.get("collectives.state") === "hung" ? hang?.subject.collective : undefined;
  const chosen = params.get("collective") ?? (hung ?? worst.data?.items[0]?.id)?.toString();
  const [first] = props.captures;
  const steps = useStepNumbers(first ? capturePath(run, first.id) : null);
  const column = columnsOf<ClusterCollective>();
  const bandwidth = (key: "algorithm_gb_per_s" | "bus_gb_per_s", term: Term) => ({
    ...column.bandwidth(key, term),
    cell: (row: ClusterCollective) => bandwidthOf(row, row[key]),
  });
  return (
    <>
      {chosen && <Chosen run={run} hang={hang} path={`${path}/${encodeURIComponent(chosen)}`} />}
      <DataTable<ClusterCollective>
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
        filters={[{ key: "state", all: words.allStates, choices: Object.entries(t.states) }]}
        columns={[
          column.name("name", words.name),
          column.text("role", t.group),
          column.text("step", words.step),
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
          bandwidth("algorithm_gb_per_s", t.algorithmBandwidth),
          bandwidth("bus_gb_per_s", t.busBandwidth),
          column.text("late_rank", t.lateRank, words.rankName),
          { ...column.duration("transfer_ns", t.transfer), cell: transferTime, exact: undefined },
          column.duration("wait_ns", t.totalWait, { bar: true }),
        ]}
        link={(row) => hrefWith({ collective: row.id })}
        selected={(row) => `${row.id}` === chosen}
        empty={<Empty title={t.noCollectives}>{t.noCollectivesWhy}</Empty>}
      />
    </>
  );
}
