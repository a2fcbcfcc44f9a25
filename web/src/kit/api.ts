// The client of the HTTP API. URLs are relative, so the viewer works behind any base path.
import { describeFailure } from "./failures";
import { defineText } from "./i18n";
import { type Query, queryString } from "./query";
import { Store } from "./store";
import type { List } from "./types";

const t = defineText(
  {
    unreachable: "The server does not answer. Check that npuscope is still running.",
    status: (status: number) => `The server answered with status ${status}.`,
  },
  {
    unreachable: "服务器没有响应。请确认 npuscope 仍在运行。",
    status: (status) => `服务器返回状态码 ${status}。`,
  },
);

export const LARGEST_PAGE = 10_000;

/** Counts the replies which say that this browser is not, or no longer, signed in. */
export const refusals = new Store(0);

/** A refusal (RFC 9457), or with status 0 no answer at all. `message` is for people. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
  ) {
    super(detail);
  }

  static unreachable(): ApiError {
    return new ApiError(0, "unreachable", t.unreachable);
  }

  static fromReply(status: number, body: string): ApiError {
    try {
      const { code, detail } = JSON.parse(body);
      if (typeof code === "string" && typeof detail === "string") {
        if (code === "unauthorized") refusals.set(refusals.value + 1);
        return new ApiError(status, code, describeFailure({ code, detail }));
      }
    } catch {
      // A proxy answers in HTML.
    }
    return new ApiError(status, "unknown", t.status(status));
  }
}

export function failedWith(error: unknown, code: string): boolean {
  return error instanceof ApiError && error.code === code;
}

export function isAbort(error: unknown): boolean {
  return error instanceof DOMException && error.name === "AbortError";
}

export function runPath(run: string): string {
  return `/runs/${encodeURIComponent(run)}`;
}

export function capturePath(run: string, capture: string): string {
  return `${runPath(run)}/captures/${encodeURIComponent(capture)}`;
}

export function artifactPath(run: string, artifact: string): string {
  return `${runPath(run)}/artifacts/${encodeURIComponent(artifact)}`;
}

export function apiUrl(path: string, query?: Query): string {
  return `api/v1${path}${queryString(query)}`;
}

/** Rejects with an ApiError, or with an error for which isAbort holds. */
export async function request(url: string, init: RequestInit = {}): Promise<Response> {
  const response = await fetch(url, init).catch((error: unknown) => {
    throw isAbort(error) ? error : ApiError.unreachable();
  });
  if (!response.ok) throw ApiError.fromReply(response.status, await response.text());
  return response;
}

export async function getJson<T>(path: string, query?: Query, signal?: AbortSignal): Promise<T> {
  return (await request(apiUrl(path, query), { signal })).json();
}

/** Every item of a list, page after page. Only for lists known to be small. */
export async function getAll<T>(path: string, query?: Query, signal?: AbortSignal): Promise<T[]> {
  let items: T[] = [];
  let cursor: string | null = null;
  do {
    const page: List<T> = await getJson(path, { ...query, limit: LARGEST_PAGE, cursor }, signal);
    items = items.concat(page.items);
    cursor = page.next;
  } while (cursor !== null);
  return items;
}

export async function send<T = void>(
  method: "POST" | "PUT" | "PATCH" | "DELETE",
  path: string,
  body?: unknown,
  signal?: AbortSignal,
): Promise<T> {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await request(apiUrl(path), { method, signal, ...(body ? json : {}) });
  return response.status === 204 ? (undefined as T) : response.json();
}

/** The results of `work` on each item, with at most `count` requests under way at a time. */
export async function inTurns<T, Result>(
  items: readonly T[],
  count: number,
  work: (item: T) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const waiting = items.entries();
  const take = async () => {
    for (const [place, item] of waiting) results[place] = await work(item);
  };
  await Promise.all(Array.from({ length: count }, take));
  return results;
}
