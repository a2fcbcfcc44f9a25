// One duration cut into named pieces, side by side. A piece may be a link.
import { formatDuration, formatPercent } from "../kit/format";
import { sum } from "../kit/lists";
import type { Token } from "../kit/theme";
import { Legend } from "./Chart";
import "./strip.css";

/** A smaller share has no room for its words, so the legend has them. */
const NARROW_RATIO = 0.07;
const NEGLIGIBLE_RATIO = 0.005;

export interface Piece {
  name: string;
  ns: number;
  color: Token;
  /** In place of the name, where many pieces are narrow. */
  short?: string;
  href?: string;
  isChosen?: boolean;
}

export function Strip({ label, pieces }: { label: string; pieces: readonly Piece[] }) {
  const shown = pieces.filter(({ ns }) => ns > 0);
  const total = sum(shown, ({ ns }) => ns);
  const narrow = shown.filter(
    ({ ns, short }) => !short && ns < NARROW_RATIO * total && ns >= NEGLIGIBLE_RATIO * total,
  );
  return (
    <>
      <ul class="strip" aria-label={label}>
        {shown.map(({ name, short, ns, color, href, isChosen }) => {
          const amount = `${formatPercent(ns / total)} · ${formatDuration(Math.round(ns))}`;
          const text = (
            <>
              <strong>{short ?? name}</strong>
              <span>{amount}</span>
            </>
          );
          const title = `${name}: ${amount}`;
          return (
            <li
              key={name}
              title={title}
              class={short === undefined ? undefined : "short"}
              style={{ flexGrow: (1000 * ns) / total, borderColor: `var(--${color})` }}
            >
              {href ? (
                <a href={href} aria-label={title} aria-current={isChosen ? "true" : undefined}>
                  {text}
                </a>
              ) : (
                <div>{text}</div>
              )}
            </li>
          );
        })}
      </ul>
      {narrow.length > 0 && (
        <Legend
          items={narrow.map(({ name, ns, color }) => ({
            term: [`${name} ${formatPercent(ns / total)}`],
            color,
          }))}
        />
      )}
    </>
  );
}
