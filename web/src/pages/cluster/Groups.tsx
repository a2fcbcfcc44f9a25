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
import { t as communication } from "../communication/text";
import { rankRanges } from "../shared/rankNames";
import { t } from "./text";

function meansByRole(groups: readonly ClusterGroup[]) {
  const used = groups.filter((group) => group.collectives > 0);
  return [...groupBy(used, (group) => group.role ?? UNKNOWN)].map(([role, members]) => {
    const ranks = new Set(members.flatMap((group) => group.uploaded_ranks)).size || 1;
    const transfer = sum(
      members,
      (group) => (group.transfer_ns ?? 0) * group.uploaded_ranks.length,
    );
    return {
      role,
      transfer: transfer / ranks,
      wait: sum(members, (group) => group.wait_ns) / ranks,
    };
  });
}

export function Groups({ run }: { run: string }) {
  const path = `${runPath(run)}/cluster/groups`;
  const groups = useFetchAll<ClusterGroup>(path).data;
  const roles = useMemo(() => meansByRole(groups ?? []), [groups]);
  const column = columnsOf<ClusterGroup>();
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
              { term: communication.transfer, color: "blue", value: ({ transfer }) => transfer },
              { term: communication.waiting, color: "orange", value: ({ wait }) => wait },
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
          column.duration("transfer_ns", communication.transfer),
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
