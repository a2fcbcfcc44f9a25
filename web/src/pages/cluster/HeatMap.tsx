// The ranks as coloured cells. They are links, not a canvas, so the keyboard reaches them: Tab
// enters the map once and the arrow keys move within it.
import { useMemo, useState } from "preact/hooks";
import { Explain } from "../../components/Explain";
import type { Term } from "../../components/Layout";
import { timelineHref } from "../../kit/links";
import { useRankName } from "../shared/rankNames";
import { type Block, layOut, type Placed } from "./layout";
import { t } from "./text";

/** Beyond these counts, cells lose their value and then their number. */
const MOST_WITH_VALUES = 64;
const MOST_WITH_NUMBERS = 256;
const MOST_UPRIGHT_ROWS = 8;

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

const DIRECTIONS: Record<string, [x: number, y: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** To the nearest cell that lies straight that way. */
function moveFocus(event: KeyboardEvent): void {
  const [x, y] = DIRECTIONS[event.key] ?? [0, 0];
  if (x === 0 && y === 0) return;
  event.preventDefault();
  const from = event.target as HTMLElement;
  const ahead = [...(event.currentTarget as Element).querySelectorAll("a")]
    .map((cell) => ({
      cell,
      dx: cell.offsetLeft - from.offsetLeft,
      dy: cell.offsetTop - from.offsetTop,
    }))
    .filter(({ dx, dy }) => Math.sign(dx) === x && Math.sign(dy) === y);
  ahead.sort((a, b) => Math.abs(a.dx + a.dy) - Math.abs(b.dx + b.dy))[0]?.cell.focus();
}

interface HeatMapProps<Rank> {
  run: string;
  ranks: readonly Rank[];
  measure: Measure<Rank>;
}

export function HeatMap<Rank extends Cell>({ run, ranks, measure }: HeatMapProps<Rank>) {
  const blocks = useMemo(() => layOut(ranks), [ranks]);
  const nameOf = useRankName();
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

  // Many data places lie better across the page than down it.
  const isTurned = blocks.some(
    ({ rows, columns }) => rows.length > Math.max(MOST_UPRIGHT_ROWS, columns.length),
  );
  const area = (row: number, column: number) =>
    isTurned ? `${column + 2} / ${row + 2}` : `${row + 2} / ${column + 2}`;

  const cell = ({ rank, row, column }: Block<Rank>["cells"][number]) => {
    const value = measure.value(rank);
    const place = ((value ?? least) - least) / (most - least || 1);
    const state = rank.is_stuck ? ` (${t.stuck})` : rank.is_slow ? ` (${t.slow})` : "";
    const label = `${nameOf(rank.rank, rank.capture)}${state}: ${measure.format(value)}`;
    return (
      <a
        key={rank.capture}
        href={timelineHref(run, { capture: rank.capture })}
        class={rank.is_slow ? "marked" : undefined}
        title={label}
        aria-label={label}
        tabIndex={rank.capture === focused ? 0 : -1}
        onFocus={() => setFocused(rank.capture)}
        style={{
          gridArea: area(row, column),
          background: shade(place),
          color: place > 0.6 ? "var(--surface)" : "var(--text)",
        }}
      >
        {size !== "small" && <strong>{rank.rank}</strong>}
        {size === "large" && measure.format(value)}
      </a>
    );
  };
  const heading = (kind: "DP" | "TP") => (index: number, place: number) => {
    const isAcross = (kind === "DP") === isTurned;
    const hasRoom = !isAcross || size === "large" || place % (size === "small" ? 4 : 2) === 0;
    return (
      hasRoom && (
        <span
          key={`${kind} ${index}`}
          style={{ gridArea: kind === "DP" ? area(place, -1) : area(-1, place) }}
        >{`${kind} ${index}`}</span>
      )
    );
  };

  return (
    <>
      <fieldset class={`heat-map ${size}`} aria-label={t.heatMap} onKeyDown={moveFocus}>
        {blocks.map((block) => (
          <figure key={block.stage}>
            {block.stage !== null && blocks.length > 1 && (
              <figcaption>{t.stageName(block.stage)}</figcaption>
            )}
            <div>
              {block.isIndexed && [
                ...block.columns.map(heading("TP")),
                ...block.rows.map(heading("DP")),
              ]}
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
        {ranks.some((rank) => rank.is_slow) && (
          <li>
            <span class="swatch marked" />
            {t.slow}
          </li>
        )}
      </ul>
    </>
  );
}
