// The streams of a task graph as lanes, with the mouse and keys of the timeline.
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { LabelFitter } from "../../kit/label_fitter";
import { setParams, useRoute } from "../../kit/router";
import { usePalette } from "../../kit/theme";
import { wheelMove } from "../../kit/wheel";
import type { Graph, View } from "./graph";
import {
  at,
  clampView,
  extentOf,
  laneOf,
  nameOf,
  neighbourOf,
  nodeAt,
  TASK_UNITS,
  zoomView,
} from "./graph";
import { GUTTER, LANE_HEIGHT, paint } from "./paint";
import { t } from "./text";

const MAX_HEIGHT = 8 * LANE_HEIGHT;
const READABLE_SCALE = 84 / TASK_UNITS;
const REST_MS = 250;
const ARROWS: Readonly<Record<string, [along: number, across: number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

interface LanesProps {
  graph: Graph;
  selected: number | null;
  onSelect: (place: number | null) => void;
}

function parseView(text: string | null): View | null {
  const [left = Number.NaN, scale = Number.NaN] = (text ?? "").split(",").map(Number);
  return Number.isFinite(left) && scale > 0 ? { left, scale } : null;
}

export function Lanes({ graph, selected, onSelect }: LanesProps) {
  const frame = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const drag = useRef<{ x: number; left: number; hasMoved: boolean } | null>(null);
  const timer = useRef(0);
  const palette = usePalette();
  const saved = useRoute().params.get("view");
  const [moved, setMoved] = useState<View | null>(null);
  const [width, setWidth] = useState(0);
  const [top, setTop] = useState(0);
  const extent = useMemo(() => extentOf(graph), [graph]);
  const room = Math.max(width - GUTTER, 1);
  const height = Math.min(graph.streams.length * LANE_HEIGHT, MAX_HEIGHT);
  // A small graph opens whole, and a large one at its start, where names can be read.
  const opening = { left: 0, scale: extent * READABLE_SCALE < 2 * room ? 0 : READABLE_SCALE };
  const view = clampView(moved ?? parseView(saved) ?? opening, extent, room);

  const move = (to: View) => {
    const { left, scale } = clampView(to, extent, room);
    setMoved({ left, scale });
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      setParams({ view: `${left.toFixed(1)},${scale.toPrecision(4)}` }, { replace: true });
      setMoved(null);
    }, REST_MS);
  };
  const zoom = (factor: number, pixel = room / 2) =>
    move(zoomView(view, factor, pixel, extent, room));
  const pan = (pixels: number) => move({ ...view, left: view.left + pixels / view.scale });

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setWidth(frame.current?.clientWidth ?? 0));
    if (frame.current) observer.observe(frame.current);
    return () => {
      observer.disconnect();
      clearTimeout(timer.current);
    };
  }, []);

  useEffect(() => {
    if (selected === null || width === 0 || !frame.current) return;
    const end = at(graph.nodes.end, selected);
    if (end <= view.left || at(graph.nodes.start, selected) >= view.left + room / view.scale) {
      move({ ...view, left: end - room / view.scale / 2 });
    }
    const laneTop = laneOf(graph, selected) * LANE_HEIGHT;
    frame.current.scrollTop = Math.min(laneTop, Math.max(top, laneTop + LANE_HEIGHT - height));
  }, [selected, graph, width > 0]);

  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!context || width === 0) return;
    context.canvas.width = Math.round(width * devicePixelRatio);
    context.canvas.height = Math.round(height * devicePixelRatio);
    context.scale(devicePixelRatio, devicePixelRatio);
    const labels = new LabelFitter((text) => context.measureText(text).width);
    paint(context, { graph, view, width, top, height, selected, palette, labels });
  });

  const under = ({ offsetX, offsetY }: MouseEvent) => {
    const lane = Math.floor((offsetY + top) / LANE_HEIGHT);
    const x = view.left + (offsetX - GUTTER) / view.scale;
    return offsetX < GUTTER ? null : nodeAt(graph, lane, x);
  };

  const onWheel = (event: WheelEvent) => {
    const wanted = wheelMove(event);
    if (!wanted) return;
    event.preventDefault();
    if ("widen" in wanted) zoom(1 / wanted.widen, event.offsetX - GUTTER);
    else pan(wanted.panPx);
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const arrow = ARROWS[event.key];
    const actions: Record<string, () => void> = {
      w: () => zoom(1.5),
      s: () => zoom(1 / 1.5),
      a: () => pan(-room / 5),
      d: () => pan(room / 5),
      f: () => move({ left: 0, scale: 0 }),
      Escape: () => onSelect(null),
    };
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || actions[event.key])) return;
    event.preventDefault();
    if (arrow) onSelect(selected === null ? 0 : neighbourOf(graph, selected, ...arrow));
    else actions[event.key]?.();
  };

  const onPointerMove = (event: PointerEvent) => {
    const held = drag.current;
    if (held && (held.hasMoved || Math.abs(event.clientX - held.x) > 3)) {
      held.hasMoved = true;
      move({ ...view, left: held.left - (event.clientX - held.x) / view.scale });
    } else if (canvas.current) {
      const place = under(event);
      canvas.current.title = (place !== null && nameOf(graph, place)) || "";
    }
  };

  return (
    <div
      ref={frame}
      class="lanes"
      style={{ height }}
      onScroll={(event) => setTop(event.currentTarget.scrollTop)}
    >
      <div style={{ height: graph.streams.length * LANE_HEIGHT }}>
        <canvas
          ref={canvas}
          style={{ width, height }}
          tabIndex={0}
          aria-label={t.lanesLabel}
          onWheel={onWheel}
          onKeyDown={onKeyDown}
          onPointerDown={(event) => {
            drag.current = { x: event.clientX, left: view.left, hasMoved: false };
            event.currentTarget.setPointerCapture(event.pointerId);
          }}
          onPointerMove={onPointerMove}
          onPointerUp={(event) => {
            if (drag.current && !drag.current.hasMoved) onSelect(under(event));
            drag.current = null;
          }}
          onPointerCancel={() => {
            drag.current = null;
          }}
        />
      </div>
    </div>
  );
}
