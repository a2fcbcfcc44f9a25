// Profiles in rarer wrappings, and wrappings with no profile inside.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { entriesOf, tar, zip } from "../support/archives.js";
import { runProgram, tempFolder } from "../support/program.js";
import { useServer } from "../support/server.js";
import { assertOriginals } from "./download.js";
import { rankFiles, traceOf } from "./small_job.js";

const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${"4d".repeat(32)}\nsize 12345\n`;
const slicesOf = (run) => run.captures.map(({ slices }) => slices);
const warningsOf = (run) => run.warnings.map(({ code, file }) => [code, file]);

/** A trace and 300,000 spaces, in one block of fixed codes, with matches that Deflate has not. */
function deflate64Entry(name, sliceCount) {
  const start = Buffer.from(`${traceOf(sliceCount)} `);
  const code = (value, width) => value.toString(2).padStart(width, "0");
  const number = (value, width) => [...code(value, width)].reverse().join("");
  const match = code(0xc5, 8) + number(60_000 - 3, 16) + code(0, 5); // Symbol 285, distance 1.
  const literals = [...start].map((byte) => code(0x30 + byte, 8)).join("");
  const bits = `110${literals}${match.repeat(5)}${code(0, 7)}`;
  const bytes = bits
    .match(/.{1,8}/g)
    .map((byte) => Number.parseInt([...byte].reverse().join(""), 2));
  const content = Buffer.concat([start, Buffer.alloc(300_000, " ")]);
  return { name, content, method: 9, packed: Buffer.from(bytes) };
}

describe("wrappings", () => {
  const server = useServer();

  test("zstd with a window of 2 GiB is read, around a tar or one file", async () => {
    const long = (input) => execFileSync("zstd", ["--long=31", "-1", "--single-thread"], { input });
    const run = await server.upload(
      long(tar(entriesOf({ "a.json": traceOf(3), "b.json.zst": long(traceOf(5)) }))),
    );
    assert.deepEqual([slicesOf(run), run.warnings], [[3, 5], []]);
  });

  test("Deflate64 is read exactly, under every form of name", async () => {
    const gbk = Buffer.from("bcd72e6a736f6e", "hex");
    const entries = {
      "a/b.json": deflate64Entry("a\\b.json", 3),
      "乙.json": { ...deflate64Entry("乙.json", 4), flags: 0x800 },
      "甲.json": deflate64Entry(gbk, 5),
      "stored.json": { name: "stored.json", content: traceOf(6) },
    };
    const run = await server.upload(zip(Object.values(entries)));
    assert.deepEqual([slicesOf(run).sort(), run.warnings], [[3, 4, 5, 6], []]);
    const files = Object.entries(entries).map(([path, { content }]) => [path, content]);
    await assertOriginals(server, run.id, Object.fromEntries(files));
  });

  test("an entry that cannot be read is named with its cause", async () => {
    const good = { name: "good.json", content: traceOf(3) };
    const cases = [
      [zip([{ ...deflate64Entry("x.txt", 3), crc: 1 }, good]), "damaged_file", /corrupt/],
      [gzipSync(zip([deflate64Entry("x.txt", 3), good])), "skipped_entry", /Deflate64/],
      [zip([{ name: "x.txt", content: "x", method: 6 }, good]), "skipped_entry", /imploded/],
    ];
    for (const [body, code, cause] of cases) {
      const run = await server.upload(body);
      assert.deepEqual(warningsOf(run), [[code, "x.txt"]]);
      assert.match(run.warnings[0].message, cause);
      assert.ok(run.captures.some(({ path, slices }) => path === "good.json" && slices === 3));
    }
  });

  test("an archive is left alone only beside a folder that holds a profile", async () => {
    const archive = (rank) => gzipSync(tar(entriesOf(rankFiles(rank, 5))));
    const job = tempFolder({
      ...rankFiles(0, 3),
      "rank0_ascend_pt.tar.gz": archive(0),
      "rank1.tar.gz": archive(1),
      "rank2.tar.gz": archive(2),
      "rank2/.DS_Store": "x",
      "rank2/notes.txt": "x",
    });
    assert.deepEqual(slicesOf(await server.upload(job)), [3, 5, 5]);
    mkdirSync(join(job, "rank1/empty"), { recursive: true });
    const { stdout } = await runProgram(["analyze", job, "--json"]);
    assert.match(stdout, /rank1\.tar\.gz\/rank1_ascend_pt/);
  });

  test("a Git LFS pointer is named as one, whatever it stands for", async () => {
    for (const name of ["trace_view.json", "kernel_details.csv", "job.tar.gz", "msprof_1.db"]) {
      const { status, body } = await server.send(Buffer.from(POINTER), { filename: name });
      assert.equal(status, 422, name);
      assert.match((body.error ?? body).detail, /Git LFS pointer.*git lfs pull/);
    }
    const trace = Object.keys(rankFiles(1)).at(-1);
    const run = await server.upload({ ...rankFiles(0), ...rankFiles(1), [trace]: POINTER });
    assert.deepEqual(warningsOf(run)[0], ["lfs_pointer", trace]);
  });
});
