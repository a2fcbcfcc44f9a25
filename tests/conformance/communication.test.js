// Per-rank communication and step time against the vendor's own results.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, test } from "node:test";
import { parseCsv } from "../support/csv.js";
import { tempFolder } from "../support/program.js";
import { needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";
import { asSynthetic, assertSame, START } from "../support/vendor_json.js";

const FILES = ["communication.json", "communication_matrix.json"];
const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
const readCsv = (...path) => parseCsv(readFileSync(join(...path), "utf8"));

const exactly = () => 0;

/** With each group hash cut to the three digits that a trace holds. */
const shortHashes = (file) => JSON.parse(JSON.stringify(file).replace(/@\d*(\d{3})"/g, '@$1"'));

function assertStepTimes(actual, expected, { limit = 0.03, skip = [] } = {}) {
  assert.equal(actual.length, expected.length);
  expected.forEach((row, index) => {
    for (const column of Object.keys(row).filter((name) => !skip.includes(name))) {
      const allowed = limit > 0.001 && ["Stage", "Preparing"].includes(column) ? 0.25 : limit;
      const value = actual[index][column];
      assert.equal(value === "", row[column] === "", column);
      assert.ok(Math.abs(value - row[column]) <= allowed, `${column}: ${value}, ${row[column]}`);
    }
  });
}

/** A copy of a folder with only the files whose names pass. */
function copyOnly(folder, keep) {
  const copy = join(tempFolder(), "copy");
  const filter = (path) => !/\.(json|csv|db)$/.test(path) || keep(basename(path));
  cpSync(folder, copy, { recursive: true, filter });
  return copy;
}

function unpacked(archive, ...options) {
  const folder = tempFolder();
  execFileSync("tar", ["-xzf", archive, "-C", folder, ...options]);
  return folder;
}

describe("communication", needsReference, () => {
  const server = useServer();
  const exported = (capture, file, form) => server.get(`${capture.url}/export/${file}`, { form });
  const stepTimes = async (capture) => parseCsv(await exported(capture, "step_trace_time.csv"));
  const outputOf = (input, capture) => join(input, capture.path, "ASCEND_PROFILER_OUTPUT");

  async function capturesOf(folder, count) {
    const { captures } = await server.upload(folder);
    assert.equal(captures.length, count);
    return captures;
  }

  /** Pairs each capture of a database set with what the vendor's analysis.db alone gives. */
  async function besideAnalysisDb(input, count) {
    const vendors = await capturesOf(
      copyOnly(input, (name) => /^(analysis\.db|profiler_info)/.test(name)),
      count,
    );
    return (await capturesOf(input, count)).map((capture, index) => [capture, vendors[index]]);
  }

  test("traces give the vendor's files to the bit, with or without them", async () => {
    const input = referencePath("captures/torch_npu_text_level1/input");
    const without = copyOnly(input, (name) => !FILES.includes(name));
    for (const [folder, adapt] of [
      [without, shortHashes],
      [input, (file) => file],
    ]) {
      for (const capture of await capturesOf(folder, 2)) {
        const output = outputOf(input, capture);
        for (const file of FILES) {
          assertSame(await exported(capture, file), adapt(readJson(output, file)), exactly);
        }
        assertStepTimes(await stepTimes(capture), readCsv(output, "step_trace_time.csv"));
      }
    }
  });

  test("the critical plane finds the wait that the vendor reads as idle", async () => {
    const input = referencePath("captures/torch_npu_text_level1/input/rank0_ascend_pt");
    const [capture] = await capturesOf(input, 1);
    const [first, , third] = await server.list(`${capture.url}/communication`);
    const ms = (ns, digits) => (ns / 1e6).toFixed(digits);
    assert.deepEqual([ms(first.wait_ns, 2), ms(first.idle_ns, 2)], ["5.65", "73.20"]);
    assert.equal(first.critical_plane, 5);
    assert.equal(ms(first.critical_wait_ns, 2), "78.77");
    assert.equal(ms(first.critical_transit_ns, 3), "0.263");
    assert.equal(ms(first.critical_idle_ns, 3), "0.056");
    assert.equal(third.size_bytes, 37752832 * 4);
    assert.equal(ms(third.transit_bytes, 2), "264.24");
    assert.deepEqual([third.lost_bytes, third.unclassified_bytes], [0, 0]);
  });

  test("a Level0 trace gives step time, and only start and elapse", async () => {
    const input = referencePath("captures/torch_npu_text_level0/input");
    for (const capture of await capturesOf(input, 2)) {
      const expected = readCsv(outputOf(input, capture), "step_trace_time.csv");
      assertStepTimes(await stepTimes(capture), expected);
      const { items, totals } = await server.get(`${capture.url}/communication`);
      assert.ok(items.length > 0 && items.every((op) => op.elapse_ns > 0 && op.wait_ns === null));
      assert.equal(totals.transit_ns, null);
    }
  });

  test("a Level0 database gives the step time of analysis.db to the ns", async () => {
    const input = referencePath("captures/torch_npu_db_level0/input");
    for (const [capture, vendor] of await besideAnalysisDb(input, 2)) {
      const options = { limit: 0, skip: ["Device_id"] };
      assertStepTimes(await stepTimes(capture), await stepTimes(vendor), options);
    }
  });

  test("a Level1 database gives analysis.db, within what whole ns allow", async () => {
    const input = referencePath("captures/torch_npu_db_level1/input");
    // The vendor's starts are off by a constant, and it worked on fractions of a ns.
    const limit = (key, value) =>
      key === START ? 22 : /Bandwidth|Ratio/.test(key) ? value * 0.0003 + 0.0001 : 0.00002;
    for (const [capture, vendor] of await besideAnalysisDb(input, 2)) {
      assert.equal(vendor.source, "summary");
      const options = { limit: 0, skip: ["Device_id"] };
      assertStepTimes(await stepTimes(capture), await stepTimes(vendor), options);
      for (const file of FILES) {
        assertSame(await exported(capture, file), await exported(vendor, file), limit);
      }
    }
  });

  const pipeline = referencePath("communication/real/pipeline_4rank/input");

  test("the vendor's files alone come back as they went in", async () => {
    for (const capture of await capturesOf(pipeline, 4)) {
      const output = outputOf(pipeline, capture);
      for (const file of FILES) {
        assertSame(await exported(capture, file), readJson(output, file), exactly);
      }
      const expected = readCsv(output, "step_trace_time.csv");
      assertStepTimes(await stepTimes(capture), expected, { limit: 0.001 });
    }
  });

  test("analysis.db alone gives the vendor's JSON files", async () => {
    const folder = copyOnly(pipeline, (name) => /^(analysis\.db|profiler_info)/.test(name));
    for (const capture of await capturesOf(folder, 4)) {
      const output = outputOf(pipeline, capture);
      for (const file of FILES) {
        assertSame(await exported(capture, file), readJson(output, file), asSynthetic);
      }
      assertStepTimes(await stepTimes(capture), readCsv(output, "step_trace_time.csv"));
    }
  });

  test("a kernel table alone gives step time, and the p2p time that Bubble misses", async () => {
    const rank = join(pipeline, "rank_0_ascend_pt");
    const [capture] = await capturesOf(join(rank, "ASCEND_PROFILER_OUTPUT/kernel_details.csv"), 1);
    const expected = readCsv(rank, "ASCEND_PROFILER_OUTPUT/step_trace_time.csv");
    assertStepTimes(await stepTimes(capture), expected, { skip: ["Preparing"] });
    for (const { url } of [capture, ...(await capturesOf(rank, 1))]) {
      const [step] = await server.list(`${url}/steps`);
      assert.deepEqual([step.bubble_ns, (step.exposed_p2p_ns / 1e6).toFixed(1)], [0, "313.9"]);
    }
  });

  test("the files of 2023 are read", async () => {
    const input = referencePath("communication/real/rdma_2023");
    const withoutSio = (file) =>
      JSON.parse(JSON.stringify(file, (key, value) => (key === "SIO" ? undefined : value)));
    for (const capture of await capturesOf(input, 2)) {
      const output = outputOf(input, capture);
      assertSame(
        withoutSio(await exported(capture, FILES[0])),
        readJson(output, FILES[0]),
        asSynthetic,
      );
      const { p2p, collective } = readJson(output, FILES[1]).step2;
      const { "Total Op Info": _, ...expected } = { ...p2p, ...collective };
      const { "Total HCCL Operators": __, ...actual } = await exported(capture, FILES[1], "flat");
      assertSame(actual, expected, exactly);
      const times = readCsv(output, "step_trace_time.csv");
      assertStepTimes(await stepTimes(capture), times, { limit: 0.001 });
    }
  });

  test("NCCL kernels are operators", async () => {
    const set = referencePath("communication/real/kineto_nccl_args");
    const [capture] = await capturesOf(join(set, "input"), 1);
    const operators = await server.list(`${capture.url}/communication`);
    const expected = readCsv(set, "collectives.csv");
    assert.deepEqual(
      operators.map((op) =>
        [op.group_hash, op.type, op.size_bytes, op.start_ns, op.elapse_ns].join(),
      ),
      expected.map((row) =>
        [row.group, row.collective, row.bytes, row.ts_ns, row.duration_ns].join(),
      ),
    );
    const [step] = await server.list(`${capture.url}/steps`);
    assert.equal(step.computing_ns, 0);
    assert.equal(
      step.communication_ns,
      expected.reduce((sum, row) => sum + Number(row.duration_ns), 0),
    );
  });

  test("raw captures get the overlap tracks that msprof would export", async () => {
    const tracks = {
      computing: "Computing",
      communication: "Communication",
      communication_not_overlapped: "Communication(Not Overlapped)",
      free: "Free",
    };
    const sets = readdirSync(referencePath("prof")).filter((set) =>
      existsSync(referencePath("prof", set, "capture.tar.gz")),
    );
    assert.ok(sets.length > 0);
    for (const set of sets) {
      const expected = readJson(referencePath("prof", set, "expected.json")).captures;
      const folder = unpacked(
        referencePath("prof", set, "capture.tar.gz"),
        "--exclude=sqlite",
        "--exclude=mindstudio_profiler_output",
        "--exclude=*.db",
      );
      for (const capture of await capturesOf(folder, expected.length)) {
        const totals = {};
        for (const [key, name] of Object.entries(tracks)) {
          const slices = await server.list(`${capture.url}/slices`, { q: name });
          totals[key] = slices.reduce((sum, s) => sum + (s.name === name ? s.duration_ns : 0), 0);
        }
        const { overlap_ns } = expected.find((entry) => capture.path.endsWith(entry.directory));
        assert.deepEqual(totals, overlap_ns, set);
      }
    }
  });

  test("msprof's own results equal ours from raw records, and from its database", async () => {
    const set = referencePath("prof/synthetic-2rank-hccl");
    const parsed = unpacked(join(set, "parsed.tar.gz"));
    const databases = copyOnly(
      unpacked(join(set, "parsed.tar.gz"), "--wildcards", "*/analyze/*"),
      (name) => name.endsWith(".db"),
    );
    for (const source of [join(set, "capture.tar.gz"), databases]) {
      for (const capture of await capturesOf(source, 2)) {
        const [directory] = /PROF_\w+/.exec(capture.path);
        for (const file of FILES) {
          const expected = readJson(parsed, directory, "analyze", file);
          assertSame(await exported(capture, file, "flat"), expected, asSynthetic);
        }
      }
    }
  });

  test("mstx ranges mark steps", async () => {
    const archive = referencePath("prof/synthetic-2rank-hccl/capture.tar.gz");
    const run = await server.upload(archive);
    const json = { settings: { step_pattern: "step *" } };
    await server.expect(202, "POST", `${run.url}/analyses`, { json });
    await server.settled(run.id);
    const steps = await server.list(`${run.captures[0].url}/steps`);
    assert.deepEqual(
      steps.map((step) => step.step),
      [0, 1, 2],
    );
    const [{ overlap_ns }] = readJson(archive, "../expected.json").captures;
    const sum = (key) => steps.reduce((total, step) => total + step[key], 0);
    assert.equal(sum("communication_ns"), overlap_ns.communication);
  });

  // Each set with its forms, and how many ranks each has.
  const SYNTHETIC = {
    branches: { unified: 1, device: 1 },
    random_a: { unified: 1, device: 1 },
    random_b: { unified: 1, device: 1 },
    device_only: { device: 1 },
    cluster16: { unified: 16, trace_only: 2 },
  };
  const synthetic = (...path) => referencePath("communication/synthetic", ...path);

  for (const [set, forms] of Object.entries(SYNTHETIC)) {
    for (const [form, count] of Object.entries(forms)) {
      test(`synthetic ${set}, from ${form}`, async () => {
        for (const capture of await capturesOf(synthetic(set, form), count)) {
          const folder = synthetic(set, "expected", `rank${capture.rank ?? 0}`);
          const hasFlat = set !== "cluster16" || [0, 8].includes(capture.rank);
          for (const file of hasFlat ? FILES : []) {
            const flat = await exported(capture, file, "flat");
            assertSame(flat, readJson(folder, `flat_${file}`), asSynthetic);
          }
          if (form === "unified") {
            for (const file of FILES) {
              assertSame(await exported(capture, file), readJson(folder, file), asSynthetic);
            }
            const expected = readCsv(folder, "step_trace_time.csv");
            assertStepTimes(await stepTimes(capture), expected, { limit: 0.0001 });
          }
        }
      });
    }
  }

  test("an operator that makes the vendor abort gives a warning and spoils no other", async () => {
    const codes = { no_master: "no_master_task", payload_transport_roce: "unknown_rdma_transport" };
    for (const set of readdirSync(synthetic("rejected"))) {
      for (const form of ["unified", "device"]) {
        const [capture] = await capturesOf(synthetic("rejected", set, form), 1);
        assert.ok(
          capture.warnings.some((warning) => warning.code === codes[set]),
          set,
        );
        for (const file of FILES) {
          const actual = await exported(capture, file, "flat");
          const { "Total HCCL Operators": _, ...sound } = readJson(
            synthetic("rejected", set, "expected/rank0", `flat_${file}`),
          );
          assert.equal(Object.keys(actual).length, 4);
          for (const [key, expected] of Object.entries(sound)) {
            assertSame(actual[key], expected, asSynthetic, key);
          }
        }
      }
    }
  });
});
