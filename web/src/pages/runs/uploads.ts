// The uploads of this window. They go on while the person looks at other runs.
import { openDialogs } from "../../components/Dialog";
import { isAbort } from "../../kit/api";
import { pageHref } from "../../kit/links";
import { sum } from "../../kit/lists";
import { navigate, route } from "../../kit/router";
import { Store } from "../../kit/store";
import { type Picked, runNameOf } from "./files";
import { noteRunChange } from "./run";
import { t } from "./text";
import { dropUpload, sendFiles, uploadKey } from "./transfer";

export interface UploadJob {
  name: string;
  files: readonly Picked[];
  key?: string;
  /** The run that it fills, once there is one. */
  run?: string;
  totalBytes: number;
  sentBytes: number;
  /** How many of its requests wait for the server to come back. */
  waits: number;
  error?: Error;
  controller: AbortController;
}

export const uploads = new Store<readonly UploadJob[]>([]);

function publish(jobs = uploads.value): void {
  uploads.set([...jobs]);
  // The browser asks before it closes a page that is still sending.
  window.onbeforeunload = jobs.some((job) => !job.error) ? (event) => event.preventDefault() : null;
}

/** Stops it if it is under way. The server keeps what it has. */
export function removeUpload(job: UploadJob): void {
  job.controller.abort();
  publish(uploads.value.filter((other) => other !== job));
}

export async function cancelUpload(job: UploadJob): Promise<void> {
  removeUpload(job);
  if (job.run) await dropUpload(job.run);
  noteRunChange();
}

export function stopSending(run: string): void {
  uploads.value.filter((job) => job.run === run).forEach(removeUpload);
}

/** Whether the person only waits, on the list of runs, and would lose nothing by leaving it. */
function isWatching(): boolean {
  const [section = "runs", run] = route.value.path;
  const isOccupied = openDialogs.value > 0 || document.activeElement?.matches("[type=search]");
  return section === "runs" && !run && !isOccupied && uploads.value.length === 0;
}

export async function startUpload(picking: readonly Picked[] | Promise<Picked[]>): Promise<void> {
  const controller = new AbortController();
  const { signal } = controller;
  const job: UploadJob = {
    name: "…",
    files: [],
    totalBytes: 0,
    sentBytes: 0,
    waits: 0,
    controller,
  };
  const update = (change: Partial<UploadJob>) => {
    Object.assign(job, change);
    publish();
  };
  publish([...uploads.value, job]);
  try {
    const files = await picking;
    if (files.length === 0) throw new Error(t.nothingDropped);
    const key = uploadKey(files);
    // The same files again take over from the attempt before.
    uploads.value.filter((other) => other.key === key).forEach(removeUpload);
    const name = runNameOf(files.map(({ path }) => path));
    update({ files, key, name, totalBytes: sum(files, ({ file }) => file.size) });
    const run = await sendFiles({
      name,
      files,
      signal,
      advance: (bytes) => update({ sentBytes: job.sentBytes + bytes }),
      onWait: (change) => update({ waits: job.waits + change }),
      onOpen: (id) => {
        update({ run: id });
        const isTakenOver = uploads.value.some((other) => other.key === key);
        if (signal.aborted && !isTakenOver) cancelUpload(job);
      },
    });
    removeUpload(job);
    if (isWatching()) navigate(pageHref(run.id, "overview"));
  } catch (error) {
    if (!isAbort(error)) update({ error: error as Error });
  }
  noteRunChange();
}
