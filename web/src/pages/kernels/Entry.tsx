// One kernel of the registry: its block dims, its pipes, and the artifacts that belong to it.
import type { RegistryDetail, RegistryGrid } from "#api";
import { Icon, IconButton } from "../../components/Icon";
import { Badge, Card } from "../../components/Layout";
import { type Column, Table } from "../../components/Table";
import { words } from "../../components/words";
import { formatCount, formatPercent } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { artifactHref } from "../../kit/links";
import { setParams } from "../../kit/router";
import { kindName } from "../artifacts/kinds";
import { sliceHref } from "../shared/captures";
import type { CaptureScope } from "../shared/Scope";
import { formatMicros, microsColumn, PipeShares, Verdict } from "./parts";
import { t } from "./text";

export function Marks({ mc2, lccl }: { mc2: boolean | null; lccl: boolean | null }) {
  return (
    <>
      {mc2 && <Badge tone="accent">MC2</Badge>}
      {lccl && <Badge tone="accent">LCCL</Badge>}
    </>
  );
}

export function ArtifactLinks({
  run,
  artifacts,
}: { run: string } & Pick<RegistryDetail, "artifacts">) {
  return (
    <>
      {artifacts.map(({ id, kind, path }) => (
        <a key={id} href={artifactHref(run, id)} title={path}>
          <Icon name="arrow" />
          {kindName(kind)}
        </a>
      ))}
    </>
  );
}

function gridColumns(): Column<RegistryGrid>[] {
  const number = (
    term: Column<RegistryGrid>["term"],
    cell: Column<RegistryGrid>["cell"],
  ): Column<RegistryGrid> => ({
    key: term[0],
    term,
    kind: "number",
    cell,
  });
  return [
    { key: "block_dim", term: t.blockDim, cell: (grid) => formatCount(grid.block_dim) },
    {
      key: "verdict",
      term: t.occupancy,
      cell: (grid) => <Verdict verdict={grid.occupancy?.verdict} />,
    },
    number(t.launches, (grid) => formatCount(grid.launches)),
    number(t.waves, (grid) => formatCount(grid.occupancy?.waves)),
    number(t.idleCores, ({ occupancy }) =>
      occupancy ? `${occupancy.idle} / ${occupancy.cores}` : formatCount(null),
    ),
    number(t.efficiency, (grid) => formatPercent(grid.occupancy?.efficiency)),
    number(t.slack, (grid) => formatMicros(grid.occupancy?.slack_us)),
    microsColumn("total_us", words.total, { bar: true }),
  ];
}

export function EntryCard({ run, capture, entry }: CaptureScope & { entry: RegistryDetail }) {
  const longest = sliceHref(run, capture.id, entry.slice);
  const sides = Object.entries(entry.pipes);
  const note = (
    <>
      {[entry.type, wordsFor(t.units, entry.unit)].filter(Boolean).join(" · ")} <Marks {...entry} />{" "}
      {(entry.mc2 || entry.lccl) && t.waitsForRanks}
    </>
  );
  const controls = (
    <>
      <span class="evidence">
        <ArtifactLinks run={run} artifacts={entry.artifacts} />
        {longest && (
          <a href={longest}>
            <Icon name="timeline" />
            {t.longestLaunch}
          </a>
        )}
      </span>
      <IconButton icon="close" label={words.close} onClick={() => setParams({ item: null })} />
    </>
  );
  return (
    <Card id="entry" title={entry.name} note={note} controls={controls}>
      <div class="card-body pipe-sides">
        {sides.length === 0 && <p class="muted">{t.noPipes}</p>}
        {sides.map(([side, pipes]) => (
          <PipeShares key={side} side={side} pipes={pipes} />
        ))}
      </div>
      {entry.grids.length > 0 && (
        <Table label={t.blockDim[0]} rows={entry.grids} columns={gridColumns()} />
      )}
    </Card>
  );
}
