// The communication operators of one capture.
import type { CommunicationOperator, CommunicationSummary, CommunicationTotals } from "#api";
import { StackedBars } from "../../chart/StackedBars";
import { Segmented } from "../../components/Controls";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Card, Metric, Metrics, type Term } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import type { Column } from "../../components/Table";
import { words } from "../../components/words";
import { useFetch } from "../../kit/fetch";
import {
  formatBandwidth,
  formatBytes,
  formatCount,
  formatDuration,
  formatPercent,
} from "../../kit/format";
import { follow, setParams, useRoute } from "../../kit/router";
import type { Token } from "../../kit/theme";
import type { List } from "../../kit/types";
import { sliceHref, startColumn } from "../shared/captures";
import { Exports } from "../shared/Exports";
import { Missing } from "../shared/health";
import { type CaptureScope, setScope, useChoice } from "../shared/Scope";
import { SizeChart } from "./SizeChart";
import { t } from "./text";

const PLANES = ["critical", "master"] as const;
type Plane = (typeof PLANES)[number];

const CHARTS = ["operators", "types"] as const;
const CHARTED = 7;

const EXPORTS = ["communication.json", "communication_matrix.json", "step_trace_time.csv"];

type Time = "transit_ns" | "wait_ns" | "synchronization_ns" | "idle_ns";

const timeKey = <Key extends Time>(plane: Plane, time: Key) =>
  plane === "critical" ? (`critical_${time}` as const) : time;

function Summary({ totals, plane }: { totals: CommunicationTotals; plane: Plane }) {
  const times = [
    [t.transit, totals[timeKey(plane, "transit_ns")]],
    [t.wait, totals[timeKey(plane, "wait_ns")]],
    [t.idle, totals[timeKey(plane, "idle_ns")]],
  ] as const;
  const channels = totals.channels.filter(
    (used) => used.transit_bytes > 0 && used.channel !== "SDMA",
  );
  return (
    <Metrics>
      <Metric term={t.operatorCount} value={formatCount(totals.operators)} />
      <Metric term={t.elapse} value={formatDuration(totals.elapse_ns)} />
      {times.map(
        ([term, ns]) =>
          ns !== null && (
            <Metric
              key={term[0]}
              term={term}
              value={formatDuration(ns)}
              note={formatPercent(ns / totals.elapse_ns)}
            />
          ),
      )}
      {channels.map(({ channel, bandwidth_gb_per_s, transit_bytes }) => (
        <Metric
          key={channel}
          term={t.channelBandwidth(channel)}
          value={formatBandwidth(bandwidth_gb_per_s)}
          note={formatBytes(transit_bytes)}
        />
      ))}
    </Metrics>
  );
}

/** SDMA is left out: it is the sum of the others within a host. */
const BANDWIDTHS = [
  ["HCCS", "hccs_gb_per_s"],
  ["RDMA", "rdma_gb_per_s"],
  ["PCIE", "pcie_gb_per_s"],
  ["SIO", "sio_gb_per_s"],
] as const;

function taskColumns(totals: CommunicationTotals, plane: Plane): Column<CommunicationOperator>[] {
  const column = columnsOf<CommunicationOperator>();
  const used = BANDWIDTHS.filter(([name]) =>
    totals.channels.some(({ channel, transit_bytes }) => channel === name && transit_bytes > 0),
  );
  return [
    column.bytes("transit_bytes", t.moved),
    ...used.map(([name, key]) => column.bandwidth(key, t.channelColumn(name))),
    column.duration(timeKey(plane, "transit_ns"), t.transit),
    column.duration(timeKey(plane, "wait_ns"), t.wait),
    column.duration(timeKey(plane, "synchronization_ns"), t.synchronization),
    column.duration(timeKey(plane, "idle_ns"), t.idle),
  ];
}

function Longest({
  run,
  capture,
  path,
  totals,
  plane,
}: CaptureScope & { totals: CommunicationTotals; plane: Plane }) {
  const chart = useChoice("chart", CHARTS);
  const longest = useFetch<List<CommunicationOperator>>(`${path}/communication`, {
    step: useRoute().params.get("step"),
    sort: "-elapse_ns",
    limit: CHARTED,
  });
  const part = (term: Term, color: Token, time: Time) => ({
    term,
    color,
    value: (row: CommunicationOperator) => row[timeKey(plane, time)],
  });
  const elapse = {
    term: t.elapse,
    color: "orange",
    value: (row: { elapse_ns: number | null }) => row.elapse_ns,
  } as const;
  const parts =
    totals.transit_ns === null
      ? [elapse]
      : [
          part(t.transit, "orange", "transit_ns"),
          part(t.wait, "vermilion", "wait_ns"),
          part(t.idle, "grey", "idle_ns"),
        ];
  const chooser = totals.types.length > 1 && (
    <Segmented
      label={words.view}
      value={chart}
      choices={CHARTS.map((choice) => [choice, t.charts[choice]])}
      onChange={(to) => setParams({ chart: to })}
    />
  );
  return (
    <Card title={t.longest} controls={chooser}>
      {chart === "types" ? (
        <StackedBars
          label={t.charts.types}
          rows={totals.types.toSorted((a, b) => b.elapse_ns - a.elapse_ns)}
          name={(row) => `${row.type} × ${formatCount(row.operators)}`}
          parts={[elapse]}
          hint={t.clickType}
          onPick={(row) => setScope({ "operators.type": row.type })}
        />
      ) : (
        <Loaded from={longest}>
          {({ items }) => (
            <StackedBars<CommunicationOperator>
              key={plane}
              label={t.longest}
              rows={items}
              name={(row) => row.name ?? ""}
              parts={parts}
              hint={words.clickForTimeline}
              onPick={(row) => follow(sliceHref(run, capture.id, row.slice))}
            />
          )}
        </Loaded>
      )}
    </Card>
  );
}

function Operators({ totals, ...scope }: CaptureScope & { totals: CommunicationSummary }) {
  const { run, capture, path } = scope;
  const wanted = useChoice("plane", PLANES);
  const step = useRoute().params.get("step");
  const hasPlanes = totals.critical_transit_ns !== null;
  const plane = hasPlanes ? wanted : "master";
  const column = columnsOf<CommunicationOperator>();

  return (
    <>
      {hasPlanes && (
        <div class="page-header">
          <Segmented
            label={t.plane}
            value={plane}
            choices={PLANES.map((choice) => [choice, t.planes[choice]])}
            onChange={(to) => setScope({ plane: to, "operators.sort": null })}
          />
          <p class="muted spacer">{t.planeNotes[plane]}</p>
        </div>
      )}
      <Summary totals={totals} plane={plane} />
      <div class="columns">
        <Longest {...scope} totals={totals} plane={plane} />
        <Card title={t.bySize} note={t.bySizeNote}>
          <SizeChart {...totals} />
        </Card>
      </div>
      <DataTable<CommunicationOperator>
        id="operators"
        title={t.operators}
        path={`${path}/communication`}
        query={{ step }}
        sort="-elapse_ns"
        filters={[
          { key: "type", all: t.allTypes, choices: totals.types.map(({ type }) => [type, type]) },
        ]}
        columns={[
          column.name("name", words.name),
          column.text("type", words.type),
          column.text("step", words.step),
          startColumn(capture),
          column.bytes("size_bytes", t.payload),
          ...(totals.transit_ns === null ? [] : taskColumns(totals, plane)),
          column.duration("elapse_ns", t.elapse, { bar: true }),
        ]}
        link={(row) => sliceHref(run, capture.id, row.slice)}
        empty={<Missing run={run} analysis="communication" />}
      />
      <Exports path={path} files={EXPORTS} />
    </>
  );
}

export function OneRank(scope: CaptureScope) {
  const step = useRoute().params.get("step");
  const reply = useFetch<CommunicationSummary>(`${scope.path}/communication/summary`, { step });
  return (
    <Loaded from={reply}>
      {(totals) =>
        totals.operators > 0 ? (
          <Operators {...scope} totals={totals} />
        ) : step ? (
          <Empty title={t.noneInStep} />
        ) : (
          <Missing run={scope.run} analysis="communication" />
        )
      }
    </Loaded>
  );
}
