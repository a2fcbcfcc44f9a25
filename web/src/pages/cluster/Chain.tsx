// Who waited for whom, from the victim to the cause.
import { formatDuration } from "../../kit/format";
import { pageHref } from "../../kit/links";
import { words } from "../shared/words";
import { t } from "./text";

export interface Hop {
  collective: number;
  name: string;
  role: string | null;
  waiting_rank: number | null;
  late_rank: number | null;
  wait_ns: number;
  /** Why the late rank was late. */
  cause: string;
}

interface ChainProps {
  run: string;
  hops: readonly Hop[];
  /** A slow collective that held the last rank up: then that is the cause, and no rank is. */
  slowTransfer?: string | null;
}

export function Chain({ run, hops, slowTransfer }: ChainProps) {
  return (
    <ol class="chain">
      {hops.map((hop, place) => (
        <li key={place}>
          {place === 0 && <span class="chain-rank">{words.rankName(hop.waiting_rank)}</span>}
          <a
            class="chain-hop"
            title={hop.name}
            href={pageHref(run, "communication", {
              show: "collectives",
              collective: hop.collective,
            })}
          >
            <span>{t.waitedFor(formatDuration(hop.wait_ns))}</span>
            <span class="muted">{[hop.role, hop.name].filter(Boolean).join(" · ")}</span>
          </a>
          <span
            class={place === hops.length - 1 && !slowTransfer ? "chain-rank cause" : "chain-rank"}
          >
            {words.rankName(hop.late_rank)}
          </span>
        </li>
      ))}
      {slowTransfer && hops.length > 0 && (
        <li>
          <span class="chain-hop">
            <span>{t.heldUpBy}</span>
            <span class="muted">{t.slowTransfer}</span>
          </span>
          <span class="chain-rank cause">{slowTransfer}</span>
        </li>
      )}
    </ol>
  );
}
