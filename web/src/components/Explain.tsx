// Terms that explain themselves to the pointer and to the keyboard.
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";

const MARGIN = 8;

function Tip({ id, anchor, text }: { id: string; anchor: Element; text: string }) {
  const ref = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    const tip = ref.current;
    if (!tip) return;
    const { left, top, bottom } = anchor.getBoundingClientRect();
    const fitsBelow = bottom + tip.offsetHeight + 2 * MARGIN < innerHeight;
    tip.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - tip.offsetWidth - MARGIN))}px`;
    tip.style.top = `${fitsBelow ? bottom + MARGIN : top - tip.offsetHeight - MARGIN}px`;
  }, [anchor]);
  return (
    <span ref={ref} id={id} class="tip" role="tooltip">
      {text}
    </span>
  );
}

/** Spread `trigger` on a focusable element and render `tip` beside it. */
export function useExplanation(text: string | undefined) {
  const id = useId();
  const [anchor, setAnchor] = useState<Element | null>(null);
  if (!text) return { trigger: {}, tip: null };
  const show = (event: Event) => setAnchor(event.currentTarget as Element);
  const hide = () => setAnchor(null);
  return {
    trigger: {
      "aria-describedby": anchor ? id : undefined,
      onPointerEnter: show,
      onFocus: show,
      onPointerLeave: hide,
      onBlur: hide,
      onKeyDown: (event: KeyboardEvent) => event.key === "Escape" && hide(),
    },
    tip: anchor && <Tip id={id} anchor={anchor} text={text} />,
  };
}

export function Explain({ text, children }: { text?: string; children: ComponentChildren }) {
  const { trigger, tip } = useExplanation(text);
  if (!text) return <span>{children}</span>;
  return (
    <>
      <button type="button" class="explained" {...trigger}>
        {children}
      </button>
      {tip}
    </>
  );
}
