// Draws who waits for whom. Arrows lead left, to the culprits.
import { useMemo } from "preact/hooks";
import type { HangRank, HangWait } from "#api";
import { words } from "../../components/words";
import { hrefWith } from "../../kit/router";
import { rankRanges } from "../shared/rankNames";
import { type WaitNode, waitGraph } from "./graph";
import { callName, t } from "./text";
import "./hang.css";

const [WIDTH, HEIGHT, ACROSS, DOWN, MARGIN] = [290, 46, 350, 58, 44];
const MOST_NODES = 120;

const leftOf = (node: WaitNode) => MARGIN + node.depth * ACROSS;
const middleOf = (node: WaitNode) => node.row * DOWN + HEIGHT / 2;

function arrow(from: WaitNode, to: WaitNode): string {
  const [x, y] = [leftOf(from), middleOf(from)];
  if (to.depth < from.depth) {
    const end = leftOf(to) + WIDTH;
    return `M${x} ${y}C${x - 30} ${y} ${end + 40} ${middleOf(to)} ${end} ${middleOf(to)}`;
  }
  const [start, end] = [y + 8, middleOf(to) - 8];
  const bend = to.row > from.row ? 30 : 52;
  return `M${x} ${start}C${x - bend} ${start} ${leftOf(to) - bend} ${end} ${leftOf(to)} ${end}`;
}

export function WaitGraph({ ranks, waits }: { ranks: HangRank[]; waits: HangWait[] }) {
  const all = useMemo(() => waitGraph(ranks, waits), [ranks, waits]);
  const nodes = all.slice(0, MOST_NODES);
  const width = Math.max(0, ...nodes.map(leftOf)) + WIDTH;
  const height = Math.max(0, ...nodes.map(middleOf)) + HEIGHT / 2;
  return (
    <div class="card-body">
      <div class="waits" style={{ height: `${height + 16}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          <marker
            id="tip"
            viewBox="0 0 8 8"
            refX="8"
            refY="4"
            markerWidth="7"
            markerHeight="7"
            orient="auto"
          >
            <path class="tip" d="M0 0L8 4L0 8z" />
          </marker>
          {nodes.flatMap((from) =>
            nodes
              .filter((to) => from.awaited.has(to))
              .map((to) => (
                <path key={arrow(from, to)} d={arrow(from, to)} marker-end="url(#tip)" />
              )),
          )}
        </svg>
        {nodes.map((node) => {
          const { rank, role, is_waiting, artifact } = node.first;
          const state = is_waiting ? callName(node.first) : artifact ? t.notWaiting : t.noRecord;
          return (
            <a
              key={rank}
              class={role}
              href={hrefWith({ rank })}
              title={state}
              style={{ left: leftOf(node), top: node.row * DOWN, width: WIDTH, height: HEIGHT }}
            >
              <strong>{words.rankName(rankRanges(node.ranks))}</strong>
              <span class="muted">{state}</span>
            </a>
          );
        })}
      </div>
      {all.length > nodes.length && words.firstOf(nodes.length, all.length)}
    </div>
  );
}
