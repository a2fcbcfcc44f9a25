import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { parseCsv } from "../support/csv.js";
import { assertCaptures } from "../support/expected_capture.js";
import { tempFolder } from "../support/program.js";
import { needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";

const level1 = referencePath("captures/torch_npu_text_level1");
const output = join(level1, "input/rank0_ascend_pt/ASCEND_PROFILER_OUTPUT");

describe("real databases", needsReference, () => {
  const server = useServer();

  for (const name of ["torch_npu_db_level0", "torch_npu_db_level1", "msprof_db_edited"]) {
    test(name, async () => {
      const folder = referencePath("captures", name);
      const run = await server.upload(join(folder, "input"));
      await assertCaptures(server, run, folder);
      assert.deepEqual(
        run.captures.flatMap((capture) => capture.warnings),
        [],
      );
    });
  }

  test("prof_events_mix, from its folder and from its database alone", async () => {
    const folder = tempFolder();
    execFileSync("tar", ["-xzf", referencePath("prof/910b-events-mix/capture.tar.gz")], {
      cwd: folder,
    });
    const prof = join(folder, readdirSync(folder)[0]);
    for (const source of [folder, join(prof, "msprof_20260716092200.db")]) {
      const run = await server.upload(source);
      assert.equal(run.captures[0].source, "db");
      await assertCaptures(server, run, referencePath("captures/prof_events_mix"));
    }
  });

  test("Level0 is told to use Level1, and Level1 lacks no capture data", async () => {
    const lacking = async (name) => {
      const run = await server.upload(referencePath("captures", name, "input"));
      const { analyses } = await server.get(`${run.url}/health`);
      return analyses.filter((entry) => !entry.available && entry.analysis !== "groups");
    };
    assert.deepEqual(await lacking("torch_npu_db_level1"), []);
    const entries = await lacking("torch_npu_db_level0");
    assert.deepEqual(
      entries.map((entry) => entry.analysis),
      ["communication", "hardware_counters", "efficiency", "shapes"],
    );
    assert.ok(entries.every((entry) => entry.setting.includes("Level1")));
    assert.deepEqual(
      (await lacking("torch_npu_text_level0")).map((entry) => entry.analysis),
      ["communication", "efficiency", "shapes"],
    );
  });

  test("a killed run is not told to change a setting for its missing kernels", async () => {
    const run = await server.upload(referencePath("prof/310b-killed-run/capture.tar.gz"));
    const { analyses } = await server.get(`${run.url}/health`);
    const { reason, setting } = analyses.find((entry) => entry.analysis === "operators");
    assert.deepEqual([reason, setting], ["killed_run", null]);
  });
});

describe("real tables", needsReference, () => {
  const server = useServer();

  test("a kernel table gives the kernels of its trace, however it was saved", async () => {
    const [expected] = JSON.parse(readFileSync(join(level1, "expected.json"), "utf8")).ranks;
    const text = readFileSync(join(output, "kernel_details.csv"), "utf8");
    const rows = parseCsv(text);
    const cell = (value) => `"${value.replace(/^(\d+)\.(\d+)$/, "$1,$2").replaceAll('"', '""')}"`;
    const lines = [
      ["Kernels"],
      [],
      Object.keys(rows[0]).map((name) => name.toUpperCase()),
      ...rows.map((row) => Object.values(row).map(cell)),
    ];
    const resaved = `\ufeff${lines.map((line) => line.join(";")).join("\r\n")}`;
    for (const body of [Buffer.from(text), Buffer.from(resaved), Buffer.from(resaved, "utf16le")]) {
      const [capture] = (await server.upload(body)).captures;
      assert.deepEqual([capture.source, capture.warnings], ["summary", []]);
      assert.equal(capture.kernels, expected.kernels);
      // Some durations differ from the trace's by 1 ns.
      assert.ok(Math.abs(capture.kernel_total_ns - expected.kernel_total_ns) <= expected.kernels);
    }
  });

  test("every file of a text export is used, or repeats one that is", async () => {
    const [capture] = (await server.upload(join(level1, "input/rank0_ascend_pt"))).captures;
    const files = await server.list(`${capture.url}/files`);
    assert.deepEqual(capture.warnings, []);
    assert.deepEqual(
      files.filter((file) => file.use !== "detail").map((file) => [file.kind, file.use]),
      [
        ["operator_table", "superseded"],
        ["trace", "timeline"],
      ],
    );
  });

  for (const [path, ranks] of [
    ["pipeline_4rank/input", [0, 1, 2, 3]],
    ["rdma_2023", [0, 1]],
  ]) {
    test(`${path} opens with no timeline`, async () => {
      const { captures } = await server.upload(referencePath("communication/real", path));
      assert.deepEqual(
        captures.map(({ rank, source, warnings }) => [rank, source, warnings]),
        ranks.map((rank) => [rank, "summary", []]),
      );
    });
  }
});
