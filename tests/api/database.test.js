import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { databaseOf, launchesSql, SLICES_PER_LAUNCH, writeDatabase } from "../support/database.js";
import { tempFolder } from "../support/program.js";
import { seededRandom } from "../support/random.js";
import { useServer } from "../support/server.js";
import { traceOf } from "./small_job.js";

const PAGE_BYTES = 4096;
const LAUNCHES = 2000;
const output = "w/ASCEND_PROFILER_OUTPUT";
const codesOf = (capture) => capture.warnings.map((warning) => warning.code);

describe("a unified database", () => {
  const server = useServer();
  const sound = databaseOf(launchesSql(LAUNCHES));
  const captureOf = async (source) => (await server.upload(source)).captures[0];

  test("is linked from operator to kernel, also when it is compressed", async () => {
    for (const body of [sound, gzipSync(sound)]) {
      const capture = await captureOf(body);
      assert.equal(capture.source, "db");
      assert.equal(capture.slices, LAUNCHES * SLICES_PER_LAUNCH);
      assert.equal(capture.kernel_total_ns, LAUNCHES * 7000);
      assert.deepEqual(capture.links_by_kind, {
        node_task: LAUNCHES,
        task_queue: LAUNCHES,
        torch_npu: LAUNCHES,
      });
      assert.deepEqual(capture.warnings, []);
    }
  });

  test("gives the rows that are only in its write-ahead log", async () => {
    const folder = tempFolder();
    const path = join(folder, "a.db");
    writeDatabase(
      path,
      `${launchesSql(3)}\n.dbconfig no_ckpt_on_close on
       PRAGMA journal_mode = WAL; DELETE FROM PYTORCH_API;`,
    );
    assert.equal((await captureOf(folder)).slices, 3 * 3);
    assert.equal((await captureOf(readFileSync(path))).slices, 3 * SLICES_PER_LAUNCH);
  });

  test("runs none of its views", async () => {
    const endless = `${launchesSql(2)} DROP TABLE CANN_API;
      CREATE VIEW CANN_API AS WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r)
        SELECT i AS startNs, i AS endNs FROM r;`;
    assert.equal((await captureOf(databaseOf(endless))).slices, 2 * 6);
  });

  test("with impossible times has them skipped or mended, and counted", async () => {
    const capture = await captureOf(
      databaseOf(`${launchesSql(5)}
        CREATE TABLE SESSION_TIME_INFO AS SELECT min(startNs) AS startTimeNs FROM TASK;
        UPDATE TASK SET startNs = 'soon' WHERE rowid = 1;
        UPDATE TASK SET endNs = 9223372036854775807 WHERE rowid = 2;
        UPDATE TASK SET endNs = startNs - 1 WHERE rowid = 3;
        UPDATE TASK SET startNs = 0 WHERE rowid = 4;`),
    );
    assert.deepEqual([capture.kernels, capture.kernel_total_ns], [2, 7000]);
    assert.deepEqual(Object.fromEntries(capture.warnings.map((w) => [w.code, w.count])), {
      invalid_event: 2,
      lost_records: 3,
      negative_duration: 1,
      zero_timestamp: 1,
    });
  });

  test("that is cut gives the tables before the cut", async () => {
    const capture = await captureOf(sound.subarray(0, sound.length - 30 * PAGE_BYTES - 100));
    assert.deepEqual(codesOf(capture), ["damaged_file"]);
    assert.equal(capture.links_by_kind.task_queue, LAUNCHES);
    assert.ok(capture.slices < LAUNCHES * SLICES_PER_LAUNCH);
  });

  test("with a corrupt page loses little more than that page", async () => {
    const body = Buffer.from(sound).fill(0xff, 20 * PAGE_BYTES, 21 * PAGE_BYTES);
    const capture = await captureOf(body);
    assert.deepEqual(codesOf(capture), ["damaged_file"]);
    const lost = LAUNCHES * SLICES_PER_LAUNCH - capture.slices;
    assert.ok(lost > 0 && lost < 200, `${lost} slices lost`);
  });

  for (const [name, size] of [
    ["unreadable", 50],
    ["damaged", 40 * PAGE_BYTES],
  ]) {
    test(`that is ${name} gives way to the trace`, async () => {
      const capture = await captureOf({
        [`${output}/ascend_pytorch_profiler.db`]: sound.subarray(0, size),
        [`${output}/trace_view.json`]: traceOf(5000),
      });
      assert.deepEqual([capture.source, capture.slices], ["trace", 5000]);
      assert.deepEqual(codesOf(capture), ["damaged_file"]);
      const files = await server.list(`${capture.url}/files`);
      assert.deepEqual(
        files.map((file) => file.use),
        ["unreadable", "timeline"],
      );
    });
  }

  test("with nothing to read fails, naming the file", async () => {
    const run = await server.upload({ "a.db": sound.subarray(0, 50), "b.json": traceOf(1) });
    assert.equal(run.captures[0].error.code, "damaged_file");
    assert.match(run.captures[0].error.detail, /^a\.db: /);
  });

  test("with random damage never crashes a worker", async () => {
    const random = seededRandom(3);
    const small = databaseOf(launchesSql(100, 2));
    const files = { "sound.json": traceOf(1) };
    for (let i = 0; i < 24; i++) {
      const body = Buffer.from(small);
      for (let flips = random.between(1, 300); flips > 0; flips--) {
        body[random.between(16, body.length - 1)] = random.between(0, 255);
      }
      files[`msprof_${i}.db`] = body;
    }
    const { captures } = await server.upload(files);
    assert.equal(captures.length, 25);
    for (const { error, slices } of captures) {
      assert.ok(error ? ["damaged_file", "no_events"].includes(error.code) : slices, error?.detail);
    }
  });
});
