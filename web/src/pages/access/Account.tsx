// The signed-in person's place in the top bar.
import { useState } from "preact/hooks";
import { FormDialog } from "../../components/Dialog";
import { Badge } from "../../components/Layout";
import { href } from "../../kit/router";
import { session, signOut } from "../../kit/session";
import { useStore } from "../../kit/store";
import { t } from "./text";

export function Account() {
  const { name, role, is_from_proxy } = useStore(session) ?? {};
  const [isOpen, setOpen] = useState(false);
  const close = () => setOpen(false);
  if (!name || !role) return null;
  return (
    <>
      <button type="button" class="button quiet" title={t.account} onClick={() => setOpen(true)}>
        {name}
      </button>
      {isOpen && (
        <FormDialog
          title={name}
          action={is_from_proxy ? t.ok : t.signOut}
          onSubmit={is_from_proxy ? async () => close() : signOut}
          onClose={close}
        >
          <p>
            <Badge tone="accent">{t.roles[role]}</Badge> {t.rights[role]}
          </p>
          {is_from_proxy && <p class="muted">{t.fromProxy}</p>}
          {role === "admin" && (
            <a href={href(["changes"])} onClick={close}>
              {t.changes}
            </a>
          )}
        </FormDialog>
      )}
    </>
  );
}
