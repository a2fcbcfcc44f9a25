import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { parseCsv } from "../support/csv.js";
import { demoFolder, projectRoot, tempFolder } from "../support/program.js";
import { useServer } from "../support/server.js";

const count = (n) =>
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n${n ? ` WHERE i < ${n}` : ""})`;

// Others, such as those of faults, may be empty for a healthy demo.
const FILLED = `capture slice arg track link counter kernel operator step idle_gap communication
  collective collective_member memory rank_link registry_entry`.split(/\s+/);

describe("SQL", () => {
  const server = useServer({
    args: ["--sql-seconds", 5, "--sql-max-rows", 5000, "--sql-memory-bytes", "16MiB"],
  });
  let run;
  const post = (sql, query) => server.request("POST", `${run.url}/sql`, { json: { sql }, query });
  async function rows(sql) {
    const { status, text, body } = await post(sql);
    assert.equal(status, 200, `${sql}: ${text}`);
    return body.rows;
  }
  async function refusal(sql) {
    const { status, body } = await post(sql);
    assert.equal(status, 422, sql);
    return `${body.code}: ${body.detail}`;
  }

  before(async () => {
    run = await server.upload(
      await demoFolder("--ranks", 4, "--steps", 2, "--layers", 1, "--micro-batches", 2),
    );
  });

  test("every table can be read, with the columns that are listed", async () => {
    const filled = [];
    for (const { name, columns } of await server.list("/sql/tables")) {
      const { body } = await post(`SELECT * FROM ${name} LIMIT 3`);
      assert.deepEqual(body.columns, columns);
      if (body.rows.length > 0) filled.push(name);
    }
    for (const name of FILLED) assert.ok(filled.includes(name), name);
  });

  test("the examples of the manual give rows", async () => {
    const page = readFileSync(join(projectRoot, "docs/sql.md"), "utf8");
    const examples = [...page.matchAll(/```sql\n([^`]*)```/g)];
    assert.ok(examples.length > 0);
    for (const [, sql] of examples) {
      assert.ok((await rows(sql)).length > 0, sql);
    }
  });

  test("it agrees with the other routes", async () => {
    assert.deepEqual(
      await rows("SELECT capture, count(*), sum(duration_ns) FROM kernel GROUP BY rank"),
      run.captures.map((capture) => [capture.id, capture.kernels, capture.kernel_total_ns]),
    );
    const [capture] = run.captures;
    const [slice] = (await server.get(`${capture.url}/slices`, { kind: "kernel" })).items;
    const detail = await server.get(`${capture.url}/slices/${slice.id}`);
    const where = `capture = '${capture.id}' AND`;
    const { body } = await post(
      `SELECT start_ns, args ->> 'Task Type' FROM slice WHERE ${where} id = ${slice.id}`,
    );
    assert.equal(BigInt(body.run_start_ns) + BigInt(body.rows[0][0]), BigInt(slice.start_ns));
    assert.equal(body.rows[0][1], detail.args["Task Type"]);
    const args = await rows(`SELECT key, value FROM arg WHERE ${where} slice = ${slice.id}`);
    assert.deepEqual(Object.fromEntries(args), detail.args);
  });

  // A unary plus hides a column from the planner, so the second form reads every row.
  test("each shortcut gives what a plain scan gives", async () => {
    const [[name, track, start]] = await rows(
      "SELECT name, track, start_ns FROM slice WHERE role = 'kernel' LIMIT 1 OFFSET 9",
    );
    const [[series]] = await rows("SELECT name FROM counter LIMIT 1");
    const sums = "SELECT count(*), total(id), total(rank) FROM slice WHERE";
    for (const sql of [
      `${sums} @name = '${name}' AND @rank = 1`,
      `${sums} @name = '${name.toUpperCase()}' COLLATE NOCASE`,
      `${sums} @track = ${track} AND @start_ns >= ${start} AND @start_ns <= ${start} + 5000000`,
      `${sums} @start_ns > ${start} - 0.5 AND @start_ns < 9e99 AND @name = '${name}'`,
      `${sums} @id = 5 OR @name = '${name}' OR @id IN (5, 6, -1, 1e12)`,
      `${sums} @rank = NULL OR @capture = 'none' OR @id = 7.0`,
      "SELECT name, count(*), sum(duration_ns) FROM slice GROUP BY @name",
      "SELECT start_ns FROM slice ORDER BY @start_ns LIMIT 300",
      `SELECT start_ns FROM slice WHERE @name IN ('${name}', 'Node@launch') ORDER BY @start_ns LIMIT 300`,
      `SELECT count(*), total(value) FROM counter WHERE @name = '${series}'`,
      "SELECT count(*), total(latency_ns) FROM link WHERE @src_slice IN (SELECT src_slice FROM link LIMIT 9)",
      "SELECT count(*), total(latency_ns) FROM link WHERE @dst_slice IN (SELECT dst_slice FROM link LIMIT 9)",
    ]) {
      const form = (mark) => sql.replaceAll(/(?<!Node)@/g, mark);
      const expected = await rows(form("+"));
      assert.notDeepEqual(expected[0], [0, 0, 0], sql);
      assert.deepEqual(await rows(form("")), expected, sql);
    }
  });

  test("wide integers are strings, and CSV has every row", async () => {
    assert.deepEqual(await rows("SELECT 1 << 53, (1 << 53) + 1, 0.1, NULL, 1e999"), [
      [2 ** 53, "9007199254740993", 0.1, null, null],
    ]);
    assert.equal((await rows(`${count(5000)} SELECT i FROM n`)).length, 5000);
    assert.match(
      await refusal(`${count(5001)} SELECT i FROM n`),
      /^sql_too_many_rows.*--sql-max-rows/,
    );
    const { text } = await post(`${count(5001)} SELECT -i AS i, '=a\nb' AS cell FROM n`, {
      format: "csv",
    });
    assert.deepEqual(parseCsv(text).at(5000), { i: "-5001", cell: "'=a\nb" });
  });

  test("nothing is written and no file is reached", async () => {
    const file = join(tempFolder(), "other.db");
    for (const sql of [
      `ATTACH '${file}' AS other`,
      `VACUUM INTO '${file}'`,
      "DELETE FROM slice",
      "CREATE TABLE t(x)",
      "PRAGMA hard_heap_limit = 0",
      "BEGIN",
    ]) {
      assert.match(await refusal(sql), /^sql_not_allowed/);
    }
    assert.match(await refusal(`SELECT load_extension('${file}')`), /not authorized/);
    assert.ok(!existsSync(file));
  });

  test("a mistake is named", async () => {
    assert.match(await refusal('SELECT "nmae" FROM slice'), /^bad_sql: no such column: nmae/);
    assert.match(await refusal("SELECT 1; SELECT 2"), /one at a time/);
    assert.match(await refusal("-- nothing"), /no statement/);
    await server.expect(400, "POST", `${run.url}/sql`, { json: {} });
  });

  test("an endless and a greedy query are stopped while other requests go on", async () => {
    const endless = refusal(`${count()} SELECT count(*) FROM n`);
    const greedy = refusal(`${count()} SELECT randomblob(99999) AS b FROM n ORDER BY b`);
    const first = await Promise.race([endless, rows("SELECT 1")]);
    assert.deepEqual(first, [[1]]);
    assert.match(await greedy, /^sql_out_of_memory.*--sql-memory-bytes/);
    assert.match(await endless, /^sql_timeout.*--sql-seconds/);
  });
});
