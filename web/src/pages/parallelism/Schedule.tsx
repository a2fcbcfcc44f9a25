// One step of each pipeline stage, on a common axis. Each block opens the timeline.
import type { ScheduleBlock } from "#api";
import { Legend } from "../../chart/Chart";
import { Card } from "../../components/Layout";
import { words } from "../../components/words";
import { elapsedNs, formatDuration } from "../../kit/format";
import { timelineHref } from "../../kit/links";
import type { Token } from "../../kit/theme";
import { t } from "./text";
import "./parallelism.css";

const COLORS: Record<ScheduleBlock["activity"], Token> = {
  forward: "sky",
  backward: "mint",
  optimizer: "lilac",
  exchange: "yellow",
  collective: "orange",
};
const NARROWEST_RATIO = 0.0005;

export function Schedule({ run, blocks }: { run: string; blocks: readonly ScheduleBlock[] }) {
  const [first] = blocks;
  if (!first) return null;
  const placed = blocks.map((block) => ({
    ...block,
    at: elapsedNs(first.start_ns, block.start_ns),
  }));
  const start = placed.reduce((least, { at }) => Math.min(least, at), 0);
  const length =
    placed.reduce((most, { at, duration_ns }) => Math.max(most, at + duration_ns), 1) - start;
  const shown = placed.filter(({ duration_ns }) => duration_ns >= NARROWEST_RATIO * length);
  const draw = ({
    activity,
    micro_batch,
    at,
    duration_ns,
    capture,
    slice,
  }: (typeof placed)[number]) => {
    const label = `${t.activities[activity]} ${micro_batch ?? ""} · ${formatDuration(duration_ns)}`;
    return (
      <a
        key={`${activity} ${at}`}
        href={slice === null ? undefined : timelineHref(run, { capture, slice })}
        title={label}
        aria-label={label}
        class={activity}
        style={{
          left: `${(100 * (at - start)) / length}%`,
          width: `${(100 * duration_ns) / length}%`,
          background: `var(--${COLORS[activity]})`,
        }}
      >
        {micro_batch}
      </a>
    );
  };
  return (
    <Card title={t.schedule} note={t.scheduleNote}>
      <dl class="schedule">
        {[...new Set(shown.map(({ stage }) => stage))].map((stage) => {
          const own = shown.filter((block) => block.stage === stage);
          return [
            <dt key="name">
              {t.stageName(stage)}
              <div class="muted">
                {words.rankName(own[0]?.rank ?? null)}
                {own.every(({ micro_batch }) => micro_batch === null) && `, ${t.noKernels}`}
              </div>
            </dt>,
            <dd key="blocks">{own.map(draw)}</dd>,
          ];
        })}
        <dt />
        <dd class="axis muted">
          <span>0</span>
          {formatDuration(length)}
        </dd>
      </dl>
      <Legend
        items={[...new Set(shown.map(({ activity }) => activity))].map((activity) => ({
          term: [t.activities[activity]],
          color: COLORS[activity],
        }))}
      />
    </Card>
  );
}
