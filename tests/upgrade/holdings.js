// What a data folder holds that every later release has to give back: all that users typed or sent,
// and the ids that their links rely on. Results of the analyses may improve, and are left out.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listFiles, tempFolder } from "../support/program.js";

/** So that the unfinished upload of a fixture never expires. */
export const SERVE_ARGS = ["--auth", "--upload-expiry-seconds", 1_000_000_000];

export const sha256Of = (bytes) => createHash("sha256").update(bytes).digest("hex");

async function hashOriginals(server, run) {
  const response = await fetch(`${server.url}api/v1/runs/${run.id}/originals.zip`, {
    headers: { Authorization: `Bearer ${server.token}` },
  });
  const [zip, folder] = [join(tempFolder(), "originals.zip"), tempFolder()];
  writeFileSync(zip, Buffer.from(await response.arrayBuffer()));
  execFileSync("unzip", ["-q", zip, "-d", folder]);
  return listFiles(folder).map((path) => `${sha256Of(readFileSync(join(folder, path)))} ${path}`);
}

const pick = (item, keys) => Object.fromEntries(keys.split(" ").map((key) => [key, item[key]]));

async function listOf(server, path, keys) {
  return (await server.list(path)).map((item) => pick(item, keys));
}

/** Each note, with the slice that its view selects. */
async function readNotes(server, url) {
  const notes = await listOf(server, `${url}/notes`, "id text view author created_ns edited_ns");
  for (const note of notes) {
    const query = new URLSearchParams(note.view.split("?")[1]);
    if (query.has("slice")) {
      const path = `${url}/captures/${query.get("capture")}/slices/${query.get("slice")}`;
      note.slice = pick(await server.get(path), "id name start_ns duration_ns");
    }
  }
  return notes;
}

async function readRun(server, listed) {
  const url = `/runs/${listed.id}`;
  const held = pick(listed, "id name labels baselines kept created_ns settings state");
  if (listed.state === "receiving") {
    const { key, files } = await server.get(`/uploads/${listed.id}`);
    return { ...held, key, files: files.map((file) => pick(file, "path size_bytes whole sha256")) };
  }
  held.originals = await hashOriginals(server, listed);
  if (listed.state === "failed") {
    return { ...held, error: listed.error.code };
  }
  const captureKeys = "id path rank slices first_ns last_ns kernels kernel_total_ns";
  held.captures = await listOf(server, `${url}/captures`, captureKeys);
  held.artifacts = await listOf(server, `${url}/artifacts`, "id path kind error");
  held.notes = await readNotes(server, url);
  // Asked again, since reading the captures may have rebuilt the run.
  held.warnings = (await server.get(url)).warnings.map((note) => pick(note, "code count file"));
  return held;
}

/** Changes nothing that it reports. The server's token is an admin's. */
export async function readHoldings(server) {
  const runs = [];
  for (const run of await server.list("/runs")) {
    runs.push(await readRun(server, run));
  }
  const changeKeys = "time_ns who address action detail run run_name status";
  return {
    runs,
    baselines: await listOf(server, "/baselines", "name run set_ns"),
    changes: await listOf(server, "/changes", changeKeys),
  };
}
