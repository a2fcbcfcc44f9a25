// Who waited for whom, from the victim to the cause.
import type { ClusterBlame, ClusterHop } from "#api";
import { words } from "../../components/words";
import { formatDuration } from "../../kit/format";
import { pageHref } from "../../kit/links";
import { useRankName } from "../shared/rankNames";
import { t } from "./text";

interface ChainProps {
  run: string;
  hops: readonly ClusterHop[];
  /** Where the chain ends. A long collective may lie between its last rank and that cause. */
  cause: ClusterBlame | undefined;
}

const collectiveHref = (run: string, collective: number | null) =>
  pageHref(run, "communication", { show: "collectives", collective });

function LongCollective({ run, cause }: { run: string; cause: ClusterBlame }) {
  const nameOf = useRankName();
  const { rank, capture, link_dst, link_transport } = cause;
  const link = { show: "links", src: rank, dst: link_dst, transport: link_transport };
  const isAbsent = cause.cause === "not_uploaded";
  return (
    <li>
      <a class="chain-hop" href={collectiveHref(run, cause.long_collective)}>
        <span>{isAbsent ? t.waitedInTurn : t.slowTransfer}</span>
        <span class="muted">{cause.name}</span>
      </a>
      {link_dst !== null ? (
        <a class="chain-rank cause" href={pageHref(run, "communication", link)}>
          {t.slowLink(nameOf(rank, capture), words.rankName(link_dst), link_transport ?? "")}
        </a>
      ) : (
        <span class="chain-rank cause">{isAbsent ? t.notUploaded : nameOf(rank, capture)}</span>
      )}
    </li>
  );
}

export function Chain({ run, hops, cause }: ChainProps) {
  const nameOf = useRankName();
  const goesOn = cause !== undefined && cause.long_collective !== null;
  return (
    <ol class="chain">
      {hops.map((hop, place) => (
        <li key={place}>
          {place === 0 && (
            <span class="chain-rank">{nameOf(hop.waiting_rank, hop.waiting_capture)}</span>
          )}
          <a class="chain-hop" title={hop.name} href={collectiveHref(run, hop.collective)}>
            <span>{t.waitedFor(formatDuration(hop.wait_ns))}</span>
            <span class="muted">{[hop.role, hop.name].filter(Boolean).join(" · ")}</span>
          </a>
          <span class={place === hops.length - 1 && !goesOn ? "chain-rank cause" : "chain-rank"}>
            {nameOf(hop.late_rank, hop.late_capture)}
          </span>
        </li>
      ))}
      {goesOn && hops.length > 0 && <LongCollective run={run} cause={cause} />}
    </ol>
  );
}
