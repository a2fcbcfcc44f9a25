// Step time and the memory peak of the runs that share a label, in the order of their upload.
import { useEffect, useMemo } from "preact/hooks";
import type { TrendPoint } from "#api";
import { Chart, Legend, type LegendItem } from "../../chart/Chart";
import { binaryTicks, tooltip, valueAxis } from "../../chart/options";
import { Select } from "../../components/Controls";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Badge, Card, Page } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { useFetchAll } from "../../kit/fetch";
import { formatBytes, formatDuration, formatInstant } from "../../kit/format";
import { pageHref } from "../../kit/links";
import { follow, useRoute } from "../../kit/router";
import type { Run } from "../../kit/types";
import { setScope } from "../shared/Scope";
import { stepTerms } from "../shared/stepTerms";
import { commonLabels } from "./comparison";
import { formatNoise } from "./format";
import { t } from "./text";
import { lookOf } from "./verdict";

const MAX_SYMBOLS = 80;

interface Line extends LegendItem {
  key: Extract<
    keyof TrendPoint,
    `${string}_bytes` | "step_time_ns" | "computing_ns" | "exposed_communication_ns" | "free_ns"
  >;
}

function compareHref(point: TrendPoint | undefined): string | null {
  if (!point) return null;
  const { id, baseline } = point;
  return baseline ? pageHref(id, "compare", { baseline }) : pageHref(id, "overview");
}

function Verdict({ verdict, outcome, flaw }: TrendPoint) {
  if (!verdict || !outcome) return flaw ? <Badge tone="danger">{t.verdicts.broken}</Badge> : null;
  const { tone, words } = lookOf({ verdict, outcome });
  return <Badge tone={tone}>{words}</Badge>;
}

/** Upright strokes, parted by gaps. */
function whiskers(points: readonly TrendPoint[]) {
  return points.flatMap(({ step_time_ns: time, noise_ns: noise }, index) =>
    time === null || noise === null
      ? []
      : [
          [index, Math.max(0, time - noise)],
          [index, time + noise],
          [index, null],
        ],
  );
}

interface LinesProps {
  title: string;
  points: TrendPoint[];
  lines: Line[];
  isTime?: boolean;
}

function Lines({ title, points, lines, isTime }: LinesProps) {
  const format = isTime ? formatDuration : formatBytes;
  const largest = Math.max(...points.map((point) => point.peak_allocated_bytes ?? 0));
  return (
    <Card title={title}>
      <Chart
        label={title}
        height={isTime ? 280 : 160}
        inputs={[points]}
        onPickAt={(index) => follow(compareHref(points[index]))}
        option={(palette) => ({
          xAxis: {
            type: "category",
            data: points.map(({ id }) => id),
            axisLabel: {
              formatter: (id: string) => points.find((point) => point.id === id)?.name ?? "",
              width: 120,
              overflow: "truncate",
            },
          },
          yAxis: { ...valueAxis(format), ...(isTime ? {} : binaryTicks(largest)) },
          tooltip: tooltip("axis", ({ dataIndex }) => {
            const point = points[dataIndex];
            return (
              point && {
                title: point.name ?? "",
                rows: lines.map(({ key, term, color }) => [
                  term[0],
                  format(point[key]),
                  palette[color],
                ]),
                hint: point.baseline ? t.clickToCompare : undefined,
              }
            );
          }),
          series: [
            ...lines.map(({ key, color }, place) => ({
              type: "line" as const,
              color: palette[color],
              symbol: "circle",
              symbolSize: place === 0 ? 7 : 4,
              showSymbol: points.length <= MAX_SYMBOLS,
              lineStyle: { width: place === 0 ? 2 : 1 },
              emphasis: { disabled: true },
              data: points.map((point) => point[key]),
            })),
            {
              type: "line",
              color: palette.violet,
              symbol: "none",
              silent: true,
              tooltip: { show: false },
              lineStyle: { width: 1.5 },
              data: isTime ? whiskers(points) : [],
            },
          ],
        })}
      />
      <Legend items={lines} />
    </Card>
  );
}

function Trend({ points, label }: { points: TrendPoint[]; label: string }) {
  const column = columnsOf<TrendPoint>();
  const whole = useMemo(() => points.filter((point) => !point.flaw), [points]);
  const none = <Empty title={t.noRuns}>{t.noRunsHow}</Empty>;
  if (points.length === 0) return none;
  return (
    <>
      <Lines
        isTime
        title={t.steps}
        points={whole}
        lines={[
          { key: "step_time_ns", term: t.stepTime, color: "violet" },
          { key: "computing_ns", term: stepTerms.computing, color: "blue" },
          { key: "exposed_communication_ns", term: stepTerms.exposed, color: "orange" },
          { key: "free_ns", term: stepTerms.free, color: "grey" },
        ]}
      />
      {whole.some((point) => point.peak_allocated_bytes !== null) && (
        <Lines
          title={t.memory}
          points={whole}
          lines={[{ key: "peak_allocated_bytes", term: t.peak, color: "green" }]}
        />
      )}
      <DataTable<TrendPoint>
        id="trend"
        title={words.runs}
        path="/trend"
        query={{ label }}
        sort="-created_ns"
        columns={[
          column.name("name", words.name),
          {
            key: "created_ns",
            term: t.uploaded,
            kind: "number",
            cell: (row) => formatInstant(row.created_ns),
          },
          { key: "verdict", term: t.verdict, cell: (row) => <Verdict {...row} /> },
          column.count("ranks", t.rankCount),
          column.count("steps", t.stepCount),
          column.duration("step_time_ns", t.stepTime, { bar: true }),
          { ...column.duration("noise_ns", t.noise), cell: (row) => formatNoise(row.noise_ns) },
          column.bytes("peak_allocated_bytes", t.peak),
        ]}
        link={compareHref}
        empty={none}
      />
    </>
  );
}

const REBUILD_POLL_MS = 3000;

export function TrendPage() {
  const { params } = useRoute();
  const label = params.get("label") ?? "";
  const runs = useFetchAll<Run>("/runs");
  const points = useFetchAll<TrendPoint>("/trend", { label });
  useEffect(() => {
    if (!points.data?.some((point) => point.rebuilding)) return;
    const timer = setTimeout(points.reload, REBUILD_POLL_MS);
    return () => clearTimeout(timer);
  }, [points.data]);
  const labels = new Map(commonLabels(runs.data ?? []));
  if (label && !labels.has(label)) labels.set(label, points.data?.length ?? 0);
  const chooser = (
    <Select
      label={t.label}
      value={label}
      choices={[
        ["", words.allRuns],
        ...[...labels].map(([one, count]) => [one, t.labelChoice(one, count)] as const),
      ]}
      onChange={(to) => setScope({ label: to })}
    />
  );
  return (
    <Page title={t.trend} lead={t.trendLead} controls={chooser}>
      <Loaded from={points}>{(loaded) => <Trend points={loaded} label={label} />}</Loaded>
    </Page>
  );
}
