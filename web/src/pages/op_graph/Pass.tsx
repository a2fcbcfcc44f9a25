// What one compiler pass removed and added. Each operation leads to the graph that holds it.
import type { OpChange, OpOpcodeChange, OpPass, OpPassSide } from "#api";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Badge, Metric, Metrics } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import { useFetch } from "../../kit/fetch";
import { formatCount } from "../../kit/format";
import { artifactHref } from "../../kit/links";
import type { ArtifactProps } from "../../kit/types";
import { sourceColumn } from "./parts";
import { t } from "./text";

function Difference({ run, path, before, after, kept }: ArtifactProps & OpPass) {
  const both = (key: Exclude<keyof OpPassSide, "artifact" | "path">) =>
    `${formatCount(before[key])} → ${formatCount(after[key])}`;
  const opcode = columnsOf<OpOpcodeChange>();
  const change = columnsOf<OpChange>();
  return (
    <>
      <Metrics>
        <Metric term={t.operations} value={both("ops")} note={t.kept(formatCount(kept))} />
        <Metric term={t.edges} value={both("edges")} />
        <Metric term={t.depth} value={both("depth")} />
        <Metric term={t.criticalLatency} value={both("critical_latency")} note={t.cycleUnit} />
      </Metrics>
      <DataTable<OpChange>
        id="changes"
        title={t.changes}
        path={`${path}/changes`}
        pageSize={10}
        controls={
          <>
            <a class="button" href={artifactHref(run.id, before.artifact)}>
              {t.graphBefore}
            </a>
            <a class="button" href={artifactHref(run.id, after.artifact)}>
              {t.graphAfter}
            </a>
          </>
        }
        filters={[
          {
            key: "change",
            all: t.allChanges,
            choices: [
              ["removed", t.removed[0]],
              ["added", t.added[0]],
            ],
          },
        ]}
        columns={[
          {
            key: "change",
            term: t.change,
            cell: (row) => (
              <Badge tone={row.change === "added" ? "good" : "danger"}>{t[row.change][0]}</Badge>
            ),
          },
          change.text("opmagic", ["opmagic"]),
          { ...change.name("signature", t.signature), cell: (row) => row.signature ?? row.opcode },
          sourceColumn(),
          change.count("latency", t.latency),
        ]}
        link={(row) =>
          artifactHref(run.id, (row.change === "added" ? after : before).artifact, {
            function: row.function,
            open: "all",
            focus: row.index,
            op: row.index,
          })
        }
        empty={<Empty title={t.unchanged} />}
      />
      <DataTable<OpOpcodeChange>
        id="opcodes"
        title={t.byOpcode}
        path={`${path}/opcodes`}
        sort="-removed"
        pageSize={10}
        columns={[
          opcode.name("opcode", t.opcode),
          opcode.count("before", t.before),
          opcode.count("after", t.after),
          opcode.count("removed", t.removed, { bar: true }),
          opcode.count("added", t.added, { bar: true }),
        ]}
        empty={<Empty title={t.none} />}
      />
    </>
  );
}

export function Pass(props: ArtifactProps) {
  const path = `${props.path}/pass-diff`;
  const sides = useFetch<OpPass>(`${path}/opcodes`, { limit: 1 });
  return <Loaded from={sides}>{(data) => <Difference {...props} {...data} path={path} />}</Loaded>;
}
