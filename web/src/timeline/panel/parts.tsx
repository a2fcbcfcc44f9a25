// The pieces that the panel's views are made of.

import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import type { CaptureTracks, Slice } from "#api";
import { IconButton } from "../../components/Icon";
import { words } from "../../components/words";
import { formatDuration, formatExactDuration } from "../../kit/format";
import { theme } from "../../kit/theme";
import { colorOf, cssColor } from "../draw/colors";
import { formatOffset } from "../model/ticks";
import { toAligned } from "../model/tracks";
import { fitSelection, select, selectSlice, toggleMark } from "../selection";
import { t } from "../text";
import type { Timeline } from "../timeline";

interface HeadingProps {
  timeline: Timeline;
  title: string;
  /** Beside the title. */
  children?: ComponentChildren;
}

export function Heading({ timeline, title, children }: HeadingProps) {
  return (
    <header>
      <h2 title={title}>{title}</h2>
      {children}
      <span class="spacer" />
      <IconButton icon="fit" label={t.fit} onClick={() => fitSelection(timeline)} />
      <IconButton icon="mark" label={t.mark} onClick={() => toggleMark(timeline, true)} />
      <IconButton icon="close" label={t.deselect} onClick={() => select(timeline, null)} />
    </header>
  );
}

interface SectionProps {
  title: string;
  action?: [label: string, onClick: () => void];
  children: ComponentChildren;
}

export function Section({ title, action, children }: SectionProps) {
  const id = useId();
  return (
    <section class="tl-section" aria-labelledby={id}>
      <header>
        <h3 id={id}>{title}</h3>
        {action && (
          <button type="button" class="accent" onClick={action[1]}>
            {action[0]}
          </button>
        )}
      </header>
      {children}
    </section>
  );
}

/** The first `count` of a list that may have thousands, and the button for as many again. */
export function useListed<T>(items: readonly T[], count: number): [T[], ComponentChildren] {
  const [listed, setListed] = useState(count);
  const more = items.length > listed && (
    <button type="button" class="accent" onClick={() => setListed(listed + count)}>
      {words.showMore}
    </button>
  );
  return [items.slice(0, listed), more];
}

export function Duration({ ns }: { ns: number }) {
  return (
    <>
      {formatDuration(ns)} {ns >= 1000 && <span class="muted">{formatExactDuration(ns)}</span>}
    </>
  );
}

export function Instant({
  timeline,
  capture,
  own,
}: {
  timeline: Timeline;
  capture: CaptureTracks;
  own: string;
}) {
  return (
    <span title={`${own} ns`}>
      {formatOffset(toAligned(capture, own) - timeline.extent.bounds.start)}
    </span>
  );
}

export function Swatch({ name }: { name: string }) {
  return <span class="swatch" style={{ background: cssColor(colorOf(name, theme.value)) }} />;
}

interface SliceLinkProps {
  timeline: Timeline;
  capture: string;
  slice: Pick<Slice, "id" | "name">;
}

export function SliceLink({ timeline, capture, slice: { id, name } }: SliceLinkProps) {
  return (
    <button
      type="button"
      class="tl-link"
      title={name}
      onClick={() => selectSlice(timeline, capture, id, "reveal")}
    >
      {name}
    </button>
  );
}
