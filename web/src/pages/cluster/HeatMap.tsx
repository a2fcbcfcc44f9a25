// The ranks as coloured cells. They are links, not a canvas, so the keyboard reaches them: Tab
// enters the map once and the arrow keys move within it.
import { useMemo, useState } from "preact/hooks";
import { Explain } from "../../components/Explain";
import type { Term } from "../../components/Layout";
import { timelineHref } from "../../kit/links";
import { words } from "../shared/words";
import { type Block, layOut, type Placed } from "./layout";
import { t } from "./text";

/** Beyond these counts, cells lose their value and then their number. */
const MOST_WITH_VALUES = 64;
const MOST_WITH_NUMBERS = 256;

export interface Cell extends Placed {
  capture: string;
  rank: number | null;
  is_slow: boolean;
  is_stuck: boolean;
}

export interface Measure<Rank> {
  key: string;
  term: Term;
  value: (rank: Rank) => number | null;
  format: (value: number | null) => string;
}

/** The ramp's colour at a place from 0 to 1. */
function shade(place: number): string {
  const stop = Math.min(2, Math.floor(place * 3));
  return `color-mix(in srgb, var(--ramp-${stop}), var(--ramp-${stop + 1}) ${(place * 3 - stop) * 100}%)`;
}

function moveFocus(event: KeyboardEvent): void {
  const cells = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>("a")];
  const from = event.target as HTMLElement;
  const place = cells.indexOf(from);
  const isInLine = (cell: HTMLElement) => cell.offsetLeft === from.offsetLeft;
  const next = {
    ArrowLeft: () => cells[place - 1],
    ArrowRight: () => cells[place + 1],
    ArrowUp: () => cells.slice(0, place).findLast(isInLine),
    ArrowDown: () => cells.slice(place + 1).find(isInLine),
  }[event.key];
  if (!next) return;
  event.preventDefault();
  next()?.focus();
}

interface HeatMapProps<Rank> {
  run: string;
  ranks: readonly Rank[];
  measure: Measure<Rank>;
}

export function HeatMap<Rank extends Cell>({ run, ranks, measure }: HeatMapProps<Rank>) {
  const blocks = useMemo(() => layOut(ranks), [ranks]);
  const [focused, setFocused] = useState(blocks[0]?.cells[0]?.rank.capture);
  const values = ranks.flatMap((rank) => measure.value(rank) ?? []);
  // Zero stays on the scale, so that ranks which hardly differ look alike.
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const size =
    ranks.length <= MOST_WITH_VALUES
      ? "large"
      : ranks.length <= MOST_WITH_NUMBERS
        ? "medium"
        : "small";

  const cell = ({ rank, row, column }: Block<Rank>["cells"][number]) => {
    const value = measure.value(rank);
    const place = ((value ?? least) - least) / (most - least || 1);
    const state = rank.is_stuck ? ` (${t.stuck})` : rank.is_slow ? ` (${t.slow})` : "";
    const label = `${words.rankName(rank.rank ?? "?")}${state}: ${measure.format(value)}`;
    return (
      <a
        key={rank.capture}
        href={timelineHref(run, { capture: rank.capture })}
        class={state ? "marked" : undefined}
        title={label}
        aria-label={label}
        tabIndex={rank.capture === focused ? 0 : -1}
        onFocus={() => setFocused(rank.capture)}
        style={{
          gridArea: `${row + 2} / ${column + 2}`,
          background: shade(place),
          color: place > 0.6 ? "var(--surface)" : "var(--text)",
        }}
      >
        {size !== "small" && <strong>{rank.rank}</strong>}
        {size === "large" && measure.format(value)}
      </a>
    );
  };
  const headings = ({ rows, columns }: Block<Rank>) => [
    ...columns.map((tp, place) => (
      <span key={`tp${tp}`} style={{ gridArea: `1 / ${place + 2}` }}>
        {size === "large" ? `TP ${tp}` : tp}
      </span>
    )),
    ...rows.map((dp, place) => (
      <span key={`dp${dp}`} style={{ gridArea: `${place + 2} / 1` }}>{`DP ${dp}`}</span>
    )),
  ];

  return (
    <>
      <fieldset class={`heat-map ${size}`} aria-label={t.heatMap} onKeyDown={moveFocus}>
        {blocks.map((block) => (
          <figure key={block.stage}>
            {block.stage !== null && blocks.length > 1 && (
              <figcaption>{t.stageName(block.stage)}</figcaption>
            )}
            <div>
              {block.isIndexed && headings(block)}
              {block.cells.map(cell)}
            </div>
          </figure>
        ))}
      </fieldset>
      <ul class="legend">
        <li>
          <Explain text={measure.term[1]}>{measure.term[0]}</Explain>
        </li>
        <li>
          {measure.format(least)} <span class="ramp" /> {measure.format(most)}
        </li>
        {ranks.some((rank) => rank.is_slow || rank.is_stuck) && (
          <li>
            <span class="swatch marked" />
            {t.slowLegend}
          </li>
        )}
      </ul>
    </>
  );
}
