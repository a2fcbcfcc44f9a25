// Chooses one of up to thousands: step to a neighbour, or type to narrow the list.
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { defineText } from "../kit/i18n";
import type { Choice } from "./Controls";
import { IconButton } from "./Icon";
import { words } from "./words";

const t = defineText(
  {
    previous: (what: string) => `Previous ${what.toLowerCase()}`,
    next: (what: string) => `Next ${what.toLowerCase()}`,
    more: (count: number) => `${count} more: type to narrow`,
  },
  {
    previous: (what) => `上一个${what}`,
    next: (what) => `下一个${what}`,
    more: (count) => `还有 ${count} 项，输入以筛选`,
  },
);

const LISTED = 200;

/** Labels that hold the text as a whole word come first, so "1" finds rank 1 before rank 10. */
export function narrow(choices: readonly Choice[], text: string): Choice[] {
  const wanted = text.trim().toLowerCase();
  const found = choices.filter(([, label]) => label.toLowerCase().includes(wanted));
  const exact = ([, label]: Choice) => Number(label.toLowerCase().split(/\s+/).includes(wanted));
  return found.sort((a, b) => exact(b) - exact(a));
}

interface PickerProps {
  label: string;
  value: string;
  choices: readonly Choice[];
  onChange: (value: string) => void;
  /** For labels as long as paths. */
  wide?: boolean;
}

export function Picker({ label, value, choices, onChange, wide }: PickerProps) {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const [typed, setTyped] = useState<string | null>(null); // Null while closed.
  const [active, setActive] = useState(0);
  const place = choices.findIndex(([choice]) => choice === value);
  const current = choices[place]?.[1] ?? value;
  const found = typed === null ? [] : narrow(choices, typed);
  const first = Math.max(0, active - LISTED + 10);

  useLayoutEffect(() => {
    list.current?.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }, [active, typed]);

  const open = () => {
    setTyped("");
    setActive(Math.max(place, 0));
  };
  const choose = (choice: Choice | undefined) => {
    setTyped(null);
    if (choice) onChange(choice[0]);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      const next = active + (event.key === "ArrowDown" ? 1 : -1);
      if (typed === null) open();
      else if (found[next]) setActive(next);
    } else if (event.key === "Enter") choose(found[active]);
    else if (event.key === "Escape") setTyped(null);
  };

  return (
    <div class={wide ? "picker wide" : "picker"}>
      <IconButton
        icon="left"
        label={t.previous(label)}
        disabled={place <= 0}
        onClick={() => choose(choices[place - 1])}
      />
      <input
        role="combobox"
        aria-label={label}
        aria-expanded={typed !== null}
        aria-controls={id}
        aria-activedescendant={typed === null ? undefined : `${id}-${active}`}
        autocomplete="off"
        title={current}
        placeholder={current}
        value={typed ?? current}
        onFocus={open}
        onClick={() => typed === null && open()}
        onBlur={() => setTyped(null)}
        onKeyDown={onKeyDown}
        onBeforeInput={(event) => {
          if (typed === null) event.currentTarget.select();
        }}
        onInput={(event) => {
          setTyped(event.currentTarget.value);
          setActive(0);
        }}
      />
      <IconButton
        icon="right"
        label={t.next(label)}
        disabled={place >= choices.length - 1}
        onClick={() => choose(choices[place + 1])}
      />
      {typed !== null && (
        // Pressing the mouse here must leave the focus in the input, or the list would close.
        <div
          ref={list}
          id={id}
          role="listbox"
          tabIndex={-1}
          onMouseDown={(e) => e.preventDefault()}
        >
          {found.slice(first, first + LISTED).map((choice, index) => (
            <button
              key={choice[0]}
              id={`${id}-${first + index}`}
              type="button"
              role="option"
              tabIndex={-1}
              aria-selected={first + index === active}
              onClick={() => choose(choice)}
            >
              {choice[1]}
            </button>
          ))}
          {found.length > LISTED && <p class="muted">{t.more(found.length - LISTED)}</p>}
          {found.length === 0 && <p class="muted">{words.noMatch}</p>}
        </div>
      )}
    </div>
  );
}
