// Why the device was idle.

import type { IdleGap, IdlePart, Slice } from "#api";
import { columnsOf } from "../../components/columns";
import { Facts } from "../../components/Facts";
import { Badge } from "../../components/Layout";
import { Empty } from "../../components/Status";
import { Table } from "../../components/Table";
import { words } from "../../components/words";
import { formatDuration } from "../../kit/format";
import { t as idle } from "../../pages/idle/text";
import type { Inspection } from "../model/overlay";
import { causeOf, t } from "../text";
import type { Timeline } from "../timeline";
import { useCaptureName } from "../view/context";
import { Duration, Heading, Instant, Section, SliceLink } from "./parts";

interface Props {
  timeline: Timeline;
  inspection: Inspection;
}

function Parts({ parts }: { parts: readonly IdlePart[] }) {
  const column = columnsOf<IdlePart>();
  return (
    <Table
      label={idle.longestParts}
      rows={parts}
      columns={[
        { key: "cause", term: idle.cause, cell: (part) => causeOf(part.cause)[0] },
        column.name("name", idle.culprit),
        column.duration("duration_ns", words.duration),
      ]}
    />
  );
}

export function GapSection({ timeline, inspection, gap }: Props & { gap: IdleGap }) {
  const { capture, waitedFor, next, parts } = inspection;
  const [cause, explanation] = causeOf(gap.cause);
  const linkTo = (slice: Slice | undefined) =>
    slice && <SliceLink timeline={timeline} capture={capture.capture} slice={slice} />;
  return (
    <Section title={t.whyIdle}>
      <p class="tl-verdict">
        <strong>{cause}</strong> {explanation}
      </p>
      <Facts
        layout="facts tl-facts"
        facts={[
          [idle.culprit, linkTo(waitedFor) ?? gap.name],
          [idle.callSite, gap.call_site],
          [idle.culpritTime, parts && formatDuration(gap.culprit_ns)],
          [t.endedBy, linkTo(next)],
        ]}
      />
      {parts && <Parts parts={parts} />}
    </Section>
  );
}

export function GapDetails({ timeline, inspection }: Props) {
  const { capture, gap } = inspection;
  const name = useCaptureName()(capture);
  if (!gap) {
    return (
      <>
        <Heading timeline={timeline} title={name} />
        <Empty title={t.noGap} />
      </>
    );
  }
  return (
    <>
      <Heading timeline={timeline} title={t.idleFor(formatDuration(gap.duration_ns))}>
        <Badge tone="danger">{causeOf(gap.cause)[0]}</Badge>
        <span class="muted">{name}</span>
      </Heading>
      <div class="tl-columns">
        <div>
          <Section title={t.timing}>
            <Facts
              layout="facts tl-facts"
              facts={[
                [
                  t.start,
                  <Instant key="start" timeline={timeline} capture={capture} own={gap.start_ns} />,
                ],
                [words.duration, <Duration key="duration" ns={gap.duration_ns} />],
                [words.step, gap.step],
                [words.device, gap.device],
              ]}
            />
          </Section>
        </div>
        <div>
          <GapSection timeline={timeline} inspection={inspection} gap={gap} />
        </div>
      </div>
    </>
  );
}
