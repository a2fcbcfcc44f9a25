// Runs the commands that a page of docs/ shows, so that they cannot rot.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { assertNoSanitizerReport, binary, projectRoot, tempFolder } from "./program.js";

/** The text of each ```sh block of docs/`page`. Show what no test can run as ```console. */
export function shellBlocks(page) {
  const text = readFileSync(join(projectRoot, "docs", page), "utf8");
  const blocks = [...text.matchAll(/^```sh\n(.*?)^```$/gms)].map((match) => match[1]);
  assert.ok(blocks.length > 0, `${page} has no sh block`);
  return blocks;
}

/**
 * Runs `script` in bash, with the binary under test as `npuscope`, and fails at the first command
 * that does. Gives {stdout, stderr}. `replace` maps the page's example texts, such as an address,
 * to real ones. What the script left running in the background is ended with it.
 */
export async function runShell(script, { cwd = tempFolder(), env, replace = {} } = {}) {
  const programs = tempFolder();
  symlinkSync(binary, join(programs, "npuscope"));
  const commands = Object.entries(replace).reduce(
    (text, [example, real]) => text.replaceAll(example, real),
    script,
  );
  const ending = "trap 'for job in $(jobs -pr); do kill $job; done; wait' EXIT";
  const child = spawn("bash", ["-euo", "pipefail", "-c", `${ending}\n${commands}`], {
    cwd,
    env: { ...process.env, PATH: `${programs}:${process.env.PATH}`, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const read = async (stream) => (await stream.setEncoding("utf8").toArray()).join("");
  const [stdout, stderr, status] = await Promise.all([
    read(child.stdout),
    read(child.stderr),
    new Promise((done, fail) => child.on("error", fail).on("close", done)),
  ]);
  assertNoSanitizerReport(stderr);
  assert.equal(status, 0, `${commands}\n${stdout}\n${stderr}`);
  return { stdout, stderr };
}

/** Runs all of a page's blocks as one script, so that later ones see what earlier ones set. */
export const runPage = (page, options) => runShell(shellBlocks(page).join("\n"), options);
