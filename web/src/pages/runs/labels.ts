// Labels as people type them: key=value, one to a line.

type Labels = Record<string, string>;

export function labelList(labels: Labels): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`);
}

/** Only the API can make these, and lines cannot hold them: they are left as they are. */
const fitsLine = (label: string) => !/[\r\n]/.test(label);

export function labelLines(labels: Labels): string {
  return labelList(labels).filter(fitsLine).join("\n");
}

/** The merge patch that turns `old` into what was typed. */
export function labelsPatch(old: Labels, typed: string): Record<string, string | null> {
  const patch = new Map<string, string | null>();
  for (const [key, value] of Object.entries(old)) {
    if (fitsLine(key + value)) patch.set(key, null);
  }
  for (const line of typed.split("\n").filter((line) => line.trim())) {
    const [key = "", ...value] = line.split("=");
    patch.set(key.trim(), value.join("=").trim());
  }
  return Object.fromEntries([...patch].filter(([key, value]) => old[key] !== value));
}
