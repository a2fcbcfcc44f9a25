// What a person chose once and expects to stay. Storage may be switched off; then the choice
// lasts as long as the page.

export function loadPreference(key: string): string | null {
  try {
    return globalThis.localStorage.getItem(`npuscope.${key}`);
  } catch {
    return null;
  }
}

export function savePreference(key: string, value: string): void {
  try {
    globalThis.localStorage.setItem(`npuscope.${key}`, value);
  } catch {
    // See above.
  }
}
