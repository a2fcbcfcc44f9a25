// Modal dialogs, and one that holds a form.
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { IconButton } from "./Icon";
import { words } from "./words";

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
    return () => {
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
  /** The dialog closes when this succeeds, and shows the reason when it fails. */
  onSubmit: (form: FormData) => Promise<unknown>;
}

export function FormDialog({
  action,
  destructive,
  onSubmit,
  children,
  ...dialog
}: FormDialogProps) {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    setBusy(true);
    onSubmit(new FormData(event.currentTarget as HTMLFormElement))
      .then(dialog.onClose, setError)
      .finally(() => setBusy(false));
  };
  return (
    <Dialog {...dialog}>
      <form onSubmit={submit}>
        {children}
        {error && (
          <p class="danger" role="alert">
            {error.message}
          </p>
        )}
        <footer>
          <button type="button" class="button" onClick={dialog.onClose}>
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
