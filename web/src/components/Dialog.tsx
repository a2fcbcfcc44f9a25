// Modal dialogs, and one that holds a form.
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Draft } from "../kit/drafts";
import { Store } from "../kit/store";
import { IconButton } from "./Icon";
import { words } from "./words";

/** While there is one, nothing but the person may take away the page under it. */
export const openDialogs = new Store(0);

interface DialogProps {
  title: string;
  onClose: () => void;
  wide?: boolean;
  children: ComponentChildren;
}

/** Modal for as long as it is rendered. The browser traps the focus and handles Escape. */
export function Dialog({ title, onClose, wide, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    const dialog = ref.current;
    dialog?.showModal();
    openDialogs.set(openDialogs.value + 1);
    return () => {
      openDialogs.set(openDialogs.value - 1);
      dialog?.close();
      opener?.focus();
    };
  }, []);
  return (
    <dialog
      ref={ref}
      class={wide ? "dialog wide" : "dialog"}
      aria-labelledby={id}
      onClose={onClose}
    >
      <h2 id={id}>{title}</h2>
      {children}
      <IconButton icon="close" label={words.close} onClick={onClose} />
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  action: string;
  destructive?: boolean;
  /** What was typed into it. Success and Cancel discard that; any other way out keeps it. */
  draft?: Draft;
  /** The dialog closes when this succeeds, and shows the reason when it fails. */
  onSubmit: (form: FormData) => Promise<unknown>;
}

export function FormDialog({
  action,
  destructive,
  draft,
  onSubmit,
  children,
  ...dialog
}: FormDialogProps) {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();
  const [isResumed] = useState(draft?.isEmpty === false);
  const finish = () => {
    draft?.discard();
    dialog.onClose();
  };
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    setBusy(true);
    onSubmit(new FormData(event.currentTarget as HTMLFormElement))
      .then(finish, setError)
      .finally(() => setBusy(false));
  };
  return (
    <Dialog {...dialog}>
      <form onSubmit={submit}>
        {isResumed && <p class="muted">{words.draftKept}</p>}
        {children}
        {error && (
          <p class="danger" role="alert">
            {error.message}
          </p>
        )}
        <footer>
          <button type="button" class="button" onClick={finish}>
            {words.cancel}
          </button>
          <button
            type="submit"
            class={`button ${destructive ? "destructive" : "primary"}`}
            disabled={busy}
          >
            {action}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
