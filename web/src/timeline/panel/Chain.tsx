// The way from an operator to its work on the device, as a list to click through.

import type { CaptureTracks, SliceDetail } from "#api";
import { formatDuration, formatExactDuration, signed } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { type Arrow, arrowOf, linkBetween } from "../model/overlay";
import { fitRelated, selectSlice } from "../selection";
import { t } from "../text";
import type { Timeline } from "../timeline";
import { Stroke } from "../view/Stroke";
import { Section, Swatch, useListed } from "./parts";

const LISTED = 200;

interface Props {
  timeline: Timeline;
  capture: CaptureTracks;
  slice: SliceDetail;
}

interface HopProps extends Props {
  to: { id: number; name: string };
  label: string;
  latencyNs: number | null;
  style: Arrow["style"] | null;
  /** It should come after the hop before, so a negative latency needs explaining. */
  explainsSign?: boolean;
}

function Hop({ timeline, capture, slice, to, label, latencyNs, style, explainsSign }: HopProps) {
  const clocks = explainsSign && (latencyNs ?? 0) < 0 ? [t.backwards] : [];
  return (
    <li>
      <button
        type="button"
        aria-current={to.id === slice.id}
        onClick={() => selectSlice(timeline, capture.capture, to.id, "reveal")}
      >
        <span class="muted" title={label}>
          {label}
        </span>
        <span title={to.name}>
          <Swatch name={to.name} />
          {to.name}
        </span>
        <span title={style ? t.origins[style][1] : undefined}>
          {style && <Stroke style={style} />}
          {style && <span class="visually-hidden">{t.origins[style][0]}</span>}
        </span>
        <span
          title={
            style ? [t.latency(formatExactDuration(latencyNs)), ...clocks].join("\n") : undefined
          }
        >
          {style && signed(formatDuration)(latencyNs)}
        </span>
      </button>
    </li>
  );
}

export function Chain(props: Props) {
  const { timeline, capture, slice } = props;
  const { chain, links } = slice;
  if (chain.length < 2) return null;
  const totalNs = chain.slice(1).reduce((sum, hop) => sum + (hop.latency_ns ?? 0), 0);
  return (
    <Section title={t.chain} action={[t.showChain, () => fitRelated(timeline, "chain")]}>
      <ol class="tl-chain">
        {chain.map((hop, index) => {
          const link = linkBetween(links, chain[index - 1], hop);
          const style = link ? arrowOf(capture, link).style : index > 0 ? "nested" : null;
          const label = wordsFor(t.roles, hop.role);
          return (
            <Hop
              key={index}
              {...props}
              to={hop}
              label={label}
              latencyNs={hop.latency_ns}
              style={style}
              explainsSign
            />
          );
        })}
      </ol>
      <p class="tl-total">
        <span class="muted">{t.chainTotal}</span> {formatDuration(totalNs)}
      </p>
    </Section>
  );
}

/** The links of the slice that lead out of its chain, such as to an operator's other kernels. */
export function OtherLinks(props: Props) {
  const { capture, slice } = props;
  const inChain = new Set(slice.chain.length < 2 ? [] : slice.chain.map(({ id }) => id));
  const others = slice.links.flatMap((link) => {
    const out = link.src_slice === slice.id;
    const to = out
      ? { id: link.dst_slice, name: link.dst_name }
      : { id: link.src_slice, name: link.src_name };
    const touches = out || link.dst_slice === slice.id;
    return touches && !inChain.has(to.id)
      ? [{ link, to, latencyNs: out ? link.latency_ns : -link.latency_ns }]
      : [];
  });
  const [listed, more] = useListed(others, LISTED);
  if (others.length === 0) return null;
  return (
    <Section title={t.otherLinks(others.length)}>
      <ol class="tl-chain">
        {listed.map(({ link, ...hop }, index) => (
          <Hop
            key={index}
            {...props}
            {...hop}
            label={wordsFor(t.linkKinds, link.kind)}
            style={arrowOf(capture, link).style}
          />
        ))}
      </ol>
      {more}
    </Section>
  );
}
