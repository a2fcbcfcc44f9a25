// The notes of a run, behind a button of the top bar. Each can lead back to the view it is about.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Dialog } from "../../components/Dialog";
import { Icon, IconButton } from "../../components/Icon";
import { Empty, Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { runPath } from "../../kit/api";
import { useFetchAll } from "../../kit/fetch";
import { formatInstant } from "../../kit/format";
import { href, useRoute } from "../../kit/router";
import { can } from "../../kit/session";
import type { Run } from "../../kit/types";
import { changeRun } from "../runs/run";
import { t } from "./text";
import "./notes.css";

interface Note {
  id: number;
  text: string;
  view: string | null;
  author: string | null;
  created_ns: string;
  edited_ns: string | null;
}

interface NotesProps {
  run: Run;
  /** The id of the page on the screen. */
  page: string;
  pageName: (id: string) => string;
}

interface EditorProps {
  label: string;
  text?: string;
  action: string;
  /** Gives whether it was saved. */
  onSave: (form: FormData) => Promise<boolean>;
  children: ComponentChildren;
}

function Editor({ label, text, action, onSave, children }: EditorProps) {
  const [busy, setBusy] = useState(false);
  const submit = async (event: SubmitEvent) => {
    event.preventDefault();
    if (busy) return;
    const form = event.currentTarget as HTMLFormElement;
    setBusy(true);
    if (await onSave(new FormData(form))) form.reset();
    setBusy(false);
  };
  return (
    <form onSubmit={submit}>
      <textarea
        name="text"
        rows={3}
        aria-label={label}
        placeholder={t.prompt}
        defaultValue={text}
        required
        autofocus
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
            event.currentTarget.form?.requestSubmit();
          }
        }}
      />
      <footer>
        {children}
        <button type="submit" class="button primary" disabled={busy}>
          {action}
        </button>
      </footer>
    </form>
  );
}

interface ItemProps {
  note: Note;
  link: ComponentChildren;
  change: (method: "PATCH" | "DELETE", body?: unknown) => Promise<boolean>;
}

function Item({ note, link, change }: ItemProps) {
  const [mode, setMode] = useState<"editing" | "deleting">();
  const cancel = (
    <button type="button" class="button" onClick={() => setMode(undefined)}>
      {words.cancel}
    </button>
  );
  const save = async (form: FormData) => {
    const saved = await change("PATCH", { text: form.get("text") });
    if (saved) setMode(undefined);
    return saved;
  };
  const facts = [note.author, formatInstant(note.created_ns), note.edited_ns && t.edited];
  return (
    <li>
      <header>
        <span class="muted">{facts.filter(Boolean).join(" · ")}</span>
        {link}
        <span class="spacer" />
        {mode === "deleting" && (
          <>
            {cancel}
            <button type="button" class="button destructive" onClick={() => change("DELETE")}>
              {t.confirm}
            </button>
          </>
        )}
        {!mode && can("editor") && (
          <span class="inline">
            <IconButton icon="edit" label={t.edit} onClick={() => setMode("editing")} />
            <IconButton icon="trash" label={t.delete} onClick={() => setMode("deleting")} />
          </span>
        )}
      </header>
      {mode === "editing" ? (
        <Editor label={t.text} text={note.text} action={words.save} onSave={save}>
          {cancel}
        </Editor>
      ) : (
        <p>{note.text}</p>
      )}
    </li>
  );
}

function NotesDialog({ run, page, pageName, onClose }: NotesProps & { onClose: () => void }) {
  const path = `${runPath(run.id)}/notes`;
  const notes = useFetchAll<Note>(path);
  const { params } = useRoute();
  const [error, setError] = useState<Error>();
  const change = async (...request: Parameters<typeof changeRun>) => {
    const failure = await changeRun(...request).catch((caught: Error) => caught);
    setError(failure ?? undefined);
    notes.reload();
    return !failure;
  };
  const add = (form: FormData) => {
    const view = `${page}?${params}`.replace(/\?$/, "");
    return change("POST", path, { text: form.get("text"), view: form.has("pin") ? view : null });
  };
  const linkTo = (view: string) => (
    <a href={`${href(["runs", run.id])}/${view}`} onClick={onClose}>
      {t.open(pageName(view.split("?")[0] || "overview"))}
    </a>
  );
  return (
    <Dialog title={t.title} onClose={onClose} wide>
      <Loaded from={notes}>
        {(items) =>
          items.length === 0 ? (
            <Empty icon="note" title={t.none}>
              {t.noneWhy}
            </Empty>
          ) : (
            <ul class="notes">
              {items.map((note) => (
                <Item
                  key={note.id}
                  note={note}
                  link={note.view && linkTo(note.view)}
                  change={(method, body) => change(method, `${path}/${note.id}`, body)}
                />
              ))}
            </ul>
          )
        }
      </Loaded>
      {error && (
        <p class="danger" role="alert">
          {error.message}
        </p>
      )}
      {can("editor") && (
        <Editor label={t.newNote} action={t.add} onSave={add}>
          <label class="inline spacer">
            <input type="checkbox" name="pin" defaultChecked />
            {t.pin}
          </label>
        </Editor>
      )}
    </Dialog>
  );
}

export function NotesButton(props: NotesProps) {
  const [open, setOpen] = useState(false);
  const count = props.run.note_count;
  return (
    <>
      <button
        type="button"
        class="button quiet"
        title={t.title}
        aria-label={count > 0 ? `${t.title} (${count})` : t.title}
        onClick={() => setOpen(true)}
      >
        <Icon name="note" />
        {count > 0 && count}
      </button>
      {open && <NotesDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
