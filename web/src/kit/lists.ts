// Arithmetic on arrays. Pure.

export function sum<Row>(rows: readonly Row[], value: (row: Row) => number | null): number {
  return rows.reduce((total, row) => total + (value(row) ?? 0), 0);
}

/** The rows of each key, in the order in which the keys first occur. */
export function groupBy<Row, Key>(rows: readonly Row[], key: (row: Row) => Key): Map<Key, Row[]> {
  const groups = new Map<Key, Row[]>();
  for (const row of rows) {
    const group = groups.get(key(row));
    if (group) group.push(row);
    else groups.set(key(row), [row]);
  }
  return groups;
}

/** At most `count` items: the middle one of each of that many equal stretches. */
export function evenSample<T>(items: readonly T[], count: number): T[] {
  if (items.length <= count) return [...items];
  const place = (index: number) => Math.floor(((index + 0.5) * items.length) / count);
  return Array.from({ length: count }, (_, index) => items[place(index)] as T);
}

/** The first index in [0, count) for which `isPast` holds, or `count`. It must hold from there on. */
export function firstIndex(count: number, isPast: (index: number) => boolean): number {
  let low = 0;
  let high = count;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
