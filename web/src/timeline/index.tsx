// The timeline page. model/ is arithmetic, data/ fetches, draw/ paints the canvas, input/ listens,
// and view/ and panel/ are the components around the canvas. timeline.ts holds the state they share.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { CaptureTracks } from "#api";
import { Empty, Loaded } from "../components/Status";
import { capturePath, getJson } from "../kit/api";
import { useLoad } from "../kit/fetch";
import { route, useRoute } from "../kit/router";
import type { Capture, PageProps } from "../kit/types";
import { captureNames } from "../pages/shared/captures";
import { Address } from "./address";
import { followCategories } from "./data/categories";
import { followPath } from "./data/path";
import { followLinks, followSteps, loadOuterSteps } from "./data/surroundings";
import { loadCaptures } from "./data/track_tree";
import { bindKeys } from "./input/keys";
import { briefWork } from "./model/steps";
import { type Extent, extentOf } from "./model/tracks";
import { Panel } from "./panel/Panel";
import { SliceSearch } from "./search";
import { t } from "./text";
import { Timeline } from "./timeline";
import { CaptureNames } from "./view/context";
import { Help } from "./view/Help";
import { Stage } from "./view/Stage";
import { Toolbar } from "./view/Toolbar";
import "./timeline.css";

interface SourceProps extends Omit<PageProps, "artifacts"> {
  artifact: string | null;
}

interface WorkspaceProps extends SourceProps {
  tracks: CaptureTracks[];
  extent: Extent;
}

function Workspace({ run, captures, artifact, tracks, extent }: WorkspaceProps) {
  const [timeline] = useState(() => new Timeline(run.id, captures, tracks, extent, artifact));
  const [search] = useState(() => new SliceSearch(timeline));
  const [helping, setHelping] = useState(false);
  const searchBox = useRef<HTMLInputElement>(null);
  const names = useMemo(() => captureNames(captures), [captures]);
  const showHelp = () => setHelping(true);

  useLayoutEffect(() => {
    new Address(timeline, search);
    if (!artifact) followSteps(timeline);
    if (!artifact) followCategories(timeline);
    if (timeline.hasPath) followPath(timeline);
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

function Source({ run, captures, artifact }: SourceProps) {
  const loaded = useLoad(run.id, async (signal) => {
    const wanted = route.value.params.get("capture");
    const framed = artifact ? undefined : (captures.find(({ id }) => id === wanted) ?? captures[0]);
    const [tracks, own, steps] = await Promise.all([
      loadCaptures(run.id, artifact ? 1 : captures.length, artifact, signal),
      artifact && getJson<Capture>(capturePath(run.id, artifact), {}, signal),
      framed ? loadOuterSteps(run.id, framed.id, signal) : [],
    ]);
    const ofFramed = tracks.find(({ capture }) => capture === framed?.id);
    const extent = extentOf(tracks, ofFramed && briefWork(ofFramed, steps));
    return { tracks, extent, captures: own ? [own] : captures };
  });
  const show = ({ extent, ...source }: NonNullable<typeof loaded.data>) => {
    if (extent) return <Workspace {...source} {...{ run, artifact, extent }} />;
    return (
      <Empty icon="timeline" title={artifact ? t.noArtifactTimeline : t.noTimeline}>
        {!artifact && <p>{t.noTimelineWhy}</p>}
      </Empty>
    );
  };
  return <Loaded from={loaded}>{show}</Loaded>;
}

/** An artifact, such as a simulation, has a clock of its own, so it is shown without the ranks. */
export function TimelinePage({ run, captures, artifacts }: PageProps) {
  const first = captures.length === 0 && artifacts.find((one) => one.has_timeline)?.id;
  const { params } = useRoute();
  const named = artifacts.find(({ id }) => id === params.get("capture"))?.id;
  const artifact = params.get("artifact") || named || first || null;
  return <Source key={artifact} run={run} captures={captures} artifact={artifact} />;
}
