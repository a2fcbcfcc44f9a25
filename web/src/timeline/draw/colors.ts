// The colour of a slice, from its name or its category.
//
// Three kinds keep one colour everywhere, as in the charts: computing is blue, communication is
// orange and waiting is grey. Other names are spread over hues that stay clear of the last two. All
// are light enough for one dark ink, and colour never carries anything that the label does not.

import { palette, type Theme } from "../../kit/theme";
import { CATEGORY_COLORS, type CategoryName } from "../../pages/shared/structure";

export const INK = "#10161f";

const HUES: Record<Theme, readonly number[]> = {
  light: [0x6babe3, 0x55bf9e, 0xdb90bc, 0xa696e3, 0x7cc8ea, 0x99c671, 0x849de6, 0xcbc266, 0x62bfc7],
  dark: [0x649fd4, 0x53b094, 0xc788ae, 0x9b8dd4, 0x79bad8, 0x91b771, 0x7f95d8, 0xbcb566, 0x62b0b7],
};

const MEANINGS: readonly [RegExp, Record<Theme, number>][] = [
  [/^Computing$/, { light: 0x62a4dc, dark: 0x5a9fd8 }],
  [/^Communication\(Not Overlapped\)$/, { light: 0xee8a4e, dark: 0xe5803f }],
  [/^(Communication$|hcom_|nccl)/, { light: 0xf0b43c, dark: 0xe0a530 }],
  [/^(Free|(notify|event)[ _]wait\w*)$/i, { light: 0xcbd1da, dark: 0x8791a0 }],
];

/** As 0xRRGGBB. */
export function colorOf(name: string, theme: Theme): number {
  const meaning = MEANINGS.find(([pattern]) => pattern.test(name));
  if (meaning) return meaning[1][theme];
  // Digits are skipped, so that numbered repeats of one thing look alike.
  let hash = 0x811c9dc5;
  for (let index = 0; index < Math.min(name.length, 120); index++) {
    const code = name.charCodeAt(index);
    if (code < 48 || code > 57) hash = Math.imul(hash ^ code, 0x01000193);
  }
  return HUES[theme][(hash >>> 8) % HUES[theme].length] as number;
}

export const cssColor = (rgb: number) => `#${rgb.toString(16).padStart(6, "0")}`;
export const parseColor = (css: string) => Number.parseInt(css.slice(1, 7), 16);

/** A pixel of ImageData, but for its alpha, which is the top byte. */
export const pixelOf = (rgb: number) => ((rgb & 0xff) << 16) | (rgb & 0xff00) | (rgb >> 16);

export type Categories = ReadonlyMap<string, CategoryName>;

const NO_CATEGORY: Record<Theme, number> = { light: 0xdfe3e9, dark: 0x8791a0 };

/** The charts' colour with a quarter of white, so that the ink shows on the dark ones. */
export function categoryColor(category: CategoryName): number {
  const rgb = parseColor(palette()[CATEGORY_COLORS[category]]);
  return rgb + ((~rgb & 0xfcfcfc) >> 2);
}

/** The pixels of the names of each reply, worked out once. Those that miss the search are faint. */
export class NamePixels {
  private readonly known = new WeakMap<readonly string[], Int32Array>();

  constructor(
    readonly theme: Theme,
    readonly query: string,
    readonly categories: Categories | null = null,
  ) {}

  private colorOf(name: string): number {
    if (!this.categories) return colorOf(name, this.theme);
    const category = this.categories.get(name) ?? (name.startsWith("hcom_") && "communication");
    return category ? categoryColor(category) : NO_CATEGORY[this.theme];
  }

  /** Each has its full alpha in the top byte. */
  of(names: readonly string[]): Int32Array {
    let pixels = this.known.get(names);
    if (!pixels) {
      const wanted = this.query.toLowerCase();
      const faint = pixelOf(this.theme === "light" ? 0x8791a0 : 0xcbd1da) | (0x38 << 24);
      pixels = Int32Array.from(names, (name) =>
        name.toLowerCase().includes(wanted) ? pixelOf(this.colorOf(name)) | (0xff << 24) : faint,
      );
      this.known.set(names, pixels);
    }
    return pixels;
  }
}

export const isFaint = (pixel: number) => pixel >>> 24 !== 0xff;
