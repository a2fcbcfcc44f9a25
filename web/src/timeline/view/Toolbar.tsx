// Search, the kinds of links to draw, zoom, export and help.

import type { RefObject } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Icon, IconButton } from "../../components/Icon";
import { apiUrl, capturePath } from "../../kit/api";
import { formatCount, formatDuration } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { useStore } from "../../kit/store";
import { MAX_LINKS } from "../data/surroundings";
import { DASHES } from "../draw/arrows";
import { lanesInView } from "../model/layout";
import type { Arrow } from "../model/overlay";
import { ownWindow } from "../model/tracks";
import { rangeOf, zoomed } from "../model/viewport";
import type { SliceSearch } from "../search";
import { fitSelection } from "../selection";
import { t } from "../text";
import type { Timeline } from "../timeline";
import { useCaptureName } from "./context";
import { Glyph, GlyphButton } from "./Glyph";

interface ToolbarProps {
  timeline: Timeline;
  search: SliceSearch;
  searchBox: RefObject<HTMLInputElement>;
  showHelp: () => void;
}

function SearchBox({ timeline, search, searchBox }: Omit<ToolbarProps, "showHelp">) {
  const { query } = useStore(timeline.state);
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
    if (found.total === 0) return t.noMatch;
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
      <output class="muted">{status()}</output>
    </>
  );
}

export function Stroke({ style }: { style: Arrow["style"] }) {
  return (
    <svg class="tl-stroke" viewBox="0 0 26 8" aria-hidden="true">
      <path d="M0 4h26" stroke-dasharray={DASHES[style].join(" ")} />
    </svg>
  );
}

function LinksMenu({ timeline }: { timeline: Timeline }) {
  const { linkKinds } = useStore(timeline.state);
  const { cut } = useStore(timeline.links);
  const menu = useRef<HTMLDetailsElement>(null);
  useEffect(() => {
    const close = (event: Event) => {
      const escapes = (event as KeyboardEvent).key === "Escape";
      if (!menu.current?.open || (!escapes && menu.current.contains(event.target as Node))) return;
      menu.current.open = false;
      if (escapes) event.preventDefault();
    };
    for (const type of ["pointerdown", "keydown"])
      document.addEventListener(type, close, { signal: timeline.signal });
  }, [timeline]);

  // The known kinds come first, in a fixed order.
  const counts = new Map(Object.keys(t.linkKinds).map((kind) => [kind, 0]));
  for (const [kind, count] of timeline.captures.flatMap((c) => Object.entries(c.links_by_kind))) {
    counts.set(kind, (counts.get(kind) ?? 0) + count);
  }
  const present = [...counts].filter(([, count]) => count > 0);
  const toggle = (kind: string) => {
    const others = linkKinds.filter((other) => other !== kind);
    timeline.update({ linkKinds: others.length < linkKinds.length ? others : [...others, kind] });
  };
  return (
    <>
      {cut && <span class="warning">{t.linksCut(formatCount(MAX_LINKS))}</span>}
      <details ref={menu} class="tl-menu">
        <summary class="button quiet">
          <Glyph name="link" />
          {t.links}
          {linkKinds.length > 0 && <span class="badge accent">{linkKinds.length}</span>}
        </summary>
        <div>
          <p class="muted">{present.length > 0 ? t.linksWhy : t.noLinks}</p>
          {present.map(([kind, count]) => (
            <label key={kind} title={kind}>
              <input
                type="checkbox"
                checked={linkKinds.includes(kind)}
                onChange={() => toggle(kind)}
              />
              <span class="spacer">{wordsFor(t.linkKinds, kind)}</span>
              <span class="muted">{formatCount(count)}</span>
            </label>
          ))}
          <footer class="muted">
            {(["recorded", "derived", "nested"] as const).map((style) => (
              <p key={style}>
                <Stroke style={style} /> {t.origins[style][1]}
              </p>
            ))}
          </footer>
        </div>
      </details>
    </>
  );
}

function Zoom({ timeline }: { timeline: Timeline }) {
  const view = useStore(timeline.view);
  const zoom = (factor: number) =>
    timeline.glideTo(zoomed(view, factor, 0.5, timeline.extent.bounds));
  return (
    <>
      <GlyphButton glyph="minus" label={t.zoomOut} onClick={() => zoom(2.5)} />
      <span class="tl-span" title={t.inView}>
        {formatDuration(Math.round(view.spanNs))}
      </span>
      <GlyphButton glyph="plus" label={t.zoomIn} onClick={() => zoom(0.4)} />
      <GlyphButton glyph="fit" label={t.fit} onClick={() => fitSelection(timeline)} />
    </>
  );
}

/** Exports the selection's capture, or else the first open one in view. */
function Export({ timeline }: { timeline: Timeline }) {
  const nameOf = useCaptureName();
  const { selection } = useStore(timeline.state);
  const view = useStore(timeline.view);
  const lanes = lanesInView(useStore(timeline.layout), useStore(timeline.scroll));
  const selected = selection && selection.kind !== "area" && timeline.tree.find(selection.capture);
  const capture = selected || (lanes.find(({ lane }) => lane.depth > 0) ?? lanes[0])?.lane.capture;
  if (!capture) return null;
  const window = ownWindow(capture, selection?.kind === "area" ? selection.range : rangeOf(view));
  const url = apiUrl(`${capturePath(timeline.run, capture.capture)}/export/trace.json`, window);
  return (
    <a class="button quiet" href={url} download="trace.json" title={t.exportWhat(nameOf(capture))}>
      <Icon name="download" />
      {t.export}
    </a>
  );
}

export function Toolbar({ showHelp, ...props }: ToolbarProps) {
  const { timeline } = props;
  return (
    <div class="tl-toolbar">
      <SearchBox {...props} />
      <span class="spacer" />
      <LinksMenu timeline={timeline} />
      <hr />
      <Zoom timeline={timeline} />
      <hr />
      <Export timeline={timeline} />
      <GlyphButton glyph="keyboard" label={t.helpButton} onClick={showHelp} />
    </div>
  );
}
