// For artifacts that are small enough to come as one document.
import { type Fetched, useFetch } from "../../kit/fetch";
import type { Query } from "../../kit/query";

/** The `analysis` of the artifact at `path`. */
export function useAnalysis<T>(path: string | null, query?: Query): Fetched<T> {
  const reply = useFetch<{ analysis: T }>(path, query);
  return { ...reply, data: reply.data?.analysis };
}
