// Hooks that load from the API. A request is aborted when its answer is no longer wanted, and the
// previous answer stays until the next arrives, so that a view never blinks.
import { useCallback, useLayoutEffect, useState } from "preact/hooks";
import { apiUrl, getAll, getJson } from "./api";
import type { Query } from "./query";

export interface Fetched<T> {
  /** While `loading`, the answer to the previous request, if there was one. */
  data: T | undefined;
  error: Error | undefined;
  loading: boolean;
  reload: () => void;
}

interface Answer<T> {
  key: string | null;
  data?: T;
  error?: Error;
}

/** Calls `load` whenever `key` changes; a null key loads nothing. */
export function useLoad<T>(
  key: string | null,
  load: (signal: AbortSignal) => Promise<T>,
): Fetched<T> {
  const [answer, setAnswer] = useState<Answer<T>>({ key: null });
  const [attempt, setAttempt] = useState(0);

  // Before the paint, or each of the requests that follow one another would wait for a frame.
  useLayoutEffect(() => {
    if (key === null) return;
    const controller = new AbortController();
    const settle = (result: Answer<T>) => controller.signal.aborted || setAnswer(result);
    load(controller.signal).then(
      (data) => settle({ key, data }),
      (error: Error) => settle({ key, error }),
    );
    return () => controller.abort();
  }, [key, attempt]);

  return {
    data: key === null ? undefined : answer.data,
    error: answer.key === key ? answer.error : undefined,
    loading: key !== null && answer.key !== key,
    reload: useCallback(() => setAttempt((count) => count + 1), []),
  };
}

export function useFetch<T>(path: string | null, query?: Query): Fetched<T> {
  const key = path && apiUrl(path, query);
  return useLoad(key, (signal) => getJson<T>(path ?? "", query, signal));
}

/** Every item of a list that is known to be small. */
export function useFetchAll<T>(path: string | null, query?: Query): Fetched<T[]> {
  const key = path && apiUrl(path, query);
  return useLoad(key, (signal) => getAll<T>(path ?? "", query, signal));
}
