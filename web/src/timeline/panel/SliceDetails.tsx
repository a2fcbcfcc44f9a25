// One slice: its times, its chain, the same collective elsewhere, its Python stack and its args.

import type { SliceDetail } from "#api";
import type { Fact } from "../../components/Facts";
import { Facts } from "../../components/Facts";
import { Badge, term } from "../../components/Layout";
import { words } from "../../components/words";
import { wordsFor } from "../../kit/i18n";
import { KernelLinks } from "../../pages/kernels/KernelLinks";
import { useHealth } from "../../pages/shared/health";
import type { Inspection } from "../model/overlay";
import { findTrack } from "../model/tracks";
import { t } from "../text";
import type { Timeline } from "../timeline";
import { useCaptureName } from "../view/context";
import { processName } from "../view/Names";
import { Chain, OtherLinks } from "./Chain";
import { GapSection } from "./GapDetails";
import { KernelSection, MetricsSection } from "./KernelSection";
import { Members } from "./Members";
import { Duration, Heading, Instant, Section, SliceLink } from "./parts";

/** The stack is shown as frames. */
const STACK_ARG = "Call stack";
const LIBRARY_ROOT = /^.*(-packages|\/lib\/python[\d.]+)\//;

interface Props {
  timeline: Timeline;
  inspection: Inspection;
  slice: SliceDetail;
}

function argFacts({ args, stack }: SliceDetail): Fact[] {
  return Object.entries(args ?? {})
    .filter(([key]) => key !== STACK_ARG || stack.length === 0)
    .map(([key, value]) => [
      term(key),
      typeof value === "string" ? value.replaceAll(";\r\n", "; ") || '""' : JSON.stringify(value),
    ]);
}

/** A frame reads "folder/file.py(12): function". The folder says least, so it is set quietly. */
function Frame({ text }: { text: string }) {
  const [, folder, file, name] = /^(.*\/)?([^/]+\(\d+\)): (.+)$/.exec(text.slice(0, 1000)) ?? [];
  if (!file) return <li>{text}</li>;
  const withinLibrary = folder?.replace(LIBRARY_ROOT, "");
  return (
    <li title={text} class={withinLibrary === folder ? undefined : "library"}>
      <strong>{name}</strong> {file} <span class="muted">{withinLibrary}</span>
    </li>
  );
}

function NoStack({ run }: { run: string }) {
  const offer = useHealth(run).data?.analyses.find(({ analysis }) => analysis === "call_stacks");
  return <p class="muted">{offer?.setting ? t.noStack : t.noStackHere}</p>;
}

function Stack({ run, slice }: { run: string; slice: SliceDetail }) {
  if (slice.stack.length === 0 && slice.chain.length < 2) return null;
  return (
    <Section
      title={slice.forward_slice === null || slice.stack.length === 0 ? t.stack : t.forwardStack}
    >
      {slice.stack.length === 0 && <NoStack run={run} />}
      <ol class="tl-stack">
        {slice.stack.map((frame, depth) => (
          <Frame key={depth} text={frame} />
        ))}
      </ol>
    </Section>
  );
}

export function SliceDetails({ timeline, inspection, slice }: Props) {
  const capture = timeline.tree.find(inspection.capture.capture) ?? inspection.capture;
  const found = findTrack(capture, slice.track);
  const where = [
    useCaptureName()(capture),
    ...(found ? [processName(found.process), found.track.name] : []),
  ];
  const parent = slice.parents.at(-1);
  const args = argFacts(slice);
  const facts: Fact[] = [
    [t.start, <Instant key="start" timeline={timeline} capture={capture} own={slice.start_ns} />],
    [words.duration, slice.instant ? null : <Duration key="duration" ns={slice.duration_ns} />],
    [
      t.self,
      slice.self_ns === null || slice.self_ns === slice.duration_ns ? null : (
        <Duration key="self" ns={slice.self_ns} />
      ),
    ],
    [t.category, slice.category],
    [
      t.parent,
      parent && (
        <SliceLink key="parent" timeline={timeline} capture={capture.capture} slice={parent} />
      ),
    ],
  ];
  return (
    <>
      <Heading timeline={timeline} title={slice.name}>
        {slice.role !== "other" && <Badge tone="accent">{wordsFor(t.roles, slice.role)}</Badge>}
        {slice.unfinished && <Badge tone="danger">{t.unfinished}</Badge>}
        <span class="muted">{where.join(" › ")}</span>
        {slice.kernel && (
          <KernelLinks run={timeline.run} capture={capture.capture} slice={slice.id} />
        )}
      </Heading>
      <div class="tl-columns">
        <div>
          <Section title={t.timing}>
            <Facts layout="facts tl-facts" facts={facts} />
          </Section>
          {slice.kernel && <KernelSection kernel={slice.kernel} />}
        </div>
        <div>
          {inspection.gap && (
            <GapSection timeline={timeline} inspection={inspection} gap={inspection.gap} />
          )}
          <Chain timeline={timeline} capture={capture} slice={slice} />
          <OtherLinks timeline={timeline} capture={capture} slice={slice} />
        </div>
        <div>
          {inspection.members && (
            <Members timeline={timeline} inspection={inspection} members={inspection.members} />
          )}
        </div>
        <div>
          <Stack run={timeline.run} slice={slice} />
        </div>
        <div>
          {args.length > 0 && (
            <Section title={t.args}>
              <Facts layout="facts tl-facts" facts={args} />
            </Section>
          )}
          {slice.kernel && <MetricsSection kernel={slice.kernel} />}
        </div>
      </div>
    </>
  );
}
