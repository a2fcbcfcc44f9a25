// Draws a graph of boxes in a frame that scrolls, drags and zooms.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { OpView } from "#api";
import { Legend, type LegendItem } from "../../chart/Chart";
import { formatCount } from "../../kit/format";
import type { Token } from "../../kit/theme";
import { BOX, curveThrough, layOut, type Point } from "./layout";
import { t } from "./text";

const LONGEST_LINE = 22;
const READABLE_SCALE = 0.7;
const ZOOM_STEP = 1.3;

export interface Box {
  key: string;
  title: string;
  note: string;
  /** The shares of its colours. The largest tints it. */
  tints: [color: Token, weight: number][];
  /** Boxes of one group are framed together. */
  group?: string;
  isCritical: boolean;
  isFolded?: boolean;
  onPick: () => void;
}

const cut = (text: string) =>
  text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE - 1)}…` : text;

function pressable(label: string, act: () => void) {
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    act();
  };
  return { role: "button" as const, tabindex: 0, "aria-label": label, onClick: act, onKeyDown };
}

function Node({
  box,
  at,
  hidden,
  selected,
}: {
  box: Box;
  at?: Point;
  hidden: number;
  selected: boolean;
}) {
  const tints = [...box.tints].sort((a, b) => b[1] - a[1]);
  const total = tints.reduce((sum, [, weight]) => sum + weight, 0) || 1;
  let left = 0;
  return (
    <g
      class={`node${box.isCritical ? " critical" : ""}${selected ? " selected" : ""}`}
      transform={`translate(${at?.x},${at?.y})`}
      {...pressable(`${box.title}, ${box.note}`, box.onPick)}
    >
      <title>{`${box.title}\n${box.note}`}</title>
      {box.isFolded && <rect class="back" x={4} y={-4} rx={4} {...BOX} />}
      <rect class="back" rx={4} {...BOX} />
      <rect class="tint" rx={4} {...BOX} style={{ fill: `var(--${tints[0]?.[0] ?? "grey"})` }} />
      {tints.map(([color, weight]) => {
        const width = (BOX.width * weight) / total;
        left += width;
        return (
          <rect
            key={color}
            x={left - width}
            y={BOX.height - 4}
            width={width}
            height={4}
            style={{ fill: `var(--${color})` }}
          />
        );
      })}
      <rect class="outline" rx={4} {...BOX} />
      <text x={7} y={16}>
        {cut(box.title)}
      </text>
      <text x={7} y={31} class="note">
        {cut(box.note)}
      </text>
      {hidden > 0 && <text x={BOX.width} y={-2} class="more">{`+${hidden}`}</text>}
    </g>
  );
}

interface DiagramProps<Item> {
  view: Omit<OpView, "nodes"> & { nodes: Item[] };
  boxOf: (node: Item) => Box;
  /** The key of a box to mark, and of the one to keep in sight. */
  selected?: string;
  centre?: string;
  legend: readonly LegendItem[];
  groupName?: (group: string) => string;
  onCloseGroup?: (group: string) => void;
  /** Goes beside the drawing. */
  children?: ComponentChildren;
}

export function Diagram<Item extends { hidden_edges: number }>(props: DiagramProps<Item>) {
  const { view, selected, centre = selected } = props;
  const boxes = view.nodes.map(props.boxOf);
  const layout = useMemo(() => layOut(boxes, view.edges), [view]);
  const stage = useRef<HTMLDivElement>(null);
  const [scale, setScale] = useState(1);
  const middle = useRef<Point | null>(null);

  const fitting = () => {
    const { clientWidth = 1, clientHeight = 1 } = stage.current ?? {};
    return Math.min(1, clientWidth / layout.width, clientHeight / layout.height);
  };
  const zoom = (to: number) => {
    const {
      scrollLeft = 0,
      scrollTop = 0,
      clientWidth = 0,
      clientHeight = 0,
    } = stage.current ?? {};
    middle.current = {
      x: (scrollLeft + clientWidth / 2) / scale,
      y: (scrollTop + clientHeight / 2) / scale,
    };
    setScale(Math.min(2, Math.max(fitting(), to)));
  };
  useLayoutEffect(() => {
    const at =
      layout.corners[
        Math.max(
          0,
          boxes.findIndex(({ key }) => key === centre),
        )
      ];
    middle.current = at ? { x: at.x + BOX.width / 2, y: at.y + BOX.height / 2 } : null;
    setScale(Math.max(READABLE_SCALE, fitting()));
  }, [layout]);
  useLayoutEffect(() => {
    const [frame, at] = [stage.current, middle.current];
    if (frame && at)
      frame.scrollTo(at.x * scale - frame.clientWidth / 2, at.y * scale - frame.clientHeight / 2);
  }, [layout, scale]);

  const drag = (event: PointerEvent) => {
    if (event.buttons === 1 && event.pointerType === "mouse") {
      stage.current?.scrollBy(-event.movementX, -event.movementY);
    }
  };
  const edgeClass = (ends: number[]) => {
    if (ends.some((end) => boxes[end]?.key === selected)) return "edge selected";
    return ends.every((end) => boxes[end]?.isCritical) ? "edge critical" : "edge";
  };
  return (
    <div class="diagram">
      <div class="diagram-body">
        <div ref={stage} class="diagram-stage" onPointerMove={drag}>
          <svg
            width={Math.floor(layout.width * scale)}
            height={Math.floor(layout.height * scale)}
            viewBox={`0 0 ${layout.width} ${layout.height}`}
            aria-label={t.graph}
          >
            <marker
              id="diagram-arrow"
              viewBox="0 0 8 8"
              refX={8}
              refY={4}
              markerWidth={7}
              markerHeight={7}
              markerUnits="userSpaceOnUse"
              orient="auto"
            >
              <path d="M0 0 8 4 0 8z" />
            </marker>
            {layout.frames.map(({ group, ...frame }) => {
              const name = props.groupName?.(group) ?? group;
              return (
                <g key={group} class="frame">
                  <rect rx={6} {...frame} />
                  <text
                    x={frame.x + 4}
                    y={frame.y - 4}
                    {...pressable(t.fold(name), () => props.onCloseGroup?.(group))}
                  >
                    {`− ${name}`}
                  </text>
                </g>
              );
            })}
            {view.edges.map((ends, i) => (
              <path
                key={ends.join()}
                class={edgeClass(ends)}
                d={curveThrough(layout.routes[i] ?? [])}
              />
            ))}
            {boxes.map((box, i) => (
              <Node
                key={box.key}
                box={box}
                at={layout.corners[i]}
                hidden={view.nodes[i]?.hidden_edges ?? 0}
                selected={box.key === selected}
              />
            ))}
          </svg>
        </div>
        {props.children}
      </div>
      <footer>
        <Legend items={[...props.legend, { term: t.onCriticalPath, color: "danger" }]} />
        <span class="muted spacer">
          {view.total_nodes > boxes.length &&
            t.partial(formatCount(boxes.length), formatCount(view.total_nodes))}
        </span>
        <button
          type="button"
          class="button quiet"
          aria-label={t.zoomOut}
          onClick={() => zoom(scale / ZOOM_STEP)}
        >
          −
        </button>
        <button
          type="button"
          class="button quiet"
          aria-label={t.zoomIn}
          onClick={() => zoom(scale * ZOOM_STEP)}
        >
          +
        </button>
        <button type="button" class="button quiet" onClick={() => zoom(0)}>
          {t.fit}
        </button>
      </footer>
    </div>
  );
}
