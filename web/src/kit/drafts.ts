// What a person has typed and not yet saved. It lasts as long as the browser's tab: past a closed
// dialog, another page, a reload and a new sign-in. Only the fields that were touched are held, each
// with the text that it had then, so that a form can send just its changes and say what they rest on.
import { session } from "./session";
import { Store, useStore } from "./store";

export interface Edit {
  from: string;
  to: string;
}

type Edits = Readonly<Record<string, Edit>>;

const STORAGE_KEY = "npuscope.drafts";

function load(): Record<string, Edits> {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "{}");
  } catch {
    return {};
  }
}

const drafts = new Store(load());
drafts.subscribe(() => {
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(drafts.value));
  } catch {
    // Storage is full or switched off; then drafts last as long as the page.
  }
});

/** Another person may sign in on this tab when a session has expired. */
const keyOf = (name: string) => `${session.value?.name ?? ""}/${name}`;

/** The names of the drafts that hold something and start with `prefix`. */
export function draftNames(prefix: string): string[] {
  const keys = Object.keys(drafts.value).filter((key) => key.startsWith(keyOf(prefix)));
  return keys.map((key) => key.slice(keyOf("").length));
}

export class Draft {
  readonly #key: string;

  /** `name` tells this form from all others, such as "note RUN 7". */
  constructor(name: string) {
    this.#key = keyOf(name);
  }

  get edits(): Edits {
    return drafts.value[this.#key] ?? {};
  }

  get isEmpty(): boolean {
    return Object.keys(this.edits).length === 0;
  }

  /** What the field shows: an untouched one follows the server's `current` text. */
  text(field: string, current = ""): string {
    return this.edits[field]?.to ?? current;
  }

  type(field: string, current: string, to: string): void {
    this.set(field, { from: this.edits[field]?.from ?? current, to });
  }

  /** The properties of an input or a text area. */
  bind(field: string, current = "") {
    return {
      value: this.text(field, current),
      onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
        this.type(field, current, currentTarget.value),
    };
  }

  /** An edit that changes nothing is dropped. */
  set(field: string, edit: Edit | undefined): void {
    const { [field]: _, ...others } = this.edits;
    this.#replace(edit && edit.from !== edit.to ? { ...others, [field]: edit } : others);
  }

  /**
   * After a refusal: lets each edit rest on the server's present text, so that saving again replaces
   * that knowingly. Gives the fields that somebody else had changed, each with that text.
   */
  rebase(
    current: Readonly<Record<string, string>>,
    merge = (_field: string, edit: Edit, _now: string) => edit.to,
  ): [field: string, now: string][] {
    return Object.entries(this.edits).flatMap(([field, edit]) => {
      const now = current[field] ?? "";
      if (now === edit.from) return [];
      this.set(field, { from: now, to: merge(field, edit, now) });
      return [[field, now]];
    });
  }

  discard(): void {
    this.#replace({});
  }

  #replace(edits: Edits): void {
    const { [this.#key]: _, ...others } = drafts.value;
    drafts.set(Object.keys(edits).length > 0 ? { ...others, [this.#key]: edits } : others);
  }
}

export function useDraft(name: string): Draft {
  useStore(drafts);
  return new Draft(name);
}
