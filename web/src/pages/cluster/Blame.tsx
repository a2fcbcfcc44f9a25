// The ends of the chains of waiting: the ranks to fix, and what each was doing.
import type { ClusterBlameDetail } from "#api";
import { Icon } from "../../components/Icon";
import { Card } from "../../components/Layout";
import { ShowMore, useShown } from "../../components/Pager";
import { Empty, Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { runPath } from "../../kit/api";
import { useFetch } from "../../kit/fetch";
import { formatDuration } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import type { List } from "../../kit/types";
import { sliceHref } from "../shared/captures";
import { useRankName } from "../shared/rankNames";
import { Chain } from "./Chain";
import { t } from "./text";

const SHOWN_AT_ONCE = 3;
const KERNELS_SHOWN = 3;

function Item({ run, cause }: { run: string; cause: ClusterBlameDetail }) {
  const nameOf = useRankName();
  const kernels = (cause.kernels ?? []).slice(0, KERNELS_SHOWN);
  const culprits =
    kernels.length > 0
      ? kernels.map(({ name, slice, excess_ns }) => ({
          name,
          slice,
          note: `+${formatDuration(excess_ns)}`,
        }))
      : [{ name: cause.name, slice: cause.slice, note: cause.call_site }];
  const deed =
    cause.link_dst === null
      ? wordsFor(t.causes, cause.cause)
      : t.hasSlowLink(words.rankName(cause.link_dst));
  return (
    <li class="finding">
      <header>
        <h3>{`${nameOf(cause.rank, cause.capture)} ${deed}`}</h3>
        <span class="muted">{t.blameCost(formatDuration(cause.wait_ns), cause.collectives)}</span>
      </header>
      <Chain run={run} hops={cause.chain ?? []} cause={cause} />
      <p class="evidence">
        {culprits.map(
          ({ name, slice, note }) =>
            name && (
              <span key={name}>
                <a href={sliceHref(run, cause.capture, slice) ?? undefined}>
                  <Icon name="timeline" />
                  {name}
                </a>{" "}
                <span class="muted">{note}</span>
              </span>
            ),
        )}
      </p>
    </li>
  );
}

/** Waiting that computing hid costs nothing. Such causes come last. */
const isCostly = (cause: ClusterBlameDetail) => cause.wait_ns > 0;

export function Blame({ run }: { run: string }) {
  const [limit, showMore] = useShown("causes", SHOWN_AT_ONCE);
  const causes = useFetch<List<ClusterBlameDetail>>(`${runPath(run)}/cluster/blame`, { limit });
  return (
    <Card title={t.blame} note={t.blameNote}>
      <Loaded from={causes}>
        {({ items }) =>
          !items.some(isCostly) ? (
            <Empty title={t.noBlame}>{t.noBlameWhy}</Empty>
          ) : (
            <ol class="findings">
              {items.filter(isCostly).map((cause) => (
                <Item key={cause.id} run={run} cause={cause} />
              ))}
            </ol>
          )
        }
      </Loaded>
      {causes.data?.next && causes.data.items.every(isCostly) && <ShowMore onClick={showMore} />}
    </Card>
  );
}
