// The URL's fragment holds the whole view: #/runs/ID/PAGE?key=value. A fragment needs nothing
// from the server and works under any base path.
import { type Query, queryString } from "./query";
import { Store, useStore } from "./store";

export interface Route {
  path: string[];
  params: URLSearchParams;
}

export interface NavigateOptions {
  /** Overwrite the current history entry: for typing, panning and zooming. */
  replace?: boolean;
}

function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

export function parseRoute(hash: string): Route {
  const [, path = "", query = ""] = /^#?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  return {
    path: path.split("/").filter(Boolean).map(decodeSegment),
    params: new URLSearchParams(query),
  };
}

export function href(path: readonly string[], query?: Query): string {
  return `#/${path.map(encodeURIComponent).join("/")}${queryString(query)}`;
}

export const route = new Store(parseRoute(""));

/** A report is a file or a frame with no address of its own, so it keeps its view in memory. */
let usesAddress = true;

export function keepRouteInMemory(): void {
  usesAddress = false;
}

export function startRouter(): void {
  const read = () => route.set(parseRoute(location.hash));
  addEventListener("hashchange", read);
  read();
}

export function useRoute(): Route {
  return useStore(route);
}

export function navigate(target: string, { replace = false }: NavigateOptions = {}): void {
  if (target === location.hash) return;
  if (usesAddress) history[replace ? "replaceState" : "pushState"](null, "", target);
  route.set(parseRoute(target));
}

/** Goes there, if there is somewhere to go. */
export function follow(target: string | null | undefined): void {
  if (target) navigate(target);
}

/** The current view with some parameters changed; null removes one. */
export function hrefWith(patch: Query): string {
  const { path, params } = route.value;
  return href(path, { ...Object.fromEntries(params), ...patch });
}

/** Browsers allow some 100 calls in 10 s: during a gesture, call it when the gesture rests. */
export function setParams(patch: Query, options?: NavigateOptions): void {
  navigate(hrefWith(patch), options);
}
