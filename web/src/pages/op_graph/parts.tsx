// What the pages of graphs, passes and runs share.

import type { ComponentChildren } from "preact";
import type { OpOperation } from "#api";
import type { Fact } from "../../components/Facts";
import { Facts } from "../../components/Facts";
import { IconButton } from "../../components/Icon";
import type { Column } from "../../components/Table";
import { words } from "../../components/words";
import { UNKNOWN } from "../../kit/format";
import { t } from "./text";

type Source = Pick<OpOperation, "label" | "file" | "line">;

export function sourceOf({ file, line }: Source): string | null {
  return file && (line === null ? file : `${file}:${line}`);
}

export function sourceColumn(): Column<Source> {
  return {
    key: "file",
    term: t.source,
    cell: (row) => sourceOf(row)?.split("/").pop() ?? row.label ?? UNKNOWN,
    exact: (row) => [row.label, sourceOf(row)].filter(Boolean).join(", ") || undefined,
  };
}

interface DetailsProps {
  title: string;
  /** One with no value is left out. */
  facts: Fact[];
  onClose: () => void;
  children?: ComponentChildren;
}

export function Details({ title, facts, onClose, children }: DetailsProps) {
  return (
    <aside class="diagram-details" aria-label={title}>
      <header>
        <h3 class="spacer">{title}</h3>
        <IconButton icon="close" label={words.close} onClick={onClose} />
      </header>
      {children}
      <Facts layout="diagram-facts" facts={facts.filter(([, value]) => value !== UNKNOWN)} />
    </aside>
  );
}

/** For when a row of a table below has chosen what the drawing shows. */
export function revealDiagram(): void {
  document.getElementById("diagram")?.scrollIntoView({ block: "nearest" });
}
