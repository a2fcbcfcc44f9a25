import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { useServer } from "../support/server.js";
import { rankFiles } from "./small_job.js";

describe("captures", () => {
  const server = useServer();
  let run;
  before(async () => {
    const broken = { "rank2_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json": "\u0001 no trace" };
    run = await server.upload({ ...rankFiles(10, 5), ...rankFiles(1, 3), ...broken });
  });

  test("come by rank, each with its figures", async () => {
    const figures = run.captures.map(({ rank, slices }) => [rank, slices]);
    assert.deepEqual(figures.slice(0, 2), [
      [1, 3],
      [10, 5],
    ]);
    assert.equal((await server.get(run.captures[1].url)).path, "rank10_ascend_pt");
    assert.deepEqual([run.capture_count, run.failed_capture_count, run.rank_count], [3, 1, 2]);
  });

  test("one that cannot be read fails alone, and says why", async () => {
    const broken = run.captures[2];
    assert.match(broken.error.detail, /trace_view\.json/);
    assert.ok(run.warnings.some(({ code, count }) => code === "failed_capture" && count === 1));
    assert.equal((await server.expect(409, "GET", `${broken.url}/tracks`)).code, "capture_failed");
  });

  test("can be filtered and had as CSV", async () => {
    const rows = await server.csv(`${run.url}/captures`, { rank: "10,null" });
    assert.deepEqual(
      rows.map((row) => `${row.path} ${row.slices}`),
      ["rank10_ascend_pt 5", "rank2_ascend_pt "],
    );
  });

  test("an unknown one is not found", async () => {
    assert.equal((await server.expect(404, "GET", `${run.url}/captures/x`)).code, "not_found");
  });
});
