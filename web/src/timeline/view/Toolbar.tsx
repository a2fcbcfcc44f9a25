// The bar above the timeline: search, links, zoom, export and help.

import type { RefObject } from "preact";
import { Icon, IconButton } from "../../components/Icon";
import { words } from "../../components/words";
import { apiUrl, capturePath } from "../../kit/api";
import { formatCount, formatDuration } from "../../kit/format";
import { useStore } from "../../kit/store";
import { structureTerms } from "../../pages/shared/structure";
import { categoryColor, cssColor } from "../draw/colors";
import { fileStem, partsOf } from "../model/area";
import { lanesInView } from "../model/layout";
import { ownWindow } from "../model/tracks";
import { rangeOf, zoomed } from "../model/viewport";
import type { SliceSearch } from "../search";
import { fitSelection } from "../selection";
import { t } from "../text";
import type { Timeline } from "../timeline";
import { useCaptureName } from "./context";
import { LinksMenu } from "./LinksMenu";

interface ToolbarProps {
  timeline: Timeline;
  search: SliceSearch;
  searchBox: RefObject<HTMLInputElement>;
  showHelp: () => void;
}

function SearchBox({ timeline, search, searchBox }: Omit<ToolbarProps, "showHelp">) {
  const { query, onlyKernels } = useStore(timeline.state);
  const found = useStore(search.found);
  const step = (direction: -1 | 1) => search.step(direction).catch(timeline.fail);
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.isComposing) return;
    if (event.key === "Enter") step(event.shiftKey ? -1 : 1);
    else if (event.key === "Escape") searchBox.current?.blur();
    else return;
    event.preventDefault();
  };
  const status = () => {
    if (!query || !found) return "";
    if (found.total === 0) return words.noMatch;
    return found.place
      ? t.matchOf(formatCount(found.place), formatCount(found.total))
      : t.matches(found.total);
  };
  return (
    <>
      <label class="search tl-search">
        <Icon name="search" />
        <input
          ref={searchBox}
          type="search"
          aria-label={t.search}
          placeholder={t.search}
          spellcheck={false}
          value={query}
          onInput={(event) => search.setQuery(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        {!query && <kbd>/</kbd>}
      </label>
      {query && (
        <>
          <IconButton
            icon="left"
            label={t.previousMatch}
            disabled={!found?.total}
            onClick={() => step(-1)}
          />
          <IconButton
            icon="right"
            label={t.nextMatch}
            disabled={!found?.total}
            onClick={() => step(1)}
          />
        </>
      )}
      {query && (
        <label class="tl-only">
          <input
            type="checkbox"
            checked={onlyKernels}
            onChange={(event) => timeline.update({ onlyKernels: event.currentTarget.checked })}
          />
          {t.onlyKernels}
        </label>
      )}
      <output class="muted">{status()}</output>
    </>
  );
}

function Switch({ timeline, name }: { timeline: Timeline; name: "byCategory" | "showsPath" }) {
  return (
    <label class="tl-only">
      <input
        type="checkbox"
        checked={useStore(timeline.state)[name]}
        onChange={(event) => timeline.update({ [name]: event.currentTarget.checked })}
      />
      {t[name]}
    </label>
  );
}

/** Below the bar, while kernels are coloured by category. */
function CategoryLegend({ timeline }: { timeline: Timeline }) {
  const present = new Set(useStore(timeline.categories)?.values());
  if (!useStore(timeline.state).byCategory) return null;
  return (
    <ul class="legend tl-categories">
      {[...present].map((category) => (
        <li key={category}>
          <span class="swatch" style={{ background: cssColor(categoryColor(category)) }} />
          {structureTerms.categories[category]}
        </li>
      ))}
    </ul>
  );
}

function Zoom({ timeline }: { timeline: Timeline }) {
  const view = useStore(timeline.view);
  const zoom = (factor: number) =>
    timeline.glideTo(zoomed(view, factor, 0.5, timeline.extent.bounds));
  return (
    <>
      <IconButton icon="minus" label={t.zoomOut} onClick={() => zoom(2.5)} />
      <span class="tl-span" title={t.inView}>
        {formatDuration(Math.round(view.spanNs))}
      </span>
      <IconButton icon="plus" label={t.zoomIn} onClick={() => zoom(0.4)} />
      <IconButton icon="fit" label={t.fit} onClick={() => fitSelection(timeline)} />
    </>
  );
}

/** Exports the selection's capture, or else the first open one in view. */
function Export({ timeline }: { timeline: Timeline }) {
  const nameOf = useCaptureName();
  const { selection } = useStore(timeline.state);
  const view = useStore(timeline.view);
  const lanes = lanesInView(useStore(timeline.layout), useStore(timeline.scroll));
  const selected =
    selection?.kind === "area"
      ? selection.keys.length > 0 && partsOf(selection.keys, timeline.tree.value)[0]?.capture
      : selection && timeline.tree.find(selection.capture);
  const capture = selected || (lanes.find(({ lane }) => lane.depth > 0) ?? lanes[0])?.lane.capture;
  if (!capture) return null;
  const range = selection?.kind === "area" ? selection.range : rangeOf(view);
  const window = ownWindow(capture, range);
  const file = `${fileStem([capture], range, timeline.extent.bounds.start)}.json`;
  const url = apiUrl(`${capturePath(timeline.run, capture.capture)}/export/trace.json`, window);
  return (
    <a class="button quiet" href={url} download={file} title={t.exportWhat(nameOf(capture))}>
      <Icon name="download" />
      {t.export}
    </a>
  );
}

export function Toolbar({ showHelp, ...props }: ToolbarProps) {
  const { timeline } = props;
  return (
    <>
      <div class="tl-toolbar">
        <SearchBox {...props} />
        <span class="spacer" />
        {timeline.hasPath && <Switch timeline={timeline} name="showsPath" />}
        {!timeline.artifact && <Switch timeline={timeline} name="byCategory" />}
        <LinksMenu timeline={timeline} />
        <hr />
        <Zoom timeline={timeline} />
        <hr />
        <Export timeline={timeline} />
        <IconButton icon="keyboard" label={t.helpButton} onClick={showHelp} />
      </div>
      <CategoryLegend timeline={timeline} />
    </>
  );
}
