// Tokens, and servers that ask for them.
import assert from "node:assert/strict";
import { runProgram, tempFolder } from "./program.js";
import { startServer } from "./server.js";

export const ROLES = ["viewer", "editor", "admin"];

export async function createToken(data, name, role, ...more) {
  const words = ["token", "create", "--data", data, "--name", name, "--role", role, ...more];
  const { status, stdout, stderr } = await runProgram(words);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /^npuscope_[0-9a-f]{64}\n$/);
  return stdout.trim();
}

/** A server with --auth. `tokens` has one of each role, named the-ROLE; it sends the admin's. */
export async function startTeamServer(t, { args = [], ...options } = {}) {
  const data = tempFolder();
  const tokens = {};
  for (const role of ROLES) {
    tokens[role] = await createToken(data, `the-${role}`, role);
  }
  const token = tokens.admin;
  const server = await startServer(t, { ...options, data, token, args: ["--auth", ...args] });
  return Object.assign(server, { tokens });
}
