// Sends files to the server, through /uploads and in pieces. The upload's key comes from the files,
// so the same files lead to the same upload, in this window or a later one, and only the rest is
// sent. A lone archive goes to POST /runs instead, which alone makes its contents the run's files.
import type { Upload } from "#api";
import { ApiError, apiUrl, failedWith, getJson, inTurns, send } from "../../kit/api";
import { sum } from "../../kit/lists";
import { loadPreference, savePreference } from "../../kit/preferences";
import type { Run } from "../../kit/types";
import { fingerprintOf, mayBeArchive, type Picked } from "./files";
import { t } from "./text";

const PIECE_BYTES = 8 * 1024 * 1024;
const PARALLEL_FILES = 4;
/** The last is repeated for as long as the server is away. */
const RETRY_DELAYS_MS = [500, 2000, 5000];
/** How often in a row a piece may break off although the server answers in between. */
const MAX_BROKEN_PIECES = 5;

export interface Transfer {
  name: string;
  files: readonly Picked[];
  signal: AbortSignal;
  /** Told by how many bytes the upload has advanced, or gone back. */
  advance: (bytes: number) => void;
  /** Told the run's id, once the server has one. */
  onOpen: (run: string) => void;
  /** Told 1 when a request starts to wait for the server, and -1 when it ends that. */
  onWait: (change: number) => void;
}

/** fetch() does not tell how much of a body has gone out; XMLHttpRequest does. */
function sendBody(method: string, url: string, body: Blob, { signal, advance }: Transfer) {
  signal.throwIfAborted();
  return new Promise<string>((resolve, reject) => {
    const request = new XMLHttpRequest();
    const abort = () => request.abort();
    let counted = 0;
    const count = (bytes: number) => {
      advance(bytes - counted);
      counted = bytes;
    };
    signal.addEventListener("abort", abort);
    request.upload.onprogress = ({ loaded }) => count(loaded);
    request.onloadend = () => {
      signal.removeEventListener("abort", abort);
      const { status, responseText } = request;
      const succeeded = status >= 200 && status < 300;
      count(succeeded ? body.size : 0);
      if (succeeded) resolve(responseText);
      else if (signal.aborted) reject(signal.reason);
      else reject(status ? ApiError.fromReply(status, responseText) : ApiError.unreachable());
    };
    request.open(method, url);
    request.send(body);
  });
}

const isOutage = (error: unknown) =>
  error instanceof ApiError && [0, 502, 503, 504].includes(error.status);
const isOutOfStep = (error: unknown) =>
  failedWith(error, "file_busy") || failedWith(error, "offset_mismatch");

function pause(failures: number): Promise<void> {
  const delay = RETRY_DELAYS_MS[failures] ?? RETRY_DELAYS_MS.at(-1);
  return new Promise((resolve) => setTimeout(resolve, delay));
}

/** Asks until the server is there, or the person gives up. */
async function patiently<T>({ signal, onWait }: Transfer, ask: () => Promise<T>): Promise<T> {
  for (let failures = 0; ; failures++) {
    signal.throwIfAborted();
    try {
      return await ask();
    } catch (error) {
      if (!isOutage(error)) throw error;
    }
    onWait(1);
    await pause(failures);
    onWait(-1);
  }
}

/** The browser reports a file that it can no longer read as if the network had failed. */
async function checkReadable({ path, file }: Picked): Promise<void> {
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => Promise.reject(new Error(t.unreadable(path))));
}

async function sendFile(upload: string, picked: Picked, held: number, transfer: Transfer) {
  const { path, file } = picked;
  let offset = held;
  let broken = 0;
  for (let failures = 0; ; ) {
    const piece = file.slice(offset, offset + PIECE_BYTES);
    const url = apiUrl(`${upload}/files`, { path, offset, size: file.size });
    try {
      await sendBody("PUT", url, piece, transfer);
      offset += piece.size;
      failures = broken = 0;
      if (offset >= file.size) return;
    } catch (error) {
      if (!isOutOfStep(error) && !(isOutage(error) && ++broken <= MAX_BROKEN_PIECES)) throw error;
      await checkReadable(picked);
      await pause(failures++);
      const now = await patiently(transfer, () => getJson<Upload>(upload, {}, transfer.signal));
      const arrived = now.files.find((candidate) => candidate.path === path);
      transfer.advance((arrived?.size_bytes ?? 0) - offset);
      offset = arrived?.size_bytes ?? 0;
      if (arrived?.whole) return;
    }
  }
}

const windowId = Math.random().toString(36).slice(2);

/** The browser's part keeps two people who send the same folder out of each other's upload. */
export function uploadKey(files: readonly Picked[]): string {
  const browser = loadPreference("browser") ?? windowId;
  savePreference("browser", browser);
  return `viewer-${browser}-${fingerprintOf(files)}`;
}

async function sendInPieces(transfer: Transfer): Promise<Run> {
  const opening = { name: transfer.name, key: uploadKey(transfer.files) };
  const { id, files } = await patiently(transfer, () => send<Upload>("POST", "/uploads", opening));
  transfer.onOpen(id);
  const upload = `/uploads/${id}`;
  const held = new Map(files.map((file) => [file.path, file]));
  transfer.advance(sum(files, (file) => file.size_bytes));

  const failed = new AbortController();
  transfer.signal.throwIfAborted();
  transfer.signal.addEventListener("abort", () => failed.abort());
  const each = { ...transfer, signal: failed.signal };
  await inTurns(
    transfer.files.filter(({ path }) => !held.get(path)?.whole),
    PARALLEL_FILES,
    (picked) => sendFile(upload, picked, held.get(picked.path)?.size_bytes ?? 0, each),
  ).finally(() => failed.abort());
  const run = await patiently(transfer, () => send<Run>("POST", `${upload}/complete`));
  // That frees the key: the same files make a new run from now on.
  await dropUpload(id);
  return run;
}

/** Its run goes too, unless it was completed. If this fails, the list of runs offers it again. */
export async function dropUpload(id: string): Promise<void> {
  await send("DELETE", `/uploads/${id}`).catch(() => {});
}

export async function sendFiles(transfer: Transfer): Promise<Run> {
  const [only, ...others] = transfer.files;
  if (!only || others.length > 0 || !mayBeArchive(only.path)) return sendInPieces(transfer);
  const url = apiUrl("/runs", { name: transfer.name, filename: only.path });
  return JSON.parse(await sendBody("POST", url, only.file, transfer));
}
