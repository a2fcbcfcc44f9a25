// English and Simplified Chinese. Each feature keeps its words beside its code:
//
//   const t = defineText({ ranks: (n: number) => `${n} ranks` }, { ranks: (n) => `${n} 个 Rank` });
//
// A missing or misshapen translation is a type error. `t` always answers in the current language,
// and the app renders again from its root when that changes, so read it while rendering.

import { formatCount } from "./format";
import { loadPreference, savePreference } from "./preferences";
import { Store } from "./store";

export type Language = "en" | "zh";

function initialLanguage(): Language {
  const wanted = loadPreference("language") ?? globalThis.navigator?.language ?? "en";
  return wanted.startsWith("zh") ? "zh" : "en";
}

export const language = new Store(initialLanguage());

export function setLanguage(value: Language): void {
  savePreference("language", value);
  language.set(value);
}

export function defineText<T extends object>(en: T, zh: NoInfer<T>): Readonly<T> {
  return new Proxy(en, {
    get: (_, key) => Reflect.get(language.value === "zh" ? zh : en, key),
  });
}

/** The words for a code from the server. Sets of codes may grow, so an unknown one shows as it is. */
export function wordsFor(words: Readonly<Record<string, string>>, code: string): string {
  return (Object.hasOwn(words, code) && words[code]) || code.replaceAll("_", " ");
}

/** For English: "1 step", "4,500 steps". */
export function plural(count: number, word: string): string {
  return `${formatCount(count)} ${word}${count === 1 ? "" : "s"}`;
}
