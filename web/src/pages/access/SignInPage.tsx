// Stands in for whichever page the URL names, so a shared link leads there after signing in.
import { useEffect, useRef, useState } from "preact/hooks";
import { Snippet } from "../../components/Controls";
import { Empty } from "../../components/Status";
import type { ApiError } from "../../kit/api";
import { session, signIn } from "../../kit/session";
import { t } from "./text";
import "./access.css";

export function SignInPage() {
  const input = useRef<HTMLInputElement>(null);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<ApiError>();
  useEffect(() => input.current?.select(), [error]);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    setBusy(true);
    signIn(input.current?.value ?? "")
      .catch(setError)
      .finally(() => setBusy(false));
  };
  if (session.value?.is_from_proxy)
    return <Empty title={session.value.name ?? ""}>{t.noRole}</Empty>;
  return (
    <form class="card sign-in" onSubmit={submit}>
      <h1>{t.signIn}</h1>
      <p class="muted">{t.why}</p>
      <label class="field">
        {t.token}
        <input ref={input} type="password" autocomplete="current-password" required />
      </label>
      {error && (
        <p class="danger" role="alert">
          {t.refusals[error.code] ?? error.message}
        </p>
      )}
      <button type="submit" class="button primary" disabled={busy}>
        {t.signIn}
      </button>
      <footer>
        <p class="muted">{t.howToGet}</p>
        <Snippet text="npuscope token create --name NAME --role viewer" />
      </footer>
    </form>
  );
}
