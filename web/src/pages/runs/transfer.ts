// Sends files to the server. One file goes to POST /runs, which unpacks archives. Several go through
// /uploads in pieces, and a piece that the network lost is sent again from where the server has it.
import { ApiError, apiUrl, getJson, inTurns, send } from "../../kit/api";
import type { Run } from "../../kit/types";
import type { Picked } from "./files";

const PIECE_BYTES = 64 * 1024 * 1024;
const PARALLEL_FILES = 4;
const RETRY_DELAYS_MS = [500, 2000, 5000, 15_000];

export interface Transfer {
  name: string;
  files: readonly Picked[];
  signal: AbortSignal;
  /** Told by how many bytes the upload has advanced, or gone back. */
  advance: (bytes: number) => void;
}

interface Upload {
  id: string;
  files: { path: string; size_bytes: number }[];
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

async function sendFile(upload: string, { path, file }: Picked, transfer: Transfer): Promise<void> {
  let offset = 0;
  let failures = 0;
  for (;;) {
    try {
      if (failures > 0) {
        const { files } = await getJson<Upload>(upload, {}, transfer.signal);
        const held = files.find((candidate) => candidate.path === path)?.size_bytes ?? 0;
        transfer.advance(held - offset);
        offset = held;
      }
      const piece = file.slice(offset, offset + PIECE_BYTES);
      await sendBody(
        "PUT",
        apiUrl(`${upload}/files`, { path, offset, size: file.size }),
        piece,
        transfer,
      );
      offset += piece.size;
      failures = 0;
      if (offset >= file.size) return;
    } catch (error) {
      const delay = RETRY_DELAYS_MS[failures++];
      const isPassing = error instanceof ApiError && [0, 409, 502, 503, 504].includes(error.status);
      if (!isPassing || delay === undefined) throw error;
      await new Promise((resolve) => setTimeout(resolve, delay));
    }
  }
}

async function sendMany(transfer: Transfer): Promise<Run> {
  const { id } = await send<Upload>("POST", "/uploads", { name: transfer.name });
  const upload = `/uploads/${id}`;
  const failed = new AbortController();
  transfer.signal.addEventListener("abort", () => failed.abort());
  try {
    transfer.signal.throwIfAborted();
    await inTurns(transfer.files, PARALLEL_FILES, (file) =>
      sendFile(upload, file, { ...transfer, signal: failed.signal }),
    );
    return await send<Run>("POST", `${upload}/complete`);
  } catch (error) {
    failed.abort();
    // The first error is the one to report; an upload left behind can be deleted from the list.
    await send("DELETE", upload).catch(() => {});
    throw error;
  }
}

export async function sendFiles(transfer: Transfer): Promise<Run> {
  const [only, ...others] = transfer.files;
  if (!only || others.length > 0 || only.path.includes("/")) return sendMany(transfer);
  const url = apiUrl("/runs", { name: transfer.name, filename: only.path });
  return JSON.parse(await sendBody("POST", url, only.file, transfer));
}
