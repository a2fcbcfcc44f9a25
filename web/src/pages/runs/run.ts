// Following a run while the server works on it.
import { useEffect } from "preact/hooks";
import { runPath, send } from "../../kit/api";
import { type Fetched, useFetch } from "../../kit/fetch";
import { Store, useStore } from "../../kit/store";
import type { Run } from "../../kit/types";

const POLL_MS = 400;

/** Counts what this window did to runs, so that every view of them loads again. */
export const runChanges = new Store(0);

export function noteRunChange(): void {
  runChanges.set(runChanges.value + 1);
}

export function isBusy({ state }: Run): boolean {
  return state === "receiving" || state === "queued" || state === "running";
}

export function useRun(id: string): Fetched<Run> {
  const run = useFetch<Run>(runPath(id));
  const changes = useStore(runChanges);
  useEffect(() => {
    if (run.data) run.reload();
  }, [changes]);
  useEffect(() => {
    if (!run.data || !isBusy(run.data)) return;
    const timer = setTimeout(run.reload, POLL_MS);
    return () => clearTimeout(timer);
  }, [run.data]);
  return run;
}

export async function changeRun(
  method: "POST" | "PUT" | "PATCH" | "DELETE",
  path: string,
  body?: unknown,
) {
  await send(method, path, body);
  noteRunChange();
}

export function cancelRun(id: string): Promise<void> {
  return changeRun("POST", `${runPath(id)}/cancel`);
}
