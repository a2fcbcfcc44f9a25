// The communication groups.
import { useMemo } from "preact/hooks";
import type { ClusterGroup } from "#api";
import { StackedBars } from "../../chart/StackedBars";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Card } from "../../components/Layout";
import { Empty } from "../../components/Status";
import { runPath } from "../../kit/api";
import { useFetchAll } from "../../kit/fetch";
import { UNKNOWN } from "../../kit/format";
import { pageHref } from "../../kit/links";
import { groupBy, sum } from "../../kit/lists";
import { transferTime } from "../communication/bounds";
import { t as communication } from "../communication/text";
import { rankRanges } from "../shared/rankNames";
import { t } from "./text";

function meansByRole(groups: readonly ClusterGroup[]) {
  const used = groups.filter((group) => group.collectives > 0);
  return [...groupBy(used, (group) => group.role ?? UNKNOWN)].map(([role, members]) => {
    const ranks = new Set(members.flatMap((group) => group.uploaded_ranks)).size || 1;
    const transfer = (includesWaiting: boolean) =>
      sum(
        members.filter((group) => group.includes_waiting === includesWaiting),
        (group) => group.transfer_ns * group.uploaded_ranks.length,
      ) / ranks;
    return {
      role,
      transfer: transfer(false),
      unsplit: transfer(true),
      wait: sum(members, (group) => group.wait_ns) / ranks,
    };
  });
}

export function Groups({ run }: { run: string }) {
  const path = `${runPath(run)}/cluster/groups`;
  const groups = useFetchAll<ClusterGroup>(path).data;
  const roles = useMemo(() => meansByRole(groups ?? []), [groups]);
  const column = columnsOf<ClusterGroup>();
  const unsplit = {
    term: communication.transferOrWaiting,
    color: "sand",
    value: (role: { unsplit: number }) => role.unsplit,
  } as const;
  const members = (group: ClusterGroup) => rankRanges(group.ranks);
  return (
    <>
      {roles.length > 0 && (
        <Card title={t.waitByRole} note={t.waitByRoleNote}>
          <StackedBars
            label={t.waitByRole}
            rows={roles}
            name={({ role }) => role}
            parts={[
              { term: communication.transfer, color: "orange", value: ({ transfer }) => transfer },
              { term: communication.waiting, color: "vermilion", value: ({ wait }) => wait },
              ...(roles.some(({ unsplit }) => unsplit > 0) ? [unsplit] : []),
            ]}
          />
        </Card>
      )}
      <DataTable<ClusterGroup>
        id="groups"
        title={t.groups}
        note={t.groupsNote}
        path={path}
        sort="-wait_ns"
        columns={[
          {
            key: "ranks",
            term: t.members,
            kind: "name",
            unsorted: true,
            cell: members,
            exact: members,
          },
          column.text("role", t.role),
          {
            ...column.text("identifier", t.identifier),
            cell: (group) => group.identifier ?? group.hash,
          },
          {
            ...column.count("size", t.uploaded),
            cell: (group) => `${group.uploaded_ranks.length} / ${group.size ?? "?"}`,
          },
          column.count("collectives", t.collectives),
          { ...column.duration("transfer_ns", communication.transfer), cell: transferTime },
          column.duration("wait_ns", communication.totalWait, { bar: true }),
        ]}
        link={({ id, collectives }) =>
          collectives > 0
            ? pageHref(run, "communication", { show: "collectives", group: id })
            : null
        }
        empty={<Empty title={t.noGroups}>{t.noGroupsWhy}</Empty>}
      />
    </>
  );
}
