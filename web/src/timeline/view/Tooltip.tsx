// Says what the pointer rests on.

import type { ComponentChildren } from "preact";
import { words } from "../../components/words";
import { formatDuration } from "../../kit/format";
import { useStore } from "../../kit/store";
import { type Target, targetAt } from "../input/hover";
import { counterFormat } from "../model/counters";
import { lengthNs } from "../model/viewport";
import { t } from "../text";
import type { Timeline } from "../timeline";

const GAP_PX = 14;
/** Nearer than this to the right or the bottom, it goes on the other side of the pointer. */
const ROOM = { x: 380, y: 80 };

function describe(target: Target): [ComponentChildren, string] | undefined {
  switch (target.kind) {
    case "block": {
      const { block, lane, spot } = target;
      const length = formatDuration(lengthNs(block));
      const track = lane.kind === "planes" && lane.tracks.find(({ id }) => id === spot.track);
      const note = block.count > 1 ? t.merged(block.count, length) : length;
      return [block.name, track ? `${note} · ${track.name}` : note];
    }
    case "counter": {
      const { value, min, max, lane } = target;
      const name = lane.tracks[0]?.name ?? "";
      const format = counterFormat(name);
      return [format(value), min < max ? `${name} · ${format(min)} – ${format(max)}` : name];
    }
    case "activity": {
      const parts = Object.entries(target.percents).filter(([, percent]) => percent);
      const text = parts.map(([name, percent]) => `${t.activity[name]} ${percent}%`).join(" · ");
      return [text || t.idle, ""];
    }
    case "step":
      return [
        words.stepName(target.step.step),
        `${formatDuration(lengthNs(target.step))} · ${t.clickToZoom}`,
      ];
  }
}

function Tip({ timeline, x, y }: { timeline: Timeline; x: number; y: number }) {
  useStore(timeline.view);
  useStore(timeline.scroll);
  useStore(timeline.tiles.busy);
  const { width, height } = timeline.size.value;
  const text = describe(targetAt(timeline, { x, y }));
  if (!text) return null;
  const across =
    x > width - ROOM.x && x > ROOM.x ? { right: width - x + GAP_PX } : { left: x + GAP_PX };
  const down = y > height - ROOM.y ? { bottom: height - y + GAP_PX } : { top: y + GAP_PX };
  return (
    <div class="tl-tip" role="tooltip" style={{ ...across, ...down }}>
      <strong>{text[0]}</strong>
      <span class="muted">{text[1]}</span>
    </div>
  );
}

export function Tooltip({ timeline }: { timeline: Timeline }) {
  const pointer = useStore(timeline.pointer);
  const dragging = useStore(timeline.dragging);
  return pointer && !dragging ? <Tip timeline={timeline} {...pointer} /> : null;
}
