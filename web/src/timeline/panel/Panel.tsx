// The panel under the tracks, which tells of the selection. Its upper edge can be dragged.

import { useRef, useState } from "preact/hooks";
import { Failure, Loading } from "../../components/Status";
import { loadPreference, savePreference } from "../../kit/preferences";
import { useStore } from "../../kit/store";
import type { Selection } from "../model/view_state";
import { setSelection } from "../selection";
import { t } from "../text";
import type { Timeline } from "../timeline";
import { AreaDetails } from "./AreaDetails";
import { GapDetails } from "./GapDetails";
import { Heading } from "./parts";
import { SliceDetails } from "./SliceDetails";
import "./panel.css";

const PREFERENCE = "timeline.panel";
const HEIGHT = { least: 40, usual: 250, step: 30 };

function Details({ timeline, selection }: { timeline: Timeline; selection: Selection }) {
  const { inspection, error } = useStore(timeline.inspected) ?? {};
  if (selection.kind === "area") return <AreaDetails timeline={timeline} area={selection} />;
  if (inspection?.slice)
    return <SliceDetails timeline={timeline} inspection={inspection} slice={inspection.slice} />;
  if (inspection) return <GapDetails timeline={timeline} inspection={inspection} />;
  return (
    <>
      <Heading timeline={timeline} title="" />
      {error ? (
        <Failure error={error} retry={() => setSelection(timeline, selection)} />
      ) : (
        <Loading />
      )}
    </>
  );
}

export function Panel({ timeline }: { timeline: Timeline }) {
  const state = useStore(timeline.state);
  const dragging = useStore(timeline.dragging);
  const [height, setHeight] = useState(
    () =>
      Number(loadPreference(PREFERENCE)) || Math.min(HEIGHT.usual, Math.round(innerHeight * 0.3)),
  );
  const shown = useRef(state.selection);
  // During a drag it neither opens, which would move the tracks, nor follows the growing area.
  if (!dragging || (shown.current && shown.current.kind !== "area"))
    shown.current = state.selection;
  if (!shown.current) return null;

  const resize = (px: number) => {
    const kept = Math.round(Math.max(HEIGHT.least, Math.min(px, innerHeight * 0.7)));
    setHeight(kept);
    savePreference(PREFERENCE, String(kept));
  };
  return (
    <section class="tl-panel" aria-label={t.selection} style={{ height }}>
      <hr
        class="tl-grip"
        tabIndex={0}
        aria-label={t.resize}
        aria-valuenow={height}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={({ currentTarget: grip, pointerId, clientY }) => {
          const bottom = grip.parentElement?.getBoundingClientRect().bottom ?? 0;
          if (grip.hasPointerCapture(pointerId)) resize(bottom - clientY);
        }}
        onKeyDown={({ key }) => {
          if (key === "ArrowUp") resize(height + HEIGHT.step);
          if (key === "ArrowDown") resize(height - HEIGHT.step);
        }}
      />
      <Details timeline={timeline} selection={shown.current} />
    </section>
  );
}
