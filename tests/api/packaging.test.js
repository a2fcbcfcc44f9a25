import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { entriesOf, tar, tarEntry, zip } from "../support/archives.js";
import { databaseOf, launchesSql } from "../support/database.js";
import { listFiles, runProgram, tempFolder } from "../support/program.js";
import { seededRandom } from "../support/random.js";
import { startServer, useServer } from "../support/server.js";
import { rankFiles, traceOf } from "./small_job.js";

const job = entriesOf({ ...rankFiles(0, 3), ...rankFiles(1, 2000) });
const through = (command, input) => execFileSync(command, ["-c"], { input });
const shapeOf = (run) => run.captures.map(({ path, rank, slices }) => [path, rank, slices]);
const countsOf = (warnings) => warnings.map(({ code, count, file }) => [code, count, file]);
const kernels = "Name,Start Time(us),Duration(us)\nAdd,10.5,2\n";

async function assertFails(server, body, code, detail) {
  const { status, body: reply } = await server.send(body);
  assert.equal(status, 422);
  assert.equal((reply.error ?? reply).code, code);
  assert.match((reply.error ?? reply).detail, detail);
}

describe("archives", () => {
  const server = useServer();

  const packings = {
    tar: () => tar(job),
    "tar.gz": () => gzipSync(tar(job)),
    "tar.zst": () => through("zstd", tar(job)),
    "tar.xz": () => through("xz", tar(job)),
    zip: () => zip(job),
    "deflated zip written to a pipe": () =>
      execFileSync("zip", ["-qr", "-", "."], {
        cwd: tempFolder({ ...rankFiles(0, 3), ...rankFiles(1, 2000) }),
      }),
    "zip from macOS": () =>
      zip([...job, ...job.map(({ name }) => ({ name: `__MACOSX/${name}`, content: "\0\x05" }))]),
    "tar with absolute paths": () => tar(job.map((file) => ({ ...file, name: `/${file.name}` }))),
  };
  for (const [name, pack] of Object.entries(packings)) {
    test(`a ${name} gives both ranks and no warning`, async () => {
      const run = await server.upload(pack());
      assert.deepEqual(shapeOf(run), [
        ["rank0_ascend_pt", 0, 3],
        ["rank1_ascend_pt", 1, 2000],
      ]);
      assert.deepEqual(run.warnings, []);
    });
  }

  test("zip names are decoded before their backslashes are", async () => {
    const gbk = Buffer.from("d0d4c4dc955c", "hex"); // 性能昞: the last byte is that of a backslash.
    const run = await server.upload(
      zip([
        { name: Buffer.concat([gbk, Buffer.from("\\")]) },
        { name: Buffer.concat([gbk, Buffer.from("\\a.json")]), content: traceOf(1) },
        { name: "数据\\b.json", content: traceOf(2) },
        { name: "训练/c.json", content: traceOf(3), flags: 0x800 },
      ]),
    );
    assert.deepEqual(shapeOf(run), [
      ["性能昞/a.json", null, 1],
      ["数据/b.json", null, 2],
      ["训练/c.json", null, 3],
    ]);
  });

  test("one xz-compressed trace is a capture", async () => {
    const run = await server.upload(through("xz", traceOf(4)), { filename: "t.json.xz" });
    assert.deepEqual(shapeOf(run), [["t.json", null, 4]]);
  });

  test("archives of ranks are unpacked one level deep", async () => {
    const run = await server.upload({
      "r0.tar.gz": gzipSync(tar(entriesOf(rankFiles(0, 3)))),
      "r1.zip": zip([...entriesOf(rankFiles(1, 4)), { name: "deep.tar", content: tar(job) }]),
      "r2.zip": "PK\x03\x04 and nothing else",
    });
    assert.deepEqual(shapeOf(run), [
      ["r0.tar.gz/rank0_ascend_pt", 0, 3],
      ["r1.zip/rank1_ascend_pt", 1, 4],
    ]);
    assert.deepEqual(await server.list(`${run.url}/files`), [
      { path: "r1.zip/deep.tar", kind: "archive", use: "ignored" },
      { path: "r2.zip", kind: "archive", use: "unreadable" },
    ]);
  });

  test("hard links are copied; other links and paths that leave are skipped", async () => {
    const outside = tempFolder({ "kept.json": traceOf(9) });
    const run = await server.upload(
      tar([
        { name: "a.json", content: traceOf(2000) },
        { name: "b.json", type: "1", link: "a.json" },
        { name: "c.json", type: "1", link: join(outside, "kept.json") },
        { name: "door", type: "2", link: outside },
        { name: "door/d.json", content: traceOf(1) },
        { name: "../e.json", content: traceOf(1) },
        { name: "a.json/f.json", content: traceOf(1) },
        { name: "pipe", type: "6" },
      ]),
      { filename: "job.tar" },
    );
    assert.deepEqual(shapeOf(run), [
      ["a.json", null, 2000],
      ["b.json", null, 2000],
      ["door/d.json", null, 1],
    ]);
    assert.deepEqual(
      countsOf(run.warnings),
      ["c.json", "door", "job.tar", "a.json/f.json", "pipe"].map((at) => ["skipped_entry", 1, at]),
    );
    assert.deepEqual(listFiles(outside), ["kept.json"]);
    assert.ok(!listFiles(server.data).some((path) => path.endsWith("e.json")));
  });

  test("of two entries with one path the last is kept", async () => {
    const twice = [1, 2].map((count) => ({ name: "a.json", content: traceOf(count) }));
    const run = await server.upload(tar(twice));
    assert.deepEqual(shapeOf(run), [["a.json", null, 2]]);
    assert.deepEqual(countsOf(run.warnings), [["skipped_entry", 1, "a.json"]]);
  });

  test("a zip's links, encrypted entries and bad checksums are reported", async () => {
    const run = await server.upload(
      zip([
        { name: "link", content: "a.json", mode: 0o120777 },
        { name: "secret.json", content: traceOf(1), flags: 1 },
        { name: "a.json", content: traceOf(2), crc: 1 },
        { name: "b.json", content: traceOf(3) },
      ]),
    );
    assert.deepEqual(countsOf(run.warnings), [
      ["skipped_entry", 1, "link"],
      ["skipped_entry", 1, "secret.json"],
      ["damaged_file", 1, "a.json"],
    ]);
    assert.equal(run.captures.at(-1).slices, 3);
  });

  test("a tar cut between two entries says so", async () => {
    const run = await server.upload(Buffer.concat(job.slice(0, 2).map(tarEntry)));
    assert.deepEqual(shapeOf(run), [["rank0_ascend_pt", 0, 3]]);
    assert.deepEqual(countsOf(run.warnings), [["truncated", 1, "upload"]]);
  });

  for (const name of ["tar", "tar.gz", "zip"]) {
    test(`a ${name} cut inside a trace keeps the events before the cut`, async () => {
      const whole = packings[name]();
      const run = await server.upload(whole.subarray(0, Math.floor(whole.length * 0.6)));
      assert.deepEqual(countsOf(run.warnings), [["truncated", 1, "upload"]]);
      const [first, second] = run.captures;
      assert.equal(first.slices, 3);
      assert.ok(second.slices > 500 && second.slices < 1500, `${second.slices} slices`);
    });
  }

  test("a wrong gzip checksum is noticed", async () => {
    const body = packings["tar.gz"]();
    body[body.length - 6] ^= 1;
    const run = await server.upload(body);
    assert.deepEqual(countsOf(run.warnings), [["damaged_file", 1, "upload"]]);
  });

  test("no damage to an archive crashes a worker", async () => {
    const random = seededRandom(2);
    const small = entriesOf(rankFiles(0));
    for (let round = 0; round < 12; round++) {
      const body = random.pick([tar, zip])(small);
      for (let i = 0; i < 4; i++) {
        body[random.between(4, Math.min(body.length, 1600) - 1)] = random.between(0, 255);
      }
      const { status, text } = await server.send(body);
      assert.ok(status === 201 || status === 422, text);
      assert.doesNotMatch(text, /crash/);
    }
  });

  test("what holds no profile is refused, saying what it is", async () => {
    const photo = Buffer.from("ffd8ffe000104a46494600", "hex");
    await assertFails(server, photo, "nothing_usable", /an image.*PROF_\* folder/);
    await assertFails(server, { "notes.txt": "hello" }, "nothing_usable", /"notes.txt"/);
    await assertFails(server, tar([]), "empty_upload", /no files/);
    await assertFails(server, gzipSync(""), "empty_upload", /empty/);
    await assertFails(server, tar(job).subarray(0, 400), "damaged_archive", /no file/);
    const locked = zip([{ name: "a.json", content: traceOf(1), flags: 1 }]);
    await assertFails(server, locked, "damaged_archive", /password/);
  });
});

test("the limits on bytes and files count nested archives too", async (t) => {
  const args = ["--max-unpacked-bytes", 100000, "--max-files", 3];
  const server = await startServer(t, { args });
  const large = gzipSync(tar([{ name: "a.json", content: traceOf(2000) }]));
  await assertFails(server, large, "too_large", /100000 bytes/);
  await assertFails(server, { "inner.tar.gz": large }, "too_large", /100000 bytes/);
  await assertFails(server, tar(job.map((file) => ({ name: file.name }))), "too_many_files", / 3 /);
});

describe("layouts", () => {
  const server = useServer();
  const database = databaseOf(launchesSql(1));
  const output = "ASCEND_PROFILER_OUTPUT";
  const exported = "PROF_1/mindstudio_profiler_output";

  // Each capture is [path, rank, slices, kernels].
  const layouts = {
    "the root is the capture": [
      { "profiler_info.json": '{"rank_id": "5"}', [`${output}/trace_view.json`]: traceOf(2) },
      [[".", 5, 2, 0]],
    ],
    "the root is the output folder, with both forms": [
      { "trace_view.json": traceOf(2), "ascend_pytorch_profiler_3.db": database },
      [["ascend_pytorch_profiler_3.db", 3, 8, 1]],
    ],
    "the output folder and its files are renamed": [
      { "x/profiler_info_2.json": "{}", "x/out/a": traceOf(2), "x/out/b": kernels },
      [["x", 2, 2, 1]],
    ],
    "MindSpore has its own database name": [
      { [`w_ascend_ms/${output}/ascend_mindspore_profiler_1.db`]: database },
      [["w_ascend_ms", 1, 8, 1]],
    ],
    "two windows of a rank are two captures": [
      Object.fromEntries(
        ["a", "b"].flatMap((window) =>
          Object.entries(rankFiles(0)).map(([path, content]) => [`${window}/${path}`, content]),
        ),
      ),
      [
        ["a/rank0_ascend_pt", 0, 3, 0],
        ["b/rank0_ascend_pt", 0, 3, 0],
      ],
    ],
    "a PROF folder inside a capture is no second one": [
      { ...rankFiles(0), [`rank0_ascend_pt/${exported}/msprof_20260101000000.json`]: traceOf(9) },
      [["rank0_ascend_pt", 0, 3, 0]],
    ],
    "cluster results beside the ranks are no capture": [
      { ...rankFiles(0), "cluster_analysis_output/step_trace_time.csv": "Step,Computing,Free" },
      [["rank0_ascend_pt", 0, 3, 0]],
    ],
    "folders that are only named like msprof's are searched": [
      { "device_0/a.json": traceOf(1), "host/b.json": traceOf(2) },
      [
        ["device_0/a.json", null, 1, 0],
        ["host/b.json", null, 2, 0],
      ],
    ],
    "the newest export is read, with all its slices": [
      {
        [`${exported}/msprof_20260101000000.json`]: traceOf(1),
        [`${exported}/msprof_slice_0_20260102000000.json`]: traceOf(2),
        [`${exported}/msprof_slice_1_20260102000000.json`]: traceOf(4),
        [`${exported}/msprof_slice_2_20260102000001.json`]: traceOf(8),
        [`${exported}/msprof_slice_0_20260102235959.json`]: traceOf(16),
        [`${exported}/msprof_slice_1_20260103000000.json`]: traceOf(32),
        [`${exported}/msprof_tx_20260104000000.json`]: traceOf(64),
        [`${exported}/op_summary_20260101000000.csv`]: kernels,
        [`${exported}/op_summary_slice_0_20260103000001.csv`]: kernels,
        [`${exported}/op_summary_slice_1_20260103000002.csv`]: kernels,
      },
      [["PROF_1", null, 48, 2]],
    ],
    "the root is msprof's output folder": [
      {
        "README.txt": "",
        "msprof_20260101000000.json": traceOf(1),
        "msprof_20260102000000.json": traceOf(2),
        "op_summary_20260102000000.csv": kernels,
      },
      [["msprof_20260101000000.json", null, 2, 1]],
    ],
    "the iterations of 2023 make one trace": [
      {
        "PROF_1/device_0/timeline/msprof_0_1_1.json": traceOf(1),
        "PROF_1/device_0/timeline/msprof_0_1_2.json": traceOf(2),
        "PROF_1/device_0/timeline/acl_0_1_1.json": traceOf(4),
      },
      [["PROF_1", null, 3, 0]],
    ],
    "tables with no timeline make a capture": [{ "t/k.csv": kernels }, [["t", null, 0, 1]]],
  };
  for (const [name, [files, expected]] of Object.entries(layouts)) {
    test(name, async () => {
      const { captures } = await server.upload(files);
      const found = captures.map((c) => [c.path, c.rank, c.slices, c.kernels]);
      assert.deepEqual(found, expected);
    });
  }

  test("a framework that was not exported leaves msprof's timeline, and a warning", async () => {
    const run = await server.upload({
      "w/profiler_info_0.json": "{}",
      "w/FRAMEWORK/torch.op_range": "raw",
      [`w/${exported}/msprof_20260101000000.json`]: traceOf(2),
    });
    assert.deepEqual(shapeOf(run), [["w", 0, 2]]);
    assert.deepEqual(countsOf(run.captures[0].warnings), [["framework_not_exported", 1, null]]);
  });

  test("a rank with nothing exported fails alone", async () => {
    const run = await server.upload({ ...rankFiles(0), "w/FRAMEWORK/torch.op_range": "raw" });
    assert.equal(run.captures[0].slices, 3);
    assert.equal(run.captures[1].error.code, "not_exported");
    assert.match(run.captures[1].error.detail, /torch_npu.profiler.profiler.analyse/);
  });
});

test("analyze reads archives in a folder and leaves the folder as it was", async () => {
  const folder = tempFolder(rankFiles(0));
  writeFileSync(join(folder, "rank0_ascend_pt.tar"), tar(entriesOf(rankFiles(0))));
  writeFileSync(join(folder, "other.zip"), zip(entriesOf(rankFiles(1))));
  const before = listFiles(folder);
  const { status, stdout, stderr } = await runProgram(["analyze", folder, "--json"]);
  assert.equal(status, 0, stderr);
  assert.deepEqual(shapeOf(JSON.parse(stdout)), [
    ["rank0_ascend_pt", 0, 3],
    ["other.zip/rank1_ascend_pt", 1, 3],
  ]);
  assert.deepEqual(listFiles(folder), before);
});
