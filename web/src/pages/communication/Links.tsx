// The link matrix in global ranks. Each transport has its own picture, since an RDMA link is not
// slow for being slower than an HCCS one.
import { Chart } from "../../chart/Chart";
import { tooltip } from "../../chart/options";
import { Segmented } from "../../components/Controls";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Explain } from "../../components/Explain";
import { Badge, Card } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import { runPath } from "../../kit/api";
import { useFetchAll } from "../../kit/fetch";
import {
  formatBandwidth,
  formatBytes,
  formatDuration,
  formatNumber,
  formatPercent,
} from "../../kit/format";
import { hrefWith, useRoute } from "../../kit/router";
import { setScope } from "../shared/Scope";
import { words } from "../shared/words";
import { t } from "./text";

/** Up to this many ranks a cell has room for its figure. */
const MOST_LABELLED = 16;

interface Link {
  src: number | null;
  dst: number | null;
  transport: string | null;
  size_bytes: number;
  transit_ns: number;
  bandwidth_gb_per_s: number;
  relative_speed: number | null;
  is_slow: boolean;
}

function ranksOf(links: readonly Link[], end: "src" | "dst"): number[] {
  return [...new Set(links.flatMap((link) => link[end] ?? []))].sort((a, b) => a - b);
}

function HeatMap({ links, chosen }: { links: Link[]; chosen: Link | undefined }) {
  const [sources, destinations] = [ranksOf(links, "src"), ranksOf(links, "dst")];
  const fastest = links.reduce((most, link) => Math.max(most, link.bandwidth_gb_per_s), 0);
  const side = Math.max(sources.length, destinations.length);
  const axis = (ranks: number[], name: string) => ({
    type: "category" as const,
    data: ranks.map(String),
    name,
    nameLocation: "middle" as const,
    nameGap: 26,
    axisLine: { show: false },
  });
  return (
    <Chart
      label={t.heatMap}
      height={Math.min(sources.length * 30, 480) + 100}
      inputs={[links[0], links.length, chosen]}
      onPick={({ dataIndex }) => {
        const { src, dst, transport } = links[dataIndex] ?? {};
        setScope({ src, dst, transport });
      }}
      option={(palette) => ({
        grid: { bottom: 44 },
        xAxis: { ...axis(destinations, t.destination[0]), position: "top" },
        yAxis: { ...axis(sources, t.source[0]), inverse: true },
        visualMap: {
          min: 0,
          max: fastest,
          orient: "horizontal",
          left: "center",
          bottom: 0,
          padding: 10,
          itemWidth: 10,
          hoverLink: false,
          text: [formatBandwidth(fastest), "0"],
          textStyle: { color: palette.muted },
          inRange: { color: palette.ramp },
        },
        tooltip: tooltip("item", ({ dataIndex }) => {
          const link = links[dataIndex];
          return (
            link && {
              title: `${words.rankName(link.src ?? "?")} → ${words.rankName(link.dst ?? "?")}`,
              rows: [
                [t.bandwidth[0], formatBandwidth(link.bandwidth_gb_per_s)],
                [t.moved[0], formatBytes(link.size_bytes)],
                [t.transit[0], formatDuration(link.transit_ns)],
              ],
            }
          );
        }),
        series: {
          type: "heatmap",
          progressive: 0,
          itemStyle: { borderColor: palette.surface, borderWidth: side <= 64 ? 1 : 0 },
          emphasis: { itemStyle: { borderColor: palette.text, borderWidth: 1 } },
          label: {
            show: side <= MOST_LABELLED,
            fontSize: 10,
            formatter: ({ dataIndex }) => formatNumber(links[dataIndex]?.bandwidth_gb_per_s),
          },
          data: links.map((link) => ({
            value: [String(link.dst), String(link.src), link.bandwidth_gb_per_s],
            label: {
              color: link.bandwidth_gb_per_s > 0.6 * fastest ? palette.surface : palette.text,
            },
            itemStyle:
              link === chosen || link.is_slow
                ? { borderColor: link.is_slow ? palette.vermilion : palette.text, borderWidth: 2 }
                : {},
          })),
        },
      })}
    />
  );
}

function Matrix({ path, links }: { path: string; links: Link[] }) {
  const { params } = useRoute();
  const isChosen = ({ src, dst }: Link) =>
    `${src}` === params.get("src") && `${dst}` === params.get("dst");
  const used = [...new Set(links.flatMap((link) => link.transport ?? []))];
  const transports = used.sort(
    (a, b) => Number(a === "LOCAL") - Number(b === "LOCAL") || a.localeCompare(b),
  );
  const transport =
    transports.find((name) => name === params.get("transport")) ??
    links.find(isChosen)?.transport ??
    transports[0];
  if (!transport) return <Empty title={t.noTasks}>{t.noTasksWhy}</Empty>;

  const shown = links.filter(
    (link) => link.transport === transport && link.src !== null && link.dst !== null,
  );
  const column = columnsOf<Link>();
  return (
    <div class="columns">
      <Card
        title={t.heatMap}
        note={<Explain text={t.transport[1]}>{`${transport}, GB/s`}</Explain>}
        controls={
          <Segmented
            label={t.transport[0]}
            value={transport}
            choices={transports.map((name) => [name, name])}
            onChange={(to) => setScope({ transport: to, src: null, dst: null })}
          />
        }
      >
        <HeatMap links={shown} chosen={shown.find(isChosen)} />
      </Card>
      <DataTable<Link>
        id="links"
        title={t.linkTable(transport)}
        path={path}
        query={{ transport }}
        sort="bandwidth_gb_per_s"
        search={false}
        pageSize={16}
        columns={[
          column.text("src", t.source, words.rankName),
          column.text("dst", t.destination, words.rankName),
          column.bytes("size_bytes", t.moved),
          column.duration("transit_ns", t.transit),
          {
            ...column.percent("relative_speed", t.relativeSpeed),
            cell: (link) => (
              <>
                {link.is_slow && <Badge tone="danger">{t.slow}</Badge>}{" "}
                {formatPercent(link.relative_speed)}
              </>
            ),
          },
          column.bandwidth("bandwidth_gb_per_s", t.bandwidth, { bar: true }),
        ]}
        link={({ src, dst }) => hrefWith({ src, dst, transport })}
        selected={isChosen}
        empty={null}
      />
    </div>
  );
}

export function Links({ run }: { run: string }) {
  const path = `${runPath(run)}/cluster/links`;
  const links = useFetchAll<Link>(path);
  return <Loaded from={links}>{(rows) => <Matrix path={path} links={rows} />}</Loaded>;
}
