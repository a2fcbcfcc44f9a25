// One core of a simulated launch: its pipes, hot source lines and instructions.
import type { SimulatedInstruction, SimulatedLine, Simulation } from "#api";
import { StackedBars } from "../../chart/StackedBars";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Card } from "../../components/Layout";
import { Picker } from "../../components/Picker";
import { Empty, Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { useRoute } from "../../kit/router";
import type { ArtifactProps } from "../../kit/types";
import { useAnalysis } from "../artifacts/useAnalysis";
import { microsColumn, toNs } from "../kernels/parts";
import { setScope } from "../shared/Scope";
import { t } from "./text";

function costColumns() {
  const column = columnsOf<SimulatedLine | SimulatedInstruction>();
  return [
    column.count("calls", words.count),
    microsColumn("time_us", t.time),
    column.count("cycles", t.cycles, { bar: true }),
  ];
}

function Cores({ path, trace, instructions, lines }: Simulation & { path: string }) {
  const wanted = useRoute().params.get("core");
  const cores = Object.keys({ ...trace, ...instructions, ...lines }).sort((a, b) =>
    a.localeCompare(b, "en", { numeric: true }),
  );
  const core = cores.find((name) => name === wanted) ?? cores[0] ?? "";
  const pipes = Object.entries(trace?.[core] ?? {});
  const place = (row: SimulatedLine) => `${row.path}:${row.line}`;
  // Paths into the toolkit are long, and a cell is cut at its end.
  const fileFirst = ({ path, line }: SimulatedLine) => {
    const cut = (path ?? "").lastIndexOf("/") + 1;
    return (
      <>
        {`${path?.slice(cut)}:${line}`} <span class="muted">{path?.slice(0, cut)}</span>
      </>
    );
  };
  const column = columnsOf<SimulatedInstruction>();
  const picker = cores.length > 1 && (
    <Picker
      wide
      label={t.core}
      value={core}
      choices={cores.map((name) => [name, name])}
      onChange={(to) => setScope({ core: to })}
    />
  );
  return (
    <>
      <Card title={t.pipes} note={core} controls={picker}>
        {pipes.length === 0 ? (
          <Empty title={t.noTrace} />
        ) : (
          <StackedBars
            label={t.pipes}
            rows={pipes}
            name={([pipe]) => pipe}
            parts={[
              { term: t.busy, color: "blue", value: ([, times]) => toNs(times.busy_us) },
              { term: t.waiting, color: "orange", value: ([, times]) => toNs(times.wait_us) },
            ]}
          />
        )}
      </Card>
      <DataTable<SimulatedLine>
        id="lines"
        title={t.lines}
        note={t.linesNote}
        path={`${path}/lines`}
        query={{ core }}
        sort="-cycles"
        pageSize={10}
        columns={[
          { key: "path", term: t.line, kind: "name", cell: fileFirst, exact: place },
          ...costColumns(),
        ]}
        empty={<Empty title={t.noLines}>{t.noLinesWhy}</Empty>}
      />
      <DataTable<SimulatedInstruction>
        id="instructions"
        title={t.instructions}
        path={`${path}/instructions`}
        query={{ core }}
        sort="-cycles"
        pageSize={10}
        filters={[
          {
            key: "pipe",
            all: t.allPipes,
            choices: Object.keys(instructions[core]?.pipes ?? {}).map((pipe) => [pipe, pipe]),
          },
        ]}
        columns={[
          column.text("instr", t.instruction),
          column.text("addr", t.address),
          column.text("pipe", t.pipe),
          column.name("detail", t.detail),
          ...costColumns(),
        ]}
        empty={<Empty title={t.noInstructions} />}
      />
    </>
  );
}

export default function SimulationPage({ path }: ArtifactProps) {
  return (
    <Loaded from={useAnalysis<Simulation>(path)}>
      {(simulation) => <Cores path={path} {...simulation} />}
    </Loaded>
  );
}
