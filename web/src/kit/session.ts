// Who the server takes this browser for. The server enforces roles; pages only hide what would fail.
import type { Session } from "#api";
import { getJson, refusals, send } from "./api";
import { route, setParams } from "./router";
import { Store } from "./store";

const ROLES = ["viewer", "editor", "admin"] as const;
export type Role = (typeof ROLES)[number];

const SIGNED_OUT: Session = { needs_token: true, name: null, is_from_proxy: false, role: null };
const OPEN: Session = { needs_token: false, name: null, is_from_proxy: false, role: "admin" };

/** Undefined until the server has answered. */
export const session = new Store<Session | undefined>(undefined);

export async function startSession(): Promise<void> {
  refusals.subscribe(() => session.set(SIGNED_OUT));
  // The link to a private server has its token, in the part that a browser sends to no one.
  const token = route.value.params.get("token");
  if (token) {
    setParams({ token: null }, { replace: true });
    return signIn(token).catch(() => session.set(SIGNED_OUT));
  }
  // If the server cannot be asked, the page that the URL names will say why.
  session.set(await getJson<Session>("/session").catch(() => OPEN));
}

export async function signIn(token: string): Promise<void> {
  session.set(await send<Session>("POST", "/session", { token }));
}

export async function signOut(): Promise<void> {
  await send("DELETE", "/session");
  // A new page keeps nothing of what the last person saw or typed.
  try {
    sessionStorage.clear();
  } catch {
    // Storage is switched off, so it holds nothing.
  }
  location.reload();
}

/** The app renders again from its root when the session changes, so call it while rendering. */
export function can(role: Role): boolean {
  const held = session.value?.role;
  return Boolean(held && ROLES.indexOf(held) >= ROLES.indexOf(role));
}
