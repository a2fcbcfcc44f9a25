// Small inputs.
import { useEffect, useRef, useState } from "preact/hooks";
import { apiUrl } from "../kit/api";
import { defineText } from "../kit/i18n";
import type { Query } from "../kit/query";
import { Icon, IconButton } from "./Icon";

const t = defineText({ copy: "Copy", copied: "Copied" }, { copy: "复制", copied: "已复制" });

const TYPING_PAUSE_MS = 200;

export type Choice<T extends string = string> = readonly [value: T, label: string];

interface ChoiceProps<T extends string> {
  label: string;
  value: T;
  choices: readonly Choice<T>[];
  onChange: (value: T) => void;
}

/** For a few choices that are all worth seeing. */
export function Segmented<T extends string>({ label, value, choices, onChange }: ChoiceProps<T>) {
  return (
    <fieldset class="segmented" aria-label={label}>
      {choices.map(([choice, text]) => (
        <button
          key={choice}
          type="button"
          aria-pressed={choice === value}
          onClick={() => onChange(choice)}
        >
          {text}
        </button>
      ))}
    </fieldset>
  );
}

export function Select<T extends string>({ label, value, choices, onChange }: ChoiceProps<T>) {
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value as T)}
    >
      {choices.map(([choice, text]) => (
        <option key={choice} value={choice}>
          {text}
        </option>
      ))}
    </select>
  );
}

interface SearchProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

/** Reports its text when typing pauses. The `/` key focuses the page's first one. */
export function Search({ label, value, onChange }: SearchProps) {
  const [draft, setDraft] = useState<string | null>(null);
  const timer = useRef(0);
  useEffect(() => () => clearTimeout(timer.current), []);
  const type = (text: string) => {
    setDraft(text);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      onChange(text);
      setDraft(null);
    }, TYPING_PAUSE_MS);
  };
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={draft ?? value}
        onInput={(event) => type(event.currentTarget.value)}
      />
    </label>
  );
}

interface DownloadProps {
  path: string;
  query?: Query;
  /** The file's name; by default the server's. */
  name?: string;
  children: string;
}

export function Download({ path, query, name = "", children }: DownloadProps) {
  return (
    <a class="button quiet" href={apiUrl(path, query)} download={name}>
      <Icon name="download" />
      {children}
    </a>
  );
}

/** A command or a setting to copy. */
export function Snippet({ text }: { text: string }) {
  const code = useRef<HTMLPreElement>(null);
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), 1500);
    } catch {
      // A page served over plain HTTP has no clipboard; Ctrl+C is then one key away.
      if (code.current) getSelection()?.selectAllChildren(code.current);
    }
  };
  return (
    <div class="snippet">
      <pre ref={code}>{text}</pre>
      <IconButton
        icon={copied ? "check" : "copy"}
        label={copied ? t.copied : t.copy}
        onClick={copy}
      />
    </div>
  );
}
