// Each collective matched across ranks, and the chosen one as a strip of waiting and transfer.
import type { ClusterCollective, ClusterCollectiveDetail } from "#api";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Icon } from "../../components/Icon";
import { Badge, Card, type Tone } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { capturePath, runPath } from "../../kit/api";
import { useFetch } from "../../kit/fetch";
import { wordsFor } from "../../kit/i18n";
import { hrefWith, useRoute } from "../../kit/router";
import type { List, PageProps } from "../../kit/types";
import { Chain } from "../cluster/Chain";
import { sliceHref } from "../shared/captures";
import { rankRanges, useRankName } from "../shared/rankNames";
import { StepPicker } from "../shared/Scope";
import { useStepNumbers } from "../shared/stepNumbers";
import { Strip } from "./Strip";
import { t } from "./text";

const TONES: Record<string, Tone> = { incomplete: "warning", mismatched: "danger", hung: "danger" };

function Chosen({ run, path }: { run: string; path: string }) {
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
  const worst = useFetch<List<ClusterCollective>>(path, {
    ...query,
    state: params.get("collectives.state"),
    sort: "-wait_ns",
    limit: 1,
  });
  const chosen = params.get("collective") ?? worst.data?.items[0]?.id.toString();
  const [first] = props.captures;
  const steps = useStepNumbers(first ? capturePath(run, first.id) : null);
  const column = columnsOf<ClusterCollective>();
  return (
    <>
      {chosen && <Chosen run={run} path={`${path}/${encodeURIComponent(chosen)}`} />}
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
