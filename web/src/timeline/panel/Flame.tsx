// A flame graph, roots at the top. A click widens a box; a double click goes to one of its slices.

import { formatCount, formatDuration, formatPercent } from "../../kit/format";
import { useStore } from "../../kit/store";
import { theme } from "../../kit/theme";
import { colorOf, cssColor, INK } from "../draw/colors";
import { type FlameNode, flameBoxes, flameNodeAt, flamePath } from "../model/totals";
import { selectSlice } from "../selection";
import { t } from "../text";
import type { Timeline } from "../timeline";

const ROW_PX = 18;
/** Of the graph's width: about two pixels. */
const LEAST_WIDTH = 0.0015;

export function Flame({
  timeline,
  root,
  filter,
}: {
  timeline: Timeline;
  root: FlameNode;
  filter: string;
}) {
  const focus = flameNodeAt(root, useStore(timeline.state).flameFocus);
  const widen = (node: FlameNode) => {
    if (node === focus) return;
    timeline.checkpoint();
    timeline.update({ flameFocus: flamePath(node) });
  };
  const boxes = flameBoxes(focus, LEAST_WIDTH);
  for (let node = focus.parent; node; node = node.parent)
    boxes.unshift({ node, left: 0, width: 1 });
  const depth = boxes.reduce((deepest, { node }) => Math.max(deepest, node.depth), 0);
  return (
    <div class="tl-flame" style={{ height: (depth + 1) * ROW_PX }}>
      {boxes.map(({ node, left, width }) => {
        const name = node === root ? t.everything : node.name;
        const [total, self] = [node.total_ns, node.self_ns].map(formatDuration);
        const figures = [
          `${t.total[0]} ${total} (${formatPercent(node.total_ns / root.total_ns)})`,
          `${t.self[0]} ${self}`,
          `× ${formatCount(node.count)}`,
        ];
        const faint =
          node.depth < focus.depth || !name.toLowerCase().includes(filter.toLowerCase());
        const colors = node !== root && {
          background: cssColor(colorOf(name, theme.value)),
          color: INK,
        };
        return (
          <button
            key={node}
            type="button"
            class={faint ? "faint" : undefined}
            title={`${name}\n${figures.join(" · ")}`}
            style={{
              top: node.depth * ROW_PX,
              left: `${left * 100}%`,
              width: `${width * 100}%`,
              ...colors,
            }}
            onClick={() => widen(node)}
            onDblClick={() =>
              node !== root && selectSlice(timeline, node.capture, node.slice, "reveal")
            }
          >
            {width > 0.015 && `${name} · ${total}`}
          </button>
        );
      })}
    </div>
  );
}
