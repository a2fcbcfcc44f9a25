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
}

export function Chain({ run, hops }: { run: string; hops: readonly Hop[] }) {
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
          <span class={place === hops.length - 1 ? "chain-rank cause" : "chain-rank"}>
            {words.rankName(hop.late_rank)}
          </span>
        </li>
      ))}
    </ol>
  );
}
