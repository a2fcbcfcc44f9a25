// Light and dark. The colours are defined once, in styles/tokens.css; canvases read them from here.
import { loadPreference, savePreference } from "./preferences";
import { Store, useStore } from "./store";

export type Theme = "light" | "dark";

export const SERIES = [
  "blue",
  "orange",
  "green",
  "pink",
  "sky",
  "vermilion",
  "yellow",
  "violet",
] as const;

const TOKENS = [
  "background",
  "surface",
  "raised",
  "border",
  "grid",
  "text",
  "muted",
  "accent",
  "selection",
  "danger",
  "warning",
  "good",
  ...SERIES,
  "teal",
  "brown",
  "sand",
  "olive",
  "plum",
  "mint",
  "lilac",
  "grey",
  "font",
  "mono",
] as const;

export type Token = (typeof TOKENS)[number];

export interface Palette extends Record<Token, string> {
  theme: Theme;
  /** Colours for categories, in an order that keeps neighbours apart for colour-blind people. */
  series: string[];
  /** From little to much; its lightness alone carries the value. */
  ramp: string[];
}

export const theme = new Store<Theme>("light");
let cached: Palette | undefined;

function apply(value: Theme): void {
  document.documentElement.dataset.theme = value;
  theme.set(value);
}

/** Follows the system until the person chooses. */
export function startTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => {
    const chosen = loadPreference("theme");
    apply((chosen ? chosen === "dark" : system.matches) ? "dark" : "light");
  };
  system.addEventListener("change", follow);
  follow();
}

export function setTheme(value: Theme): void {
  savePreference("theme", value);
  apply(value);
}

/** The same object for as long as the theme stays. */
export function palette(): Palette {
  if (cached?.theme === theme.value) return cached;
  const style = getComputedStyle(document.documentElement);
  const read = (name: string) => style.getPropertyValue(`--${name}`).trim();
  cached = {
    ...(Object.fromEntries(TOKENS.map((name) => [name, read(name)])) as Record<Token, string>),
    theme: theme.value,
    series: SERIES.map(read),
    ramp: ["ramp-0", "ramp-1", "ramp-2", "ramp-3"].map(read),
  };
  return cached;
}

export function usePalette(): Palette {
  useStore(theme);
  return palette();
}
