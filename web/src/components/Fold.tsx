// A section that opens. Its content is made only then: it may be long, or contain itself.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

interface FoldProps {
  summary: ComponentChildren;
  class?: string;
  /** At first. */
  isOpen?: boolean;
  onToggle?: (isOpen: boolean) => void;
  children: () => ComponentChildren;
}

export function Fold({ summary, class: className, isOpen = false, onToggle, children }: FoldProps) {
  const [open, setOpen] = useState(isOpen);
  return (
    <details
      class={className}
      open={open}
      onToggle={({ currentTarget }) => {
        if (currentTarget.open !== open) onToggle?.(currentTarget.open);
        setOpen(currentTarget.open);
      }}
    >
      <summary>{summary}</summary>
      {open && children()}
    </details>
  );
}
