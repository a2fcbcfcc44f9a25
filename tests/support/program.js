// Runs the npuscope binary, and gives tests folders that go when their process ends.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const projectRoot = fileURLToPath(new URL("../../", import.meta.url));
export const binary = resolve(projectRoot, process.env.NPUSCOPE_BINARY ?? "build/check/npuscope");

const children = new Set();
const folders = [];
process.on("exit", () => {
  for (const child of children) {
    child.kill("SIGKILL");
  }
  for (const folder of folders) {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
});

/** A new folder, holding `files`: {path: text or bytes}. */
export function tempFolder(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "npuscope-test-"));
  folders.push(folder);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** The sorted paths of the files below a folder, relative to it. */
export function listFiles(folder, below = "") {
  return readdirSync(join(folder, below), { withFileTypes: true })
    .flatMap((entry) => {
      const path = join(below, entry.name);
      return entry.isDirectory() ? listFiles(folder, path) : [path];
    })
    .sort();
}

/**
 * Starts the binary, through the command `wrapper` if there is one. `ended` gives
 * {status, signal, stdout, stderr}. `maxOpenFiles` is hard.
 */
export function startProgram(args, { env, cwd, maxOpenFiles, wrapper = [] } = {}) {
  const limit = maxOpenFiles ? ["prlimit", `--nofile=${maxOpenFiles}`] : [];
  const [program, ...words] = [...wrapper, ...limit, binary, ...args].map(String);
  const child = spawn(program, words, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  children.add(child);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const ended = new Promise((done, fail) => {
    child.on("error", fail).on("close", (status, signal) => {
      children.delete(child);
      done({ status, signal, ...output });
    });
  });
  return { child, output, ended };
}

export function assertNoSanitizerReport(stderr) {
  assert.ok(!/Sanitizer|runtime error:/.test(stderr), stderr);
}

/** Runs a command to its end, whatever its status. A sanitizer report fails the test. */
export async function runProgram(args, options) {
  const result = await startProgram(args, options).ended;
  assertNoSanitizerReport(result.stderr);
  return result;
}

/** A folder with the synthetic job of `npuscope demo`: demoFolder("--ranks", 4). */
export async function demoFolder(...args) {
  const folder = join(tempFolder(), "demo");
  const { status, stderr } = await runProgram(["demo", folder, ...args]);
  assert.equal(status, 0, stderr);
  return folder;
}
