// Cuts text for a canvas to a width, from the widths of its characters, measured once each.

const ELLIPSIS = "…";

export class LabelFitter {
  private readonly widths = new Map<number, number>();

  constructor(private readonly measure: (text: string) => number) {}

  private widthOf(code: number): number {
    let width = this.widths.get(code);
    if (width === undefined) {
      width = this.measure(String.fromCodePoint(code));
      this.widths.set(code, width);
    }
    return width;
  }

  /** As much of `text` as fits in `roomPx`; nothing if that is too little to read. */
  fit(text: string, roomPx: number): string {
    const cutPx = roomPx - this.widthOf(ELLIPSIS.charCodeAt(0));
    let widthPx = 0;
    let kept = 0;
    for (let index = 0; index < text.length; ) {
      const code = text.codePointAt(index) as number;
      index += code > 0xffff ? 2 : 1;
      // Characters with no width must not make the cost that of the whole name.
      widthPx += Math.max(1, this.widthOf(code));
      if (widthPx > roomPx) return kept < 2 ? "" : text.slice(0, kept) + ELLIPSIS;
      if (widthPx <= cutPx) kept = index;
    }
    return text;
  }
}
