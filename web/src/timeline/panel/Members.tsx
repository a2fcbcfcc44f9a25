// The selected collective on every rank: when each arrived, and how long it waited for the last.

import { Badge } from "../../components/Layout";
import { formatDuration } from "../../kit/format";
import { rankRanges } from "../../pages/shared/rankNames";
import type { Inspection, Member } from "../model/overlay";
import { hull, lengthNs } from "../model/viewport";
import { fitRelated, selectSlice } from "../selection";
import { t } from "../text";
import type { Timeline } from "../timeline";
import { useCaptureName } from "../view/context";
import { Section, useListed } from "./parts";

/** With more ranks than fit, the late one is listed first. */
const RANKS_IN_SIGHT = 8;
const LISTED = 128;

interface Props {
  timeline: Timeline;
  inspection: Inspection;
  members: readonly Member[];
}

export function Members({ timeline, inspection, members }: Props) {
  const nameOf = useCaptureName();
  const { rankCount = 0, missingRanks = [] } = inspection;
  const whole = hull(members);
  const percent = (ns: number) => `${(100 * ns) / Math.max(1, lengthNs(whole))}%`;
  const late = members.find((member) => member.late);
  const longestWaitNs = members.reduce((longest, { waitNs }) => Math.max(longest, waitNs), 0);
  const ordered =
    late && members.length > RANKS_IN_SIGHT
      ? [late, ...members.filter((it) => it !== late)]
      : members;
  const [listed, more] = useListed(ordered, LISTED);
  return (
    <Section
      title={
        rankCount > members.length
          ? t.someMembers(members.length, rankCount)
          : t.members(members.length)
      }
      action={[t.showMembers, () => fitRelated(timeline, "members")]}
    >
      <p class="tl-verdict">
        {late ? t.lateBy(nameOf(late.capture), formatDuration(longestWaitNs)) : t.together}
      </p>
      {missingRanks.length > 0 && (
        <p class="tl-verdict danger">{t.missing(rankRanges(missingRanks))}</p>
      )}
      <ol class="tl-members">
        {listed.map((member) => {
          const { capture, slice, waitNs } = member;
          const startNs = Number(member.start - whole.start);
          return (
            <li key={capture.capture}>
              <button
                type="button"
                aria-current={capture.capture === inspection.capture.capture}
                disabled={slice === null}
                onClick={() => selectSlice(timeline, capture.capture, slice ?? 0, "reveal")}
              >
                <span>
                  {nameOf(capture)} {member.late && <Badge tone="danger">{t.late}</Badge>}
                </span>
                <span class="tl-bar">
                  <span
                    class="running"
                    style={{ left: percent(startNs), width: percent(lengthNs(member)) }}
                  />
                  {waitNs > 0 && (
                    <span
                      class="waiting"
                      style={{ left: percent(startNs), width: percent(waitNs) }}
                    />
                  )}
                </span>
                <span>{formatDuration(lengthNs(member))}</span>
              </button>
            </li>
          );
        })}
      </ol>
      {more}
      <ul class="legend">
        {(["waiting", "running"] as const).map((part) => (
          <li key={part}>
            <span class={`swatch ${part}`} />
            {t[part]}
          </li>
        ))}
      </ul>
    </Section>
  );
}
