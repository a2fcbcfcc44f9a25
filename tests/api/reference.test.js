// The tables in docs/ that scripts/reference.js makes from the declarations.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { projectRoot, runProgram, tempFolder } from "../support/program.js";

const reference = (...args) =>
  spawnSync(process.execPath, [join(projectRoot, "scripts/reference.js"), ...args], {
    encoding: "utf8",
  });

/** A copy of the docs, with one page changed. */
function docsWith(page, from, to) {
  const folder = tempFolder();
  cpSync(join(projectRoot, "docs"), folder, { recursive: true });
  const path = join(folder, page);
  writeFileSync(path, readFileSync(path, "utf8").replaceAll(from, to));
  return folder;
}

test("the manual's tables are fresh", () => {
  const { status, stderr } = reference("--check");
  assert.equal(status, 0, stderr);
});

test("a stale table is named, and refreshed", () => {
  const docs = docsWith("sql-columns.md", "`operator_slice`", "`operator`");
  assert.match(reference("--check", "--docs", docs).stderr, /sql-columns\.md is stale/);
  assert.equal(reference("--docs", docs).status, 0);
  assert.match(readFileSync(join(docs, "sql-columns.md"), "utf8"), /`operator_slice`/);
});

test("a finding that no page describes is named", () => {
  const docs = docsWith("cluster.md", "| `slow_rank` |", "| `other` |");
  assert.match(reference("--check", "--docs", docs).stderr, /Describe the finding slow_rank/);
});

test("every warning and every SQL column has a meaning in the manual", async () => {
  const { warnings, sql_tables } = JSON.parse((await runProgram(["declarations"])).stdout);
  const page = readFileSync(join(projectRoot, "docs/warnings.md"), "utf8");
  for (const code of Object.keys(warnings)) {
    assert.ok(page.includes(`| \`${code}\` |`), code);
  }
  for (const { name, columns, column_descriptions } of sql_tables) {
    columns.forEach((column, i) => {
      assert.ok(column_descriptions[i], `${name}.${column}`);
    });
  }
});
