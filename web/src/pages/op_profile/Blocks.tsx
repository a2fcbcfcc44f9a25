// The time of each block on one kind of core, with the starved ones marked.
import type { OpBlock, OpProfileSide } from "#api";
import { Chart, Legend } from "../../chart/Chart";
import { SLIDER_HEIGHT, tooltip, valueAxis, zoomSlider } from "../../chart/options";
import { Card } from "../../components/Layout";
import { Loaded } from "../../components/Status";
import { useFetchAll } from "../../kit/fetch";
import { formatNumber } from "../../kit/format";
import { formatMicros } from "../kernels/parts";
import type { SideName } from "./profile";
import { t } from "./text";

const PIPES = ["cube", "vec", "scalar", "mte1", "mte2", "mte3", "fixpipe"] as const;
const MOST_WITHOUT_ZOOM = 128;
/** A starved block's true bar would be invisible. */
const STARVED_PIXELS = 4;

interface BarsProps {
  label: string;
  blocks: OpBlock[];
  zoomKey: string;
  topUs?: number;
}

function Bars({ label, blocks, zoomKey, topUs }: BarsProps) {
  const zoomed = blocks.length > MOST_WITHOUT_ZOOM;
  const hasSeveralRows = new Set(blocks.map((block) => block.block_id)).size < blocks.length;
  const name = ({ block_id, sub_block_id }: OpBlock) =>
    hasSeveralRows ? `${block_id ?? "?"}/${sub_block_id ?? ""}` : `${block_id ?? "?"}`;
  return (
    <Chart
      label={label}
      height={200}
      inputs={[blocks, topUs]}
      zoomKey={zoomed ? zoomKey : undefined}
      option={(palette) => ({
        grid: { bottom: zoomed ? SLIDER_HEIGHT : 4 },
        xAxis: { type: "category", data: blocks.map(name) },
        yAxis: { ...valueAxis(formatMicros), max: topUs },
        dataZoom: zoomed ? zoomSlider(palette) : [],
        tooltip: tooltip("axis", ({ dataIndex }) => {
          const block = blocks[dataIndex];
          if (!block) return undefined;
          const pipes = PIPES.filter((pipe) => block[`${pipe}_us`] !== null);
          return {
            title: `Block ${name(block)}`,
            rows: [
              [t.working[0], formatMicros(block.time_us)],
              ...pipes.map((pipe) => [pipe, formatMicros(block[`${pipe}_us`])] as const),
            ],
          };
        }),
        series: {
          type: "bar",
          silent: true,
          progressive: 0,
          barMaxWidth: 40,
          barMinHeight: STARVED_PIXELS,
          barCategoryGap: zoomed ? "0%" : "20%",
          data: blocks.map(({ time_us, is_starved }) => ({
            value: time_us,
            itemStyle: { color: is_starved ? palette.vermilion : palette.blue },
          })),
        },
      })}
    />
  );
}

interface BlocksProps {
  path: string;
  name: SideName;
  side: OpProfileSide;
  /** The end of the axis, which profiles side by side must share. */
  topUs?: number;
}

export function Blocks({ path, name, side, topUs }: BlocksProps) {
  const blocks = useFetchAll<OpBlock>(`${path}/blocks`, { side: name });
  const title = t.blocks(t.sides[name]);
  return (
    <Card title={title} note={t.blocksNote(side.rows, formatNumber(side.imbalance))}>
      <Loaded from={blocks}>
        {(rows) => <Bars label={title} blocks={rows} zoomKey={`${name}.zoom`} topUs={topUs} />}
      </Loaded>
      {side.starved > 0 && (
        <Legend
          items={[
            { term: t.working, color: "blue" },
            { term: [`${t.starved[0]}: ${side.starved}`, t.starved[1]], color: "vermilion" },
          ]}
        />
      )}
    </Card>
  );
}
