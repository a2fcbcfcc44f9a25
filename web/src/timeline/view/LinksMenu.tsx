// The menu that chooses which kinds of link are drawn.

import { useEffect, useRef } from "preact/hooks";
import { Icon } from "../../components/Icon";
import { formatCount } from "../../kit/format";
import { wordsFor } from "../../kit/i18n";
import { useStore } from "../../kit/store";
import { MAX_LINKS } from "../data/surroundings";
import { t } from "../text";
import type { Timeline } from "../timeline";
import { Stroke } from "./Stroke";

export function LinksMenu({ timeline }: { timeline: Timeline }) {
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
          <Icon name="link" />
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
