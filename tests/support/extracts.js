// Makes extracts, and reads the figures that they must share with their source.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { listFiles, runProgram, tempFolder } from "./program.js";

export async function extract(path, ...args) {
  const folder = join(tempFolder(), "out");
  const { status, stderr } = await runProgram(["extract", path, folder, ...args]);
  assert.equal(status, 0, stderr);
  return folder;
}

/** Every file's path and content. */
export const allText = (folder) =>
  listFiles(folder)
    .map((path) => `${path}\n${readFileSync(join(folder, path), "utf8")}`)
    .join("\n");

const QUERIES = {
  steps:
    "rank, step, wall_ns, duration_ns, computing_ns, exposed_communication_ns, free_ns FROM step_time",
  kernels: "rank, step, name, op_type, input_shapes, duration_ns, launch_slice IS NULL FROM kernel",
  communication: "rank, step, name, elapse_ns / 1000, transit_ns / 1000 FROM communication",
};

/** {name: sorted rows} of the run, within the SQL condition `where`. */
export async function figuresOf(server, path, where = "1", queries = QUERIES) {
  const run = await server.upload(path);
  const figures = {};
  for (const [name, query] of Object.entries(queries)) {
    const json = { sql: `SELECT ${query} WHERE ${where}` };
    const { rows } = await server.expect(200, "POST", `${run.url}/sql`, { json });
    figures[name] = rows.map((row) => row.join()).sort();
  }
  return figures;
}
