// Following a run while the server works on it.
import { useEffect, useRef } from "preact/hooks";
import { failedWith, runPath, send } from "../../kit/api";
import { type Fetched, useFetch } from "../../kit/fetch";
import { queryString } from "../../kit/query";
import { Store, useStore } from "../../kit/store";
import type { Run } from "../../kit/types";

const POLL_MS = 400;
const RETRY_MS = 2000;

/** Counts what this window did to runs, so that every view of them loads again. */
export const runChanges = new Store(0);

export function noteRunChange(): void {
  runChanges.set(runChanges.value + 1);
}

export function isBusy({ state }: Run): boolean {
  return state === "receiving" || state === "queued" || state === "running";
}

/** Those of an upload that expired were dropped. */
export function hasFiles({ state, error }: Run): boolean {
  return state !== "receiving" && error?.code !== "upload_expired";
}

/** While the server is away, it gives the last answer beside the error, and keeps asking. */
export function useRun(id: string): Fetched<Run> {
  const run = useFetch<Run>(runPath(id));
  const last = useRef<Run>();
  last.current = run.data ?? last.current;
  const changes = useStore(runChanges);
  useEffect(() => {
    if (last.current) run.reload();
  }, [changes]);
  useEffect(() => {
    const isAway = run.error && last.current && !failedWith(run.error, "not_found");
    if (!isAway && !(run.data && isBusy(run.data))) return;
    const timer = setTimeout(run.reload, isAway ? RETRY_MS : POLL_MS);
    return () => clearTimeout(timer);
  }, [run.data, run.error]);
  return { ...run, data: last.current };
}

export async function changeRun(
  method: "POST" | "PUT" | "PATCH" | "DELETE",
  path: string,
  body?: unknown,
) {
  await send(method, path, body);
  noteRunChange();
}

/** Refused as `stale` unless it still has the `expected` members. If it is gone already, so be it. */
export async function deleteIf(path: string, expected: object): Promise<void> {
  await send("DELETE", path + queryString({ if: JSON.stringify(expected) })).catch((error) => {
    if (!failedWith(error, "not_found")) throw error;
  });
  noteRunChange();
}

export function cancelRun(id: string): Promise<void> {
  return changeRun("POST", `${runPath(id)}/cancel`);
}
