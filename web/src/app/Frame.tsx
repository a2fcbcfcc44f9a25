// The top bar and the scrolling area under it, with the keys that work on every page.
import type { ComponentChildren } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { Dialog } from "../components/Dialog";
import { IconButton } from "../components/Icon";
import { Empty } from "../components/Status";
import { words } from "../components/words";
import { href } from "../kit/router";
import { Account } from "../pages/access/Account";
import { Switches } from "./Switches";
import { t } from "./text";

const KEYS = { tabs: "1 … 6", search: "/", rows: "↑ ↓", open: "Enter", close: "Esc", help: "?" };

function Shortcuts({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title={t.shortcuts} onClose={onClose}>
      <dl class="shortcuts">
        {Object.entries(t.keys).map(([name, meaning]) => (
          <div key={name}>
            <dt>
              <kbd>{KEYS[name as keyof typeof KEYS]}</kbd>
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}

function useShortcuts(pageHasOwnKeys: boolean, showHelp: () => void): void {
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const isTyping = (event.target as Element).closest("input, select, textarea, dialog");
      if (isTyping || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey)
        return;
      if (/^[1-6]$/.test(event.key)) {
        document.querySelectorAll<HTMLElement>(".tabs a")[Number(event.key) - 1]?.click();
      } else if (!pageHasOwnKeys && event.key === "?") {
        showHelp();
      } else if (!pageHasOwnKeys && event.key === "/") {
        event.preventDefault();
        document.querySelector<HTMLElement>("main input[type=search]")?.focus();
      }
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [pageHasOwnKeys]);
}

/** A fault in one page leaves the tabs working. */
function Guard({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary((caught) => console.error(caught));
  return error ? (
    <Empty icon="alert" title={t.crashed}>
      {String(error)}
    </Empty>
  ) : (
    children
  );
}

interface FrameProps {
  /** The browser tab's. */
  title: string;
  /** When it changes, the content starts afresh from the top. */
  contentKey?: string;
  bar?: ComponentChildren;
  /** Buttons at the right of the bar. */
  tools?: ComponentChildren;
  banner?: ComponentChildren;
  fullWindow?: boolean;
  children: ComponentChildren;
}

export function Frame({
  title,
  contentKey,
  bar,
  tools,
  banner,
  fullWindow = false,
  children,
}: FrameProps) {
  const [helping, setHelping] = useState(false);
  useShortcuts(fullWindow, () => setHelping(true));
  useEffect(() => {
    document.title = `${title} · npuscope`;
  }, [title]);

  return (
    <>
      <header class="top-bar">
        <a class="brand" href={href([])} title={words.allRuns}>
          <img src="icon.svg" alt="" width={20} height={20} />
          <span>npuscope</span>
        </a>
        {bar}
        <span class="spacer" />
        {tools}
        {!bar && (
          <a class="button quiet" href={href(["api"])}>
            API
          </a>
        )}
        <Account />
        <Switches />
        <IconButton icon="help" label={t.shortcuts} onClick={() => setHelping(true)} />
      </header>
      {banner}
      <main key={contentKey} class={fullWindow ? "full-window" : undefined}>
        <Guard>{children}</Guard>
      </main>
      {helping && <Shortcuts onClose={() => setHelping(false)} />}
    </>
  );
}
