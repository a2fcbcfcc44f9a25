// The timeline page. model/ is arithmetic, data/ fetches, draw/ paints the canvas, input/ listens,
// and view/ and panel/ are the components around the canvas. timeline.ts holds the state they share.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Empty, Loaded } from "../components/Status";
import { useLoad } from "../kit/fetch";
import type { PageProps } from "../kit/types";
import { captureNames } from "../pages/shared/captures";
import { Address } from "./address";
import { followLinks, followSteps } from "./data/surroundings";
import { loadCaptures } from "./data/track_tree";
import { bindKeys } from "./input/keys";
import { type CaptureTracks, type Extent, extentOf } from "./model/tracks";
import { Panel } from "./panel/Panel";
import { SliceSearch } from "./search";
import { t } from "./text";
import { Timeline } from "./timeline";
import { CaptureNames } from "./view/context";
import { Help } from "./view/Help";
import { Stage } from "./view/Stage";
import { Toolbar } from "./view/Toolbar";
import "./timeline.css";

function Workspace({
  run,
  captures,
  tracks,
  extent,
}: Omit<PageProps, "artifacts"> & { tracks: CaptureTracks[]; extent: Extent }) {
  const [timeline] = useState(() => new Timeline(run.id, captures, tracks, extent));
  const [search] = useState(() => new SliceSearch(timeline));
  const [helping, setHelping] = useState(false);
  const searchBox = useRef<HTMLInputElement>(null);
  const names = useMemo(() => captureNames(captures), [captures]);
  const showHelp = () => setHelping(true);

  useLayoutEffect(() => {
    new Address(timeline, search);
    followSteps(timeline);
    followLinks(timeline);
    bindKeys(timeline, search, { showHelp, focusSearch: () => searchBox.current?.select() });
    return () => timeline.dispose();
  }, [timeline]);

  return (
    <CaptureNames.Provider value={names}>
      <div class="tl">
        <Toolbar timeline={timeline} search={search} searchBox={searchBox} showHelp={showHelp} />
        <Stage timeline={timeline} />
        <Panel timeline={timeline} />
        {helping && <Help onClose={() => setHelping(false)} />}
      </div>
    </CaptureNames.Provider>
  );
}

export function TimelinePage({ run, captures }: PageProps) {
  const loaded = useLoad(run.id, (signal) => loadCaptures(run.id, captures.length, signal));
  return (
    <Loaded from={loaded}>
      {(tracks) => {
        const extent = extentOf(tracks);
        if (extent)
          return <Workspace run={run} captures={captures} tracks={tracks} extent={extent} />;
        return (
          <Empty icon="timeline" title={t.noTimeline}>
            <p>{t.noTimelineWhy}</p>
          </Empty>
        );
      }}
    </Loaded>
  );
}
