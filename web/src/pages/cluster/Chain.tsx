// Who waited for whom, from the victim to the cause.
import type { ClusterHop } from "#api";
import { formatDuration } from "../../kit/format";
import { pageHref } from "../../kit/links";
import { useRankName } from "../shared/rankNames";
import { t } from "./text";

interface ChainProps {
  run: string;
  hops: readonly ClusterHop[];
  /** A slow collective that held the last rank up: then that is the cause, and no rank is. */
  slowTransfer?: string | null;
}

export function Chain({ run, hops, slowTransfer }: ChainProps) {
  const nameOf = useRankName();
  return (
    <ol class="chain">
      {hops.map((hop, place) => (
        <li key={place}>
          {place === 0 && (
            <span class="chain-rank">{nameOf(hop.waiting_rank, hop.waiting_capture)}</span>
          )}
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
            {nameOf(hop.late_rank, hop.late_capture)}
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
