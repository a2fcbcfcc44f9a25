// The column of track names, with the filter above it.

import type { Process } from "#api";
import { Search } from "../../components/Controls";
import { Icon, IconButton } from "../../components/Icon";
import { formatCount, formatDuration, signed } from "../../kit/format";
import { useStore } from "../../kit/store";
import { isCaptureOpen, LANE_PX, type Lane } from "../model/lanes";
import { clearTop, HEADER_PX, type Placed, place, STEPS_PX } from "../model/layout";
import { t } from "../text";
import type { Timeline } from "../timeline";
import { useCaptureName } from "./context";

/** Opening more at once would load and lay out every track of a very large run. */
const MAX_OPENED_AT_ONCE = 64;
const INDENT_PX = 11;

export const processName = (process: Process | undefined) =>
  process?.name || t.process(process?.pid ?? "");

/** The name, and a quieter note beside it. */
function labelOf(lane: Lane, captureName: string, pinned: boolean): [string, string] {
  const { capture, process, tracks } = lane;
  const [track] = tracks;
  const offset = capture.clock_offset_ns;
  switch (lane.kind) {
    case "capture":
      if (!capture.first_ns) return [captureName, t.tablesOnly];
      return [captureName, offset ? t.clockShift(signed(formatDuration)(-offset)) : ""];
    case "process":
      return [processName(process), process?.labels ?? ""];
    case "counters":
      return [t.counters, lane.open ? "" : formatCount(tracks.length)];
    case "planes":
      return [t.planes, lane.open ? "" : formatCount(tracks.length)];
    default: {
      const note = pinned
        ? `${captureName} · ${processName(process)}`
        : t.threads[track?.role ?? ""];
      return [track?.name ?? "", note ?? ""];
    }
  }
}

interface LaneNameProps {
  timeline: Timeline;
  placed: Placed;
  /** Of the box that holds it, and of the part of that box that is not covered. */
  top: number;
  clear: number;
}

function LaneName({ timeline, placed, top, clear }: LaneNameProps) {
  const { lane, y, fixed } = placed;
  const [name, note] = labelOf(lane, useCaptureName()(lane.capture), fixed === "pinned");
  const pinned = timeline.state.value.pinned.includes(lane.key);
  const title = lane.kind === "capture" ? lane.capture.path : name;
  const hint = lane.kind === "capture" && lane.capture.clock_offset_ns ? t.clockShiftWhy : note;
  const text = (
    <span title={hint ? `${title}\n${hint}` : title}>
      {name} <small>{note}</small>
    </span>
  );
  // The name of a tall track stays in sight for as long as the track does.
  const isTall = !fixed && lane.kind !== "capture";
  const paddingTop = isTall ? Math.max(0, Math.min(clear - y, lane.height - LANE_PX)) : 0;
  const paddingLeft = 4 + lane.depth * INDENT_PX;
  const style = { top: y - top, height: lane.height, paddingTop, paddingLeft };
  return (
    <div class={`tl-lane ${lane.kind}`} style={style}>
      {lane.open === undefined ? (
        <div class="tl-name">{text}</div>
      ) : (
        <button
          type="button"
          class="tl-name"
          aria-expanded={lane.open}
          onClick={() => timeline.toggle(lane)}
        >
          <Icon name={lane.open ? "down" : "right"} />
          {text}
        </button>
      )}
      {lane.kind === "track" && (
        <button
          type="button"
          class="tl-pin"
          title={pinned ? t.unpin(name) : t.pin(name)}
          aria-pressed={pinned}
          onClick={() => timeline.togglePin(lane.key)}
        >
          <Icon name="pin" />
        </button>
      )}
    </div>
  );
}

function Corner({ timeline }: { timeline: Timeline }) {
  const state = useStore(timeline.state);
  const steps = useStore(timeline.steps);
  const captures = timeline.tree.value;
  const open = captures.filter((capture) => isCaptureOpen(captures, capture, state));
  const closing = open.length > 0 || captures.length > MAX_OPENED_AT_ONCE;
  const ids = (closing ? open : captures).map(({ capture }) => capture);
  const setFilter = (filter: string) => {
    // A group closed by hand would hide what the filter has found.
    const toggled = new Map(
      [...timeline.state.value.toggled].filter(([, isOpen]) => isOpen || !filter),
    );
    timeline.update({ filter, toggled });
    timeline.scrollTo(0);
  };
  return (
    <div class="tl-corner" style={{ height: HEADER_PX }}>
      <div>
        <Search label={t.filter} value={state.filter} onChange={setFilter} />
        <IconButton
          icon={closing ? "collapse" : "expand"}
          label={closing ? t.collapseAll : t.expandAll}
          onClick={() => timeline.setOpen(ids, !closing)}
        />
      </div>
      <small style={{ height: STEPS_PX }}>
        {steps ? steps.length > 0 && t.steps : t.crowdedSteps}
      </small>
    </div>
  );
}

function Lanes({ timeline }: { timeline: Timeline }) {
  const layout = useStore(timeline.layout);
  const placed = place(layout, useStore(timeline.scroll));
  const clear = clearTop(layout, placed);
  const group = (pinned: boolean, top: number, bottom: number) => (
    <div class={pinned ? "tl-lanes pinned" : "tl-lanes"} style={{ top, height: bottom - top }}>
      {placed
        .filter(({ fixed }) => (fixed === "pinned") === pinned)
        .sort((a, b) => a.y - b.y)
        .map((at) => (
          <LaneName key={at.lane.key} timeline={timeline} placed={at} top={top} clear={clear} />
        ))}
    </div>
  );
  return (
    <>
      {group(true, HEADER_PX, layout.top)}
      {group(false, layout.top, layout.bottom)}
    </>
  );
}

export function Names({ timeline }: { timeline: Timeline }) {
  return (
    <section class="tl-names" aria-label={t.tracks}>
      <Corner timeline={timeline} />
      <Lanes timeline={timeline} />
    </section>
  );
}
