// What is live in a snapshot at one moment: by stack, and by address.
import { useMemo, useState } from "preact/hooks";
import type { SnapshotSegment, SnapshotStack } from "#api";
import { Legend } from "../../chart/Chart";
import { Card } from "../../components/Layout";
import { Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { useFetch, useFetchAll } from "../../kit/fetch";
import { formatBytes } from "../../kit/format";
import { language } from "../../kit/i18n";
import type { Query } from "../../kit/query";
import type { List } from "../../kit/types";
import { type FlameNode, flameOf, shortSite } from "./flame";
import { s } from "./snapshotText";
import "./memory.css";

/** Narrower boxes could not be seen. */
const LEAST_SHARE = 0.002;
const MOST_SEGMENTS = 400;

interface MomentProps {
  path: string;
  query: Query;
}

function Box(props: { node: FlameNode; of: number; least: number; pick: (n: FlameNode) => void }) {
  const { node, of, least, pick } = props;
  const label = `${shortSite(node.name)} · ${formatBytes(node.bytes)}`;
  return (
    <div style={{ width: `${(100 * node.bytes) / of}%` }}>
      <button
        type="button"
        title={`${node.name}\n${formatBytes(node.bytes)}`}
        class={node.children.length === 0 ? "leaf" : undefined}
        onClick={() => pick(node)}
      >
        {label}
      </button>
      <div class="callees">
        {node.children
          .filter(({ bytes }) => bytes > least)
          .map((child) => (
            <Box key={child.name} {...props} node={child} of={node.bytes} />
          ))}
      </div>
    </div>
  );
}

function Flame({ stacks }: { stacks: SnapshotStack[] }) {
  const whole = useMemo(() => flameOf(stacks, s.all, s.noLine), [stacks, language.value]);
  const [focus, setFocus] = useState<{ whole: FlameNode; node: FlameNode } | null>(null);
  const top = focus?.whole === whole ? focus.node : whole;
  const pick = (node: FlameNode) => setFocus(node === top ? null : { whole, node });
  return (
    <div class="card-body flame">
      <Box node={top} of={top.bytes} least={top.bytes * LEAST_SHARE} pick={pick} />
    </div>
  );
}

export function FlameGraph({ path, query }: MomentProps) {
  return (
    <Card title={s.flame} note={s.flameNote}>
      <Loaded from={useFetchAll<SnapshotStack>(`${path}/stacks`, query)}>
        {(stacks) => <Flame stacks={stacks} />}
      </Loaded>
    </Card>
  );
}

function Segment({ segment, widest }: { segment: SnapshotSegment; widest: number }) {
  const { size_bytes, live_bytes, largest_gap_bytes, pieces } = segment;
  let at = 0;
  const blocks = pieces.map((bytes, place) => {
    const from = at;
    at += (1000 * bytes) / size_bytes;
    return place % 2 === 0 ? `M${from} 0H${at}V1H${from}z` : "";
  });
  return (
    <svg
      viewBox="0 0 1000 1"
      preserveAspectRatio="none"
      style={{ width: `${(100 * size_bytes) / widest}%` }}
    >
      <title>
        {s.segment(
          formatBytes(size_bytes),
          formatBytes(live_bytes),
          formatBytes(largest_gap_bytes),
        )}
      </title>
      <path d={blocks.join("")} />
    </svg>
  );
}

function Segments({ items, total }: List<SnapshotSegment>) {
  const sum = items.reduce((bytes, { size_bytes }) => bytes + size_bytes, 0);
  const widest = Math.max(items[0]?.size_bytes ?? 0, sum / 10);
  const gap = Math.max(0, ...items.map(({ largest_gap_bytes }) => largest_gap_bytes));
  return (
    <>
      <p class="card-body">
        {s.largestGap(formatBytes(gap))}{" "}
        {!!total && total > items.length && words.firstOf(items.length, total)}
      </p>
      <div class="card-body segments">
        {items.map((segment, place) => (
          <Segment key={place} segment={segment} widest={widest} />
        ))}
      </div>
      <Legend
        items={[
          { term: s.live, color: "blue" },
          { term: s.gap, color: "orange" },
        ]}
      />
    </>
  );
}

export function SegmentMap({ path, query }: MomentProps) {
  const list = useFetch<List<SnapshotSegment>>(`${path}/segments`, {
    ...query,
    limit: MOST_SEGMENTS,
  });
  return (
    <Card title={s.segments} note={s.segmentsNote}>
      <Loaded from={list}>{(loaded) => <Segments {...loaded} />}</Loaded>
    </Card>
  );
}
