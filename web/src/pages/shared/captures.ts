// How captures are named and placed.
import type { Column } from "../../components/Table";
import { words } from "../../components/words";
import { addNs, elapsedNs, UNKNOWN } from "../../kit/format";
import { timelineHref } from "../../kit/links";
import type { Capture } from "../../kit/types";

export type NamedCapture = Pick<Capture, "id" | "rank" | "path">;

/** A short name for each capture id: its rank, numbered when one rank was profiled twice. */
export function captureNames(captures: readonly NamedCapture[]): Map<string, string> {
  const plain = ({ rank, path }: NamedCapture) =>
    rank === null
      ? (path.split("/").findLast(Boolean) ?? words.wholeCapture)
      : words.rankName(rank);
  const uses = new Map<string, number>();
  for (const name of captures.map(plain)) uses.set(name, (uses.get(name) ?? 0) + 1);
  const seen = new Map<string, number>();
  return new Map(
    captures.map((capture) => {
      const name = plain(capture);
      seen.set(name, (seen.get(name) ?? 0) + 1);
      return [capture.id, uses.get(name) === 1 ? name : `${name} #${seen.get(name)}`];
    }),
  );
}

/** Three digits, as durations have, would not tell neighbours apart. */
export function formatElapsed(ns: number): string {
  return Math.abs(ns) < 1e9 ? `${(ns / 1e6).toFixed(3)} ms` : `${(ns / 1e9).toFixed(6)} s`;
}

/** A capture that knows when the run began by its own clock: the zero of the timeline and of SQL. */
export type PlacedCapture = Capture & { origin_ns: string | null };

export function placeCapture(capture: Capture, all: readonly Capture[]): PlacedCapture {
  const own = capture.first_ns;
  if (!own) return { ...capture, origin_ns: null };
  const leadNs = all.reduce(
    (least, { first_ns, clock_offset_ns }) =>
      first_ns
        ? Math.min(least, elapsedNs(own, first_ns) + capture.clock_offset_ns - clock_offset_ns)
        : least,
    0,
  );
  return { ...capture, origin_ns: addNs(own, leadNs) };
}

export function sinceStart({ origin_ns }: PlacedCapture, instant: string | null): string {
  return instant && origin_ns ? formatElapsed(elapsedNs(origin_ns, instant)) : UNKNOWN;
}

export function startColumn<Row extends { start_ns: string | null }>(
  capture: PlacedCapture,
): Column<Row> {
  return {
    key: "start_ns",
    term: words.start,
    kind: "number",
    cell: (row) => sinceStart(capture, row.start_ns),
  };
}

/** Null for a row that has no slice, as in a capture made of tables alone. */
export function sliceHref(run: string, capture: string, slice: number | null): string | null {
  return slice === null ? null : timelineHref(run, { capture, slice });
}

/** Whether it can be replayed: it has a timeline, with kernels. */
export const hasReplay = ({ slices, kernels }: Pick<Capture, "slices" | "kernels">) =>
  slices > 0 && kernels > 0;
