// Bandwidth against message size: small messages cannot fill a link.
import type { CommunicationSummary, PacketSize } from "#api";
import { Chart, Legend } from "../../chart/Chart";
import { tooltip, valueAxis } from "../../chart/options";
import { Empty } from "../../components/Status";
import { formatBandwidth, formatBytes, formatCount, formatDuration } from "../../kit/format";
import { t } from "./text";

/** SDMA is left out: it is the sum of HCCS, PCIE and SIO. Shapes repeat what colours say. */
const CHANNELS = [
  { term: ["HCCS"], color: "teal", symbol: "circle" },
  { term: ["RDMA"], color: "violet", symbol: "diamond" },
  { term: ["PCIE"], color: "green", symbol: "rect" },
  { term: ["SIO"], color: "pink", symbol: "triangle" },
] as const;

function Dots({ sizes }: { sizes: PacketSize[] }) {
  const longest = Math.max(1, ...sizes.map((size) => size.transit_ns));
  const channels = CHANNELS.map((channel) => ({
    ...channel,
    dots: sizes.filter((size) => size.channel === channel.term[0] && size.size_bytes > 0),
  })).filter(({ dots }) => dots.length > 0);
  if (channels.length === 0) return <Empty title={t.noTasks}>{t.noTasksWhy}</Empty>;
  return (
    <>
      <Chart
        label={t.bySize}
        height={246}
        inputs={[sizes]}
        option={(palette) => ({
          grid: { right: 24 },
          // The axis holds log2 of the size, which puts its ticks at round binary sizes.
          xAxis: {
            ...valueAxis((power) => formatBytes(2 ** power)),
            minInterval: 1,
            splitNumber: 6,
            min: ({ min }) => Math.max(0, Math.floor(min) - 1),
            max: ({ max }) => Math.ceil(max) + 1,
          },
          yAxis: valueAxis(formatBandwidth),
          tooltip: tooltip("item", ({ seriesIndex = 0, dataIndex }) => {
            const size = channels[seriesIndex]?.dots[dataIndex];
            return (
              size && {
                title: `${size.channel} · ${formatBytes(size.size_bytes)}`,
                rows: [
                  [t.bandwidth[0], formatBandwidth(size.bandwidth_gb_per_s)],
                  [t.packets, formatCount(size.packets)],
                  [t.transit[0], formatDuration(size.transit_ns)],
                ],
              }
            );
          }),
          series: channels.map(({ color, symbol, dots }) => ({
            type: "scatter",
            symbol,
            color: palette[color],
            cursor: "default",
            data: dots.map((size) => ({
              value: [Math.log2(size.size_bytes), size.bandwidth_gb_per_s],
              symbolSize: 7 + 13 * Math.sqrt(size.transit_ns / longest),
            })),
          })),
        })}
      />
      <Legend items={channels} />
    </>
  );
}

export function SizeChart({ sizes, size_count }: CommunicationSummary) {
  return (
    <>
      <Dots sizes={sizes} />
      {size_count > sizes.length && <p class="legend">{t.mostSizes(formatCount(sizes.length))}</p>}
    </>
  );
}
