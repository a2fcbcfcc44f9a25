// One rank's last operations, newest first, and the stack of one of them.
import { useState } from "preact/hooks";
import type { FlightEntry } from "#api";
import { Snippet } from "../../components/Controls";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Badge, Card } from "../../components/Layout";
import { Empty } from "../../components/Status";
import type { Column } from "../../components/Table";
import { words } from "../../components/words";
import { hrefWith, useRoute } from "../../kit/router";
import type { ArtifactProps } from "../../kit/types";
import { type Call, groupName, t } from "./text";

export function callColumns<Row extends Call>(): Column<Row>[] {
  const column = columnsOf<Call>();
  return [
    { key: "group", term: t.group, cell: groupName },
    column.count("sequence", t.sequence),
    column.text("operation", t.operation),
    column.name("inputs", words.inputs),
    column.path("call_site", t.site),
  ];
}

interface Props {
  path: string;
  who: string;
  /** Where the other ranks show it to wait. Gloo itself records a failure as finished. */
  head?: Call | undefined;
}

export function Entries({ path, who, head }: Props) {
  const hasEnded = ({ is_finished, group, sequence, operation }: FlightEntry) =>
    is_finished &&
    !(group === head?.group && sequence === head?.sequence && operation === head?.operation);
  const [rows, setRows] = useState<FlightEntry[]>([]);
  const wanted = useRoute().params.get("entry");
  const chosen = rows.find(({ id }) => `${id}` === wanted) ?? rows[0];
  return (
    <>
      <DataTable<FlightEntry>
        id="entries"
        title={t.entries(who)}
        note={t.entriesNote}
        path={`${path}/flight/entries`}
        sort="-id"
        pageSize={10}
        onRows={setRows}
        columns={[
          {
            key: "is_finished",
            term: words.state,
            cell: (entry) => (
              <Badge tone={hasEnded(entry) ? "muted" : "warning"}>
                {hasEnded(entry) ? t.finished : t.unfinished}
              </Badge>
            ),
          },
          ...callColumns<FlightEntry>(),
        ]}
        link={({ id, frames }) => (frames.length > 0 ? hrefWith({ entry: id }) : null)}
        selected={(row) => row === chosen && row.frames.length > 0}
        empty={<Empty title={t.noEntries} />}
      />
      {chosen && chosen.frames.length > 0 && (
        <Card title={t.stack}>
          <div class="card-body">
            <Snippet text={chosen.frames.join("\n")} />
          </div>
        </Card>
      )}
    </>
  );
}

export default function FlightArtifact({ path, artifact }: ArtifactProps) {
  return <Entries path={path} who={artifact.path} />;
}
