// Which rows the bars of a chart stand for, when there are more rows than room. Pure.

/** The places of some rows: [first, end). */
export type Stretch = readonly [first: number, end: number];

export interface BarGroup<Row> {
  readonly stretch: Stretch;
  /** The one that is drawn. */
  readonly row: Row;
}

export const stretchText = ([first, end]: Stretch) => `${first}-${end}`;

/** All `count` rows, unless the text names some of them. */
export function parseStretch(text: string | null, count: number): Stretch {
  const [first = 0, end = 0] =
    /^(\d+)-(\d+)$/
      .exec(text ?? "")
      ?.slice(1)
      .map(Number) ?? [];
  return first < Math.min(end, count) ? [first, Math.min(end, count)] : [0, count];
}

/** At most `most` groups of neighbours. Each shows its weightiest row, since a mean hides a spike. */
export function barGroups<Row>(
  rows: readonly Row[],
  [first, end]: Stretch,
  most: number,
  weight: (row: Row) => number,
): BarGroup<Row>[] {
  const size = Math.ceil((end - first) / most) || 1;
  return Array.from({ length: Math.ceil((end - first) / size) }, (_, index) => {
    const stretch = [first + index * size, Math.min(end, first + (index + 1) * size)] as const;
    const row = rows.slice(...stretch).reduce((a, b) => (weight(b) > weight(a) ? b : a));
    return { stretch, row };
  });
}
