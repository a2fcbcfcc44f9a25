// A step's length, less one loss after another, down to its time at the peak.
import type { WaterfallPart } from "#api";
import { Explain } from "../../components/Explain";
import { Card, type Term } from "../../components/Layout";
import { formatDuration, formatPercent } from "../../kit/format";
import { sum } from "../../kit/lists";
import type { Token } from "../../kit/theme";
import { t } from "./text";
import "./efficiency.css";

const COLORS: Record<WaterfallPart["part"], Token> = {
  idle: "grey",
  bubble: "yellow",
  communication: "orange",
  other_work: "sky",
  unknown_work: "lilac",
  below_roof: "vermilion",
  memory_bound: "violet",
  at_peak: "green",
};

interface StairProps {
  term: Term;
  ns: number;
  from: number;
  ratio: number;
  color: Token;
}

function Stair({ term, ns, from, ratio, color }: StairProps) {
  return (
    <li>
      <Explain text={term[1]}>{term[0]}</Explain>
      <div>
        <div
          style={{
            marginLeft: `${100 * from}%`,
            width: `${100 * ratio}%`,
            background: `var(--${color})`,
          }}
        />
      </div>
      <strong>{formatDuration(ns)}</strong>
      <span class="muted">{formatPercent(ratio)}</span>
    </li>
  );
}

export function Waterfall({ parts }: { parts: readonly WaterfallPart[] }) {
  const shown = parts.filter(({ duration_ns }) => duration_ns > 0);
  if (shown.length === 0) return null;
  return (
    <Card title={t.waterfall} note={t.waterfallNote}>
      <ol class="waterfall">
        <Stair
          term={[t.wall]}
          ns={sum(shown, (part) => part.duration_ns)}
          from={0}
          ratio={1}
          color="blue"
        />
        {shown.map(({ part, duration_ns, ratio }, place) => (
          <Stair
            key={part}
            term={t.parts[part]}
            ns={duration_ns}
            from={sum(shown.slice(place + 1), (later) => later.ratio)}
            ratio={ratio}
            color={COLORS[part]}
          />
        ))}
      </ol>
    </Card>
  );
}
