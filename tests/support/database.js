// Synthetic unified profiler databases, made with the sqlite3 command.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "./program.js";

export function writeDatabase(path, sql) {
  execFileSync("sqlite3", ["-bail", path], { input: `PRAGMA synchronous = OFF;\n${sql}` });
}

export function databaseOf(sql) {
  const path = join(tempFolder(), "made.db");
  writeDatabase(path, sql);
  return readFileSync(path);
}

export const FIRST_NS = 1767225600000000000n;
export const SLICES_PER_LAUNCH = 8;

/** A PyTorch run that launches `count` kernels through the task queue, each with `metrics` counters. */
export const launchesSql = (count, metrics = 0) => `
  BEGIN;
  CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value TEXT);
  INSERT INTO STRING_IDS VALUES (1, 'aten::add'), (2, 'Enqueue'), (3, 'Dequeue@add'), (4, 'launch'),
    (5, 'Add'), (6, 'AI_VECTOR_CORE'), (7, 'train.py(3): step'), (8, 'aclnnAdd'), (9, '"8,8;8,8"');
  INSERT INTO STRING_IDS SELECT 100 + value, 'metric_' || value FROM generate_series(0, 63);
  CREATE TEMP TABLE n AS
    SELECT value AS i, ${FIRST_NS} + value * 10000 AS t FROM generate_series(0, ${count - 1});
  CREATE TABLE PYTORCH_API (startNs TEXT, endNs TEXT, globalTid, connectionId, name,
    sequenceNumber, fwdThreadId, callchainId, type);
  INSERT INTO PYTORCH_API SELECT t, t + 5000, 1, NULL, 7, NULL, NULL, NULL, 50003 FROM n;
  INSERT INTO PYTORCH_API SELECT t + 50, t + 4500, 1, NULL, 7, NULL, NULL, NULL, 50003 FROM n;
  INSERT INTO PYTORCH_API SELECT t + 100, t + 4000, 1, NULL, 1, -1, 0, i, 50001 FROM n;
  INSERT INTO PYTORCH_API SELECT t + 200, t + 300, 1, 2 * i, 2, NULL, NULL, NULL, 50002 FROM n;
  INSERT INTO PYTORCH_API SELECT t + 400, t + 2000, 2, 2 * i + 1, 3, NULL, NULL, NULL, 50002 FROM n;
  CREATE TABLE PYTORCH_CALLCHAINS AS
    SELECT i AS id, 7 AS stack, value AS stackDepth FROM n CROSS JOIN generate_series(0, 1);
  CREATE TABLE CONNECTION_IDS AS
    SELECT 2 * i + value AS id, i AS connectionId FROM n CROSS JOIN generate_series(0, 1);
  CREATE TABLE CANN_API (startNs, endNs, type, globalTid, connectionId, name);
  INSERT INTO CANN_API SELECT t + 500, t + 1900, 20000, 2, 2 * i, 8 FROM n;
  INSERT INTO CANN_API SELECT t + 600, t + 1800, 10000, 2, 2 * i + 1, 4 FROM n;
  CREATE TABLE TASK AS SELECT t + 2000 AS startNs, t + 9000 AS endNs, 0 AS deviceId,
    2 * i + 1 AS connectionId, i AS globalTaskId, 6 AS taskType, 4294967295 AS contextId,
    2 AS streamId, i % 65536 AS taskId FROM n;
  CREATE TABLE COMPUTE_TASK_INFO AS SELECT 5 AS name, i AS globalTaskId, 8 AS blockDim,
    6 AS taskType, 5 AS opType, 9 AS inputShapes FROM n;
  CREATE TABLE TASK_PMU_INFO AS SELECT i AS globalTaskId, 100 + m.value AS name, 0.5 AS value
    FROM generate_series(0, ${metrics - 1}) AS m CROSS JOIN n;
  COMMIT;`;
