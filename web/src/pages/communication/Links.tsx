// The link matrix in global ranks. Each transport has its own picture, since an RDMA link is not
// slow for being slower than an HCCS one.
import type { ClusterLink } from "#api";
import { Chart } from "../../chart/Chart";
import { tooltip } from "../../chart/options";
import { Segmented } from "../../components/Controls";
import { columnsOf } from "../../components/columns";
import { DataTable } from "../../components/DataTable";
import { Explain } from "../../components/Explain";
import { Badge, Card } from "../../components/Layout";
import { Empty, Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { getAll, getJson, runPath } from "../../kit/api";
import { useLoad } from "../../kit/fetch";
import {
  formatBandwidth,
  formatBytes,
  formatDuration,
  formatNumber,
  formatPercent,
  UNKNOWN,
} from "../../kit/format";
import type { Query } from "../../kit/query";
import { hrefWith, useRoute } from "../../kit/router";
import type { List, PageProps } from "../../kit/types";
import { setScope } from "../shared/Scope";
import { t } from "./text";

/** Up to this many ranks a cell has room for its figure. */
const MOST_LABELLED = 16;
/** Beyond this many, the whole matrix would be dust. */
const MOST_IN_FULL = 64;

const TRANSPORTS = ["HCCS", "RDMA", "PCIE", "SIO", "UB", "SDMA", "LOCAL"];

function ranksOf(links: readonly ClusterLink[], end: "src" | "dst"): number[] {
  return [...new Set(links.flatMap((link) => link[end] ?? []))].sort((a, b) => a - b);
}

/** The time of a tiny message is all latency, so its bandwidth says nothing of the link. */
const isMeasured = (link: ClusterLink) => link.usual_gb_per_s !== null;

function HeatMap({ links, chosen }: { links: ClusterLink[]; chosen: ClusterLink | undefined }) {
  const [sources, destinations] = [ranksOf(links, "src"), ranksOf(links, "dst")];
  const fastest = links
    .filter(isMeasured)
    .reduce((most, link) => Math.max(most, link.bandwidth_gb_per_s ?? 0), 0);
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
      inputs={[links, chosen]}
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
              title: `${words.rankName(link.src)} → ${words.rankName(link.dst)}`,
              rows: [
                [
                  t.bandwidth[0],
                  isMeasured(link) ? formatBandwidth(link.bandwidth_gb_per_s) : t.tinyMessages,
                ],
                [t.moved[0], formatBytes(link.size_bytes)],
                [t.transit[0], formatDuration(link.transit_ns)],
              ],
            }
          );
        }),
        series: {
          type: "heatmap",
          progressive: 0,
          itemStyle: { borderColor: palette.surface, borderWidth: side <= MOST_IN_FULL ? 1 : 0 },
          emphasis: { itemStyle: { borderColor: palette.text, borderWidth: 1 } },
          label: {
            show: side <= MOST_LABELLED,
            fontSize: 10,
            formatter: ({ dataIndex }) => {
              const link = links[dataIndex];
              return link && isMeasured(link) ? formatNumber(link.bandwidth_gb_per_s) : UNKNOWN;
            },
          },
          data: links.map((link) => ({
            value: [String(link.dst), String(link.src), link.bandwidth_gb_per_s],
            label: {
              color:
                isMeasured(link) && (link.bandwidth_gb_per_s ?? 0) > 0.6 * fastest
                  ? palette.surface
                  : palette.text,
            },
            visualMap: isMeasured(link) ? undefined : false,
            itemStyle: {
              ...(isMeasured(link) ? {} : { color: palette.surface }),
              ...(link === chosen || link.is_slow
                ? { borderColor: link.is_slow ? palette.vermilion : palette.text, borderWidth: 2 }
                : {}),
            },
          })),
        },
      })}
    />
  );
}

interface Matrix {
  transports: string[];
  transport: string;
  /** Of that transport; in a large run, only those from the ranks around the one that matters. */
  links: ClusterLink[];
  isPart: boolean;
}

/** Null if there is no link at all. */
async function loadMatrix(
  path: string,
  params: URLSearchParams,
  isLarge: boolean,
  signal: AbortSignal,
): Promise<Matrix | null> {
  const slowest = async (query: Query) =>
    (await getJson<List<ClusterLink>>(path, { ...query, sort: "relative_speed", limit: 1 }, signal))
      .items[0];
  const [src, dst, wanted] = ["src", "dst", "transport"].map((key) => params.get(key));
  const [chosen, ...found] = await Promise.all([
    src && dst ? slowest({ src, dst, transport: wanted }) : undefined,
    ...TRANSPORTS.map((transport) => slowest({ transport })),
  ]);
  const slowestOfEach = found.filter((link) => link !== undefined);
  const focus =
    chosen ??
    slowestOfEach.find((link) => link.transport === wanted) ??
    slowestOfEach.find((link) => link.is_slow) ??
    slowestOfEach[0];
  if (!focus?.transport) return null;

  const first = Math.floor((focus.src ?? 0) / MOST_LABELLED) * MOST_LABELLED;
  const around = Array.from({ length: MOST_LABELLED }, (_, place) => first + place);
  const links = await getAll<ClusterLink>(
    path,
    { transport: focus.transport, src: isLarge ? around.join() : null },
    signal,
  );
  // Outlined cells go last, so that no neighbour is drawn over an outline.
  const isOutlined = (link: ClusterLink) => Number(link.is_slow || isChosen(link, params));
  return {
    transports: slowestOfEach.flatMap((link) => link.transport ?? []),
    transport: focus.transport,
    links: links
      .filter((link) => link.src !== null && link.dst !== null)
      .sort((a, b) => isOutlined(a) - isOutlined(b)),
    isPart: isLarge,
  };
}

function isChosen({ src, dst }: ClusterLink, params: URLSearchParams): boolean {
  return `${src}` === params.get("src") && `${dst}` === params.get("dst");
}

function MatrixView({ path, transports, transport, links, isPart }: Matrix & { path: string }) {
  const { params } = useRoute();
  const column = columnsOf<ClusterLink>();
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
        <HeatMap links={links} chosen={links.find((link) => isChosen(link, params))} />
        {!links.every(isMeasured) && <p class="legend">{`${UNKNOWN} ${t.tinyMessagesWhy}`}</p>}
        {isPart && <p class="legend">{t.partOfMatrix}</p>}
      </Card>
      <DataTable<ClusterLink>
        id="links"
        title={t.linkTable(transport)}
        path={path}
        query={{ transport }}
        sort={
          links.some((link) => link.relative_speed !== null) ? "relative_speed" : "usual_gb_per_s"
        }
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
          {
            ...column.bandwidth("bandwidth_gb_per_s", t.bandwidth),
            cell: (link) =>
              isMeasured(link) ? (
                formatBandwidth(link.bandwidth_gb_per_s)
              ) : (
                <span class="muted">{t.tinyMessages}</span>
              ),
            bar: (link) => (isMeasured(link) ? (link.bandwidth_gb_per_s ?? 0) : 0),
          },
        ]}
        link={({ src, dst }) => hrefWith({ src, dst, transport })}
        selected={(link) => isChosen(link, params)}
        empty={null}
      />
    </div>
  );
}

export function Links({ run, captures }: PageProps) {
  const path = `${runPath(run.id)}/cluster/links`;
  const { params } = useRoute();
  const key = ["src", "dst", "transport"].map((name) => params.get(name)).join();
  const matrix = useLoad(key, (signal) =>
    loadMatrix(path, params, captures.length > MOST_IN_FULL, signal),
  );
  return (
    <Loaded from={matrix}>
      {(loaded) =>
        loaded ? (
          <MatrixView path={path} {...loaded} />
        ) : (
          <Empty title={t.noTasks}>{t.noTasksWhy}</Empty>
        )
      }
    </Loaded>
  );
}
