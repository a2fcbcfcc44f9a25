// The launch registry of one device.
import { useEffect } from "preact/hooks";
import type { Registry, RegistryDetail, RegistryEntry } from "#api";
import { StackedBars } from "../../chart/StackedBars";
import { Select } from "../../components/Controls";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Card, Metric, Metrics, Page } from "../../components/Layout";
import { Loaded } from "../../components/Status";
import type { Column } from "../../components/Table";
import { words } from "../../components/words";
import { useFetch } from "../../kit/fetch";
import { formatCount, formatPercent, UNKNOWN } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { sum } from "../../kit/lists";
import type { Query } from "../../kit/query";
import { hrefWith, navigate, useRoute } from "../../kit/router";
import type { List, PageProps } from "../../kit/types";
import { Missing } from "../shared/health";
import { type CaptureScope, setScope, useCaptureScope } from "../shared/Scope";
import { EntryCard, Marks } from "./Entry";
import {
  boundName,
  ChipPicker,
  CoresMetric,
  formatMicros,
  microsColumn,
  toNs,
  Verdict,
} from "./parts";
import { t } from "./text";

const CHARTED = 6;

/** A GPU's kernels, and Level0's, are of no known unit: the choice of a chip would change nothing. */
const hasAiCores = ({ by_unit }: Registry) =>
  ["cube", "vector", "mix"].some((unit) => unit in by_unit);

const entryHref = ({ id }: RegistryEntry) => hrefWith({ item: id });

function columns(): Column<RegistryEntry>[] {
  const column = columnsOf<RegistryEntry>();
  const dims = (entry: RegistryEntry) => entry.block_dims.join(", ") || UNKNOWN;
  const few = (entry: RegistryEntry) =>
    entry.block_dims.length > 3
      ? `${entry.block_dims[0]} … ${entry.block_dims.at(-1)}`
      : dims(entry);
  return [
    column.name("name", words.name),
    {
      key: "unit",
      term: t.unit,
      cell: (entry) => (
        <>
          {wordsFor(t.units, entry.unit)} <Marks {...entry} />
        </>
      ),
    },
    { key: "block_dims", term: t.blockDim, unsorted: true, cell: few, exact: dims },
    { key: "verdict", term: t.occupancy, cell: (entry) => <Verdict verdict={entry.verdict} /> },
    column.text("bound", t.bound, boundName),
    column.count("launches", t.launches),
    column.count("variants", t.variants),
    microsColumn("mean_us", words.mean),
    microsColumn("slack_us", t.slack, { bar: true }),
    microsColumn("total_us", words.total, { bar: true }),
  ];
}

function Summary({ registry }: { registry: Registry }) {
  const totalUs = sum(Object.values(registry.by_unit), (unit) => unit.total_us);
  const { underfilled = 0, tail = 0 } = registry.by_verdict;
  return (
    <Metrics>
      <CoresMetric cores={registry.cores} />
      <Metric
        term={t.launches}
        value={formatCount(registry.launches)}
        note={formatMicros(totalUs)}
      />
      {registry.cores && (
        <>
          <Metric
            term={t.underfilled}
            value={formatCount(underfilled + tail)}
            note={formatPercent((underfilled + tail) / registry.launches)}
          />
          <Metric term={t.slack} value={formatMicros(registry.slack_us)} />
        </>
      )}
    </Metrics>
  );
}

function MostSlack({ path, query }: { path: string; query: Query }) {
  const top = useFetch<List<RegistryEntry>>(path, { ...query, sort: "-slack_us", limit: CHARTED });
  const rows = top.data?.items.filter((entry) => entry.slack_us) ?? [];
  if (rows.length === 0) return null;
  return (
    <Card title={t.mostSlack}>
      <StackedBars
        label={t.mostSlack}
        rows={rows}
        name={(entry) => entry.name}
        parts={[{ term: t.slack, color: "orange", value: (entry) => toNs(entry.slack_us) }]}
        hint={t.clickEntry}
        onPick={(entry) => navigate(entryHref(entry))}
      />
    </Card>
  );
}

function Entries({
  registry,
  query,
  ...scope
}: CaptureScope & { registry: Registry; query: Query }) {
  const { params } = useRoute();
  const path = `${scope.path}/kernels/entries`;
  const item = params.get("item");
  const chosen = useFetch<RegistryDetail>(item && `${path}/${encodeURIComponent(item)}`, {
    soc: query.soc,
  });
  useEffect(() => {
    document.getElementById("entry")?.scrollIntoView({ block: "nearest" });
  }, [chosen.data]);
  return (
    <>
      <Summary registry={registry} />
      {!registry.cores && hasAiCores(registry) && <p class="muted">{t.noCores}</p>}
      {item ? (
        <Loaded from={chosen}>{(entry) => <EntryCard {...scope} entry={entry} />}</Loaded>
      ) : (
        <MostSlack path={path} query={query} />
      )}
      <DataTable<RegistryEntry>
        id="kernels"
        title={t.registry}
        note={t.registryNote}
        path={path}
        query={query}
        sort="-total_us"
        pageSize={15}
        filters={[
          {
            key: "unit",
            all: t.allUnits,
            choices: Object.keys(registry.by_unit).map((unit) => [unit, wordsFor(t.units, unit)]),
          },
        ]}
        columns={columns()}
        link={entryHref}
        selected={({ id }) => `${id}` === item}
        empty={null}
      />
    </>
  );
}

export function KernelsPage(props: PageProps) {
  const { scope, picker } = useCaptureScope(props, ["item", "device"]);
  const { params } = useRoute();
  const query = { device: params.get("device"), soc: params.get("soc") };
  const registry = useFetch<Registry>(`${scope.path}/kernels`, { ...query, summary: true });
  const devices = registry.data?.devices ?? [];
  const controls = (
    <>
      {registry.data && hasAiCores(registry.data) && <ChipPicker />}
      {devices.length > 1 && (
        <Select
          label={words.device[0]}
          value={`${registry.data?.device}`}
          choices={devices.map((device) => [`${device}`, words.deviceName(device ?? "?")])}
          onChange={(device) => setScope({ device, item: null })}
        />
      )}
      {picker}
    </>
  );
  return (
    <Page title={t.title} lead={t.lead} controls={controls}>
      <Loaded from={registry}>
        {(loaded) =>
          loaded.launches > 0 ? (
            <Entries {...scope} registry={loaded} query={query} />
          ) : (
            <Missing run={scope.run} analysis="operators" />
          )
        }
      </Loaded>
    </Page>
  );
}
