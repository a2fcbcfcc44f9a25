// The uploads of this window. They go on while the person looks at other runs.
import { isAbort } from "../../kit/api";
import { pageHref } from "../../kit/links";
import { navigate, route } from "../../kit/router";
import { Store } from "../../kit/store";
import { type Picked, runNameOf } from "./files";
import { noteRunChange } from "./run";
import { t } from "./text";
import { sendFiles } from "./transfer";

export interface UploadJob {
  name: string;
  files: readonly Picked[];
  totalBytes: number;
  sentBytes: number;
  error?: Error;
  controller: AbortController;
}

export const uploads = new Store<readonly UploadJob[]>([]);

function publish(jobs = uploads.value): void {
  uploads.set([...jobs]);
  // The browser asks before it closes a page that is still sending.
  window.onbeforeunload = jobs.some((job) => !job.error) ? (event) => event.preventDefault() : null;
}

/** Stops it if it is under way. */
export function removeUpload(job: UploadJob): void {
  job.controller.abort();
  publish(uploads.value.filter((other) => other !== job));
}

export async function startUpload(picking: readonly Picked[] | Promise<Picked[]>): Promise<void> {
  const controller = new AbortController();
  const job: UploadJob = { name: "…", files: [], totalBytes: 0, sentBytes: 0, controller };
  publish([...uploads.value, job]);
  try {
    job.files = await picking;
    if (job.files.length === 0) throw new Error(t.nothingDropped);
    job.name = runNameOf(job.files.map(({ path }) => path));
    job.totalBytes = job.files.reduce((total, { file }) => total + file.size, 0);
    const advance = (bytes: number) => {
      job.sentBytes += bytes;
      publish();
    };
    const run = await sendFiles({ ...job, signal: controller.signal, advance });
    removeUpload(job);
    const isWatching = route.value.path.length < 2 && uploads.value.length === 0;
    if (isWatching) navigate(pageHref(run.id, "overview"));
  } catch (error) {
    if (!isAbort(error)) job.error = error as Error;
    publish();
  }
  noteRunChange();
}
