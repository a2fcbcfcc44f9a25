// A run's originals, unpacked by the system's unzip.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { listFiles, tempFolder } from "../support/program.js";

/** Fails unless the download holds just `files`: {path: text or bytes}. */
export async function assertOriginals(server, run, files, query = "") {
  const reply = await fetch(`${server.url}api/v1/runs/${run}/originals.zip${query}`);
  assert.equal(reply.status, 200);
  const folder = tempFolder({ "run.zip": Buffer.from(await reply.arrayBuffer()) });
  const env = { ...process.env, LC_ALL: "C.UTF-8" };
  execFileSync("unzip", ["-q", "run.zip", "-d", "out"], { cwd: folder, env });
  assert.deepEqual(listFiles(join(folder, "out")), Object.keys(files).sort());
  for (const [path, content] of Object.entries(files)) {
    assert.ok(readFileSync(join(folder, "out", path)).equals(Buffer.from(content)), path);
  }
}
