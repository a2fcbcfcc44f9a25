// Labels as people type them: key=value, one to a line.
import type { Edit } from "../../kit/drafts";

type Labels = Record<string, string>;

export function labelList(labels: Labels): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`);
}

/** Only the API can make these, and lines cannot hold them: they are left as they are. */
const fitsLine = (label: string) => !/[\r\n]/.test(label);

export function labelLines(labels: Labels): string {
  return labelList(labels).filter(fitsLine).join("\n");
}

/** Spaces are dropped from a line that was typed, but not from one of the server's `stored` lines. */
function readLines(lines: string, stored = lines): Map<string, string> {
  const exact = new Set(stored.split("\n"));
  const labels = new Map<string, string>();
  for (const line of lines.split("\n").filter((line) => line.trim())) {
    const tidy = (text: string) => (exact.has(line) ? text : text.trim());
    const [key = "", ...value] = line.split("=");
    labels.set(tidy(key), tidy(value.join("=")));
  }
  return labels;
}

/** The merge patch that an edit of the lines amounts to, and what its keys held before. */
export function labelChanges({ from, to }: Edit, current: Labels) {
  const unlisted = Object.entries(current).filter(([key, value]) => !fitsLine(key + value));
  const before = readLines(from);
  const after = readLines(to, from);
  const keys = [...before.keys(), ...after.keys()].filter(
    (key) => before.get(key) !== after.get(key),
  );
  const pick = (labels: Map<string, string>) =>
    Object.fromEntries(keys.map((key) => [key, labels.get(key) ?? null]));
  return { patch: pick(after), expected: pick(new Map([...unlisted, ...before])) };
}

/** The lines `now`, with the same changes made to them. */
export function mergeLabelLines(edit: Edit, now: string): string {
  const labels = readLines(now);
  for (const [key, value] of Object.entries(labelChanges(edit, {}).patch)) {
    if (value === null) labels.delete(key);
    else labels.set(key, value);
  }
  return labelLines(Object.fromEntries(labels));
}
