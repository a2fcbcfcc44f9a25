// The notes of a run, behind a button of the top bar. Each can lead back to the view it is about.

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Note } from "#api";
import { Dialog } from "../../components/Dialog";
import { Icon, IconButton } from "../../components/Icon";
import { Empty, Loaded } from "../../components/Status";
import { words } from "../../components/words";
import { failedWith, getAll, runPath } from "../../kit/api";
import { Draft, draftNames, useDraft } from "../../kit/drafts";
import { useFetchAll } from "../../kit/fetch";
import { formatInstant } from "../../kit/format";
import { href, useRoute } from "../../kit/router";
import { can } from "../../kit/session";
import type { Run } from "../../kit/types";
import { changeRun, deleteIf } from "../runs/run";
import { t } from "./text";
import "./notes.css";

interface NotesProps {
  run: Run;
  /** The id of the page on the screen. */
  page: string;
  pageName: (id: string) => string;
}

interface EditorProps {
  label: string;
  draft: Draft;
  /** What the server has. */
  text?: string;
  action: string;
  /** Gives whether it was saved. */
  onSave: (text: string, form: FormData) => Promise<boolean>;
  children: ComponentChildren;
}

function Editor({ label, draft, text, action, onSave, children }: EditorProps) {
  const [busy, setBusy] = useState(false);
  const submit = async (event: SubmitEvent) => {
    event.preventDefault();
    if (busy) return;
    const form = new FormData(event.currentTarget as HTMLFormElement);
    setBusy(true);
    if (await onSave(draft.text("text", text), form)) draft.discard();
    setBusy(false);
  };
  return (
    <form onSubmit={submit}>
      <textarea
        {...draft.bind("text", text)}
        rows={3}
        aria-label={label}
        placeholder={t.prompt}
        readOnly={busy}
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

/** Runs a request, shows why it failed if it did, and gives whether it succeeded. */
type Attempt = (request: () => Promise<void>) => Promise<boolean>;

const notesPath = (run: string) => `${runPath(run)}/notes`;
const newNoteDraft = (run: string) => `note ${run}`;

/** What was typed over a note that has been deleted goes to the box for a new one. */
function rescue(run: string, draft: Draft): void {
  const fresh = new Draft(newNoteDraft(run));
  fresh.type("text", "", [fresh.text("text"), draft.text("text")].filter(Boolean).join("\n\n"));
  draft.discard();
}

async function saveNote(run: string, id: number, draft: Draft): Promise<void> {
  const edit = draft.edits.text;
  if (!edit) return;
  try {
    await changeRun("PATCH", `${notesPath(run)}/${id}`, { text: edit.to, if: { text: edit.from } });
  } catch (error) {
    if (!failedWith(error, "stale") && !failedWith(error, "not_found")) throw error;
    const now = (await getAll<Note>(notesPath(run))).find((note) => note.id === id);
    if (!now) throw new Error(t.deletedMeanwhile);
    draft.rebase({ text: now.text });
    throw new Error(words.changedMeanwhile([[t.text, now.text]]));
  }
}

interface ItemProps {
  run: string;
  note: Note;
  link: ComponentChildren;
  attempt: Attempt;
}

function Item({ run, note, link, attempt }: ItemProps) {
  const draft = useDraft(`${newNoteDraft(run)} ${note.id}`);
  const [mode, setMode] = useState<"editing" | "deleting" | undefined>(
    draft.isEmpty ? undefined : "editing",
  );
  const leave = () => {
    draft.discard();
    setMode(undefined);
  };
  const cancel = (
    <button type="button" class="button" onClick={leave}>
      {words.cancel}
    </button>
  );
  const save = async () => {
    const saved = await attempt(() => saveNote(run, note.id, draft));
    if (saved) setMode(undefined);
    return saved;
  };
  const remove = () =>
    attempt(() =>
      deleteIf(`${notesPath(run)}/${note.id}`, { edited_ns: note.edited_ns }).catch((error) => {
        throw failedWith(error, "stale") ? new Error(t.changedBeforeDeletion) : error;
      }),
    );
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
            <button type="button" class="button destructive" onClick={remove}>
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
        <Editor label={t.text} draft={draft} text={note.text} action={words.save} onSave={save}>
          {cancel}
        </Editor>
      ) : (
        <p>{note.text}</p>
      )}
    </li>
  );
}

function NotesDialog({ run, page, pageName, onClose }: NotesProps & { onClose: () => void }) {
  const notes = useFetchAll<Note>(notesPath(run.id));
  const draft = useDraft(newNoteDraft(run.id));
  const { params } = useRoute();
  const [error, setError] = useState<Error>();
  const attempt: Attempt = async (request) => {
    const failure = await request().catch((caught: Error) => caught);
    setError(failure ?? undefined);
    if (!failedWith(failure, "unreachable")) notes.reload();
    return !failure;
  };
  const add = (text: string, form: FormData) => {
    const view = form.has("pin") ? `${page}?${params}`.replace(/\?$/, "") : null;
    return attempt(() => changeRun("POST", notesPath(run.id), { text, view }));
  };
  useEffect(() => {
    if (!notes.data) return;
    const prefix = `${newNoteDraft(run.id)} `;
    const listed = new Set(notes.data.map(({ id }) => prefix + id));
    for (const name of draftNames(prefix).filter((name) => !listed.has(name))) {
      rescue(run.id, new Draft(name));
      setError(new Error(t.deletedMeanwhile));
    }
  }, [notes.data]);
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
                  run={run.id}
                  attempt={attempt}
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
        <Editor label={t.newNote} draft={draft} action={t.add} onSave={add}>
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
