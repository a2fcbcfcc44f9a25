// A hang, by the flight records: the verdict, who waits for whom, and each rank's last operations.
import type { Hang, HangCamp, HangRank, HangWait } from "#api";
import { DataTable } from "../../components/DataTable";
import { Badge, Card, Page, type Tone } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { artifactPath, runPath } from "../../kit/api";
import { useFetch, useFetchAll } from "../../kit/fetch";
import { hrefWith, useRoute } from "../../kit/router";
import type { PageProps } from "../../kit/types";
import { FindingsAbout } from "../overview/FindingList";
import { rankRanges } from "../shared/rankNames";
import { callColumns, Entries } from "./Entries";
import { t } from "./text";
import { WaitGraph } from "./WaitGraph";

const TONES: Record<HangRank["role"], Tone> = {
  culprit: "danger",
  victim: "warning",
  bystander: "muted",
};

function Camps({ path }: { path: string }) {
  return (
    <DataTable<HangCamp>
      id="camps"
      title={t.camps}
      path={`${path}/camps`}
      search={false}
      pageSize={10}
      columns={[
        {
          key: "ranks",
          term: words.rank,
          unsorted: true,
          cell: ({ ranks, is_blamed }) => (
            <Badge tone={is_blamed ? "danger" : "muted"}>{rankRanges(ranks)}</Badge>
          ),
        },
        ...callColumns<HangCamp>(),
      ]}
      empty={null}
    />
  );
}

function Ranks({ path, chosen }: { path: string; chosen: number | undefined }) {
  return (
    <DataTable<HangRank>
      id="ranks"
      title={t.ranks}
      note={t.ranksNote}
      path={`${path}/ranks`}
      filters={[{ key: "role", all: t.allRoles, choices: Object.entries(t.roles) }]}
      pageSize={16}
      columns={[
        { key: "rank", term: words.rank, cell: ({ rank }) => words.rankName(rank) },
        {
          key: "role",
          term: t.role,
          cell: ({ role }) => <Badge tone={TONES[role]}>{t.roles[role]}</Badge>,
        },
        {
          key: "is_waiting",
          term: words.state,
          cell: (row) => (row.is_waiting ? t.waiting : row.artifact ? t.notWaiting : t.noRecord),
        },
        ...callColumns<HangRank>(),
      ]}
      link={({ rank, artifact }) =>
        artifact && hrefWith({ rank, entry: null, "entries.page": null })
      }
      selected={({ rank }) => rank === chosen}
      empty={null}
    />
  );
}

function Content({ run, hang }: { run: string; hang: Hang }) {
  const path = `${runPath(run)}/hang`;
  const ranks = useFetchAll<HangRank>(`${path}/ranks`).data;
  const waits = useFetchAll<HangWait>(`${path}/waits`).data;
  const wanted = useRoute().params.get("rank");
  const recorded = ranks?.filter(({ rank }) => !hang.ranks_without_dump.includes(rank)) ?? [];
  const chosen =
    recorded.find(({ rank }) => `${rank}` === wanted) ??
    recorded.find(({ role }) => role === "culprit") ??
    recorded[0];
  return (
    <>
      {hang.verdict === "none" ? <Empty title={t.none} /> : <FindingsAbout run={run} kind="hang" />}
      {hang.ranks_without_dump.length > 0 && (
        <p>{t.withoutDump(rankRanges(hang.ranks_without_dump))}</p>
      )}
      {hang.mismatch && <Camps path={path} />}
      {ranks && !!waits?.length && (
        <Card title={t.graph} note={t.graphNote}>
          <WaitGraph ranks={ranks} waits={waits} />
        </Card>
      )}
      <Ranks path={path} chosen={chosen?.rank} />
      {chosen?.artifact && (
        <Entries
          path={artifactPath(run, chosen.artifact)}
          who={words.rankName(chosen.rank)}
          head={chosen.is_waiting ? chosen : undefined}
        />
      )}
    </>
  );
}

export function HangPage({ run }: PageProps) {
  return (
    <Page title={t.title} lead={t.lead}>
      <Loaded from={useFetch<Hang>(`${runPath(run.id)}/hang`)}>
        {(hang) => <Content run={run.id} hang={hang} />}
      </Loaded>
    </Page>
  );
}
