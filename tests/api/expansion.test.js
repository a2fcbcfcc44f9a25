// Uploads that expand without bound. Each is refused by the limit that it passes, and leaves nothing
// on the disk but itself. Compressed streams can be joined end to end, so repeating one makes
// gigabytes from kilobytes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { closeSync, ftruncateSync, openSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { tar, tarEntry, zip } from "../support/archives.js";
import { listFiles, tempFolder } from "../support/program.js";
import { eventually, useServer } from "../support/server.js";
import { assertRefusal, runFolder } from "./faults.js";
import { traceOf } from "./small_job.js";

const MIB = 1 << 20;
const GIB = 1 << 30;
const by = (program) => (input) => execFileSync(program, ["-1", "-c"], { input });
const PACKERS = { gzip: gzipSync, zstd: by("zstd"), xz: by("xz") };

/** `head`, and then `unit` over and over for about `sizeBytes`. */
function endless(pack, head, unit, sizeBytes = 4 * GIB) {
  const block = Buffer.alloc(unit.length * Math.ceil(MIB / unit.length), unit);
  return Buffer.concat([pack(head), ...Array(Math.ceil(sizeBytes / MIB)).fill(pack(block))]);
}

const ZERO = Buffer.alloc(1);
const EVENT = traceOf(1).toString().slice(1, -1);

describe("uploads that expand without bound", () => {
  // The time limit ends what no other limit does, so that such a fault fails its test.
  const server = useServer({
    args: ["--max-unpacked-bytes=4MiB", "--max-files=100", "--worker-seconds=20"],
  });

  async function assertRefused(body, code, filename) {
    const reply = await server.send(body, { filename });
    const flag = { too_large: "--max-unpacked-bytes", too_many_files: "--max-files" }[code];
    assertRefusal(reply, `422 ${code}`, flag);
    const folder = runFolder(server, reply.body.id);
    const sizeOf = (path) => statSync(join(folder, path)).size;
    const isClean = async () => listFiles(folder).reduce((sum, path) => sum + sizeOf(path), 0);
    await eventually(
      async () => (await isClean().catch(() => Infinity)) <= body.length + 1000,
      "what was unpacked to go",
    );
  }

  for (const [name, pack] of Object.entries(PACKERS)) {
    test(`${name}: one file of a tar`, () =>
      assertRefused(endless(pack, tarEntry({ name: "a", size: 4 * GIB }), ZERO), "too_large"));

    test(`${name}: an entry that would be skipped`, () =>
      assertRefused(endless(pack, tarEntry({ name: "../a", size: 4 * GIB }), ZERO), "too_large"));

    test(`${name}: a lone trace of endless events`, () =>
      assertRefused(endless(pack, `[${EVENT}`, `,${EVENT}`), "too_large", "t.json.z"));

    test(`${name}: a lone trace of endless blanks`, () =>
      assertRefused(endless(pack, `[${EVENT}`, " "), "too_large", "t.json.z"));
  }

  test("a lone table", () => {
    const head = "Name,Type,Accelerator Core,Start Time(us),Duration(us)\n";
    const body = endless(gzipSync, head, "a,b,AI_CORE,1,1\n");
    return assertRefused(body, "too_large", "kernel_details.csv.gz");
  });

  test("a compressed trace in an archive fails alone", async () => {
    const content = endless(PACKERS.zstd, `[${EVENT}`, " ");
    const { captures } = await server.upload({ "a.json.zst": content, "b.json": traceOf(3) });
    assert.deepEqual(
      captures.map(({ error, slices }) => error?.code ?? slices),
      ["too_large", 3],
    );
    assert.match(captures[0].error.detail, /--max-unpacked-bytes/);
  });

  test("an archive in an archive", () => {
    const content = endless(PACKERS.zstd, tarEntry({ name: "a", size: 4 * GIB }), ZERO);
    return assertRefused(tar([{ name: "inner.tar.zst", content }]), "too_large");
  });

  test("archives that are each within the limit", () => {
    const content = gzipSync(tar([{ name: "a", content: Buffer.alloc(MIB) }]));
    const entries = [1, 2, 3, 4, 5].map((i) => ({ name: `${i}.tar.gz`, content }));
    return assertRefused(tar(entries), "too_large");
  });

  test("a third level of archives is not opened", async () => {
    const bomb = endless(PACKERS.zstd, tarEntry({ name: "a", size: 4 * GIB }), ZERO);
    const content = tar([{ name: "third.tar.zst", content: bomb }]);
    const run = await server.upload({ "second.tar": content, "t.json": traceOf(3) });
    assert.equal(run.captures.length, 1);
  });

  test("one compression inside another", () => {
    const inner = endless(PACKERS.zstd, "a", "a", GIB);
    return assertRefused(endless(PACKERS.xz, inner, inner, 64 * MIB), "too_large");
  });

  test("a zip whose entries share their bytes", async () => {
    const aliases = Array.from({ length: 90 }, (_, i) => `${i}`.padStart(6, "0"));
    const content = Buffer.from(traceOf(3).toString().padEnd(MIB));
    const run = await server.upload(zip([{ name: "t.json", content, aliases }]));
    assert.equal(listFiles(join(runFolder(server, run.id), "files")).length, 1);
  });

  test("hard links to one file", () => {
    const links = [1, 2, 3, 4].map((i) => ({ name: `${i}`, type: "1", link: "a" }));
    return assertRefused(tar([{ name: "a", content: Buffer.alloc(MIB) }, ...links]), "too_large");
  });

  for (const format of ["gnu", "pax"]) {
    test(`a sparse file in a ${format} tar`, () => {
      const folder = tempFolder();
      const descriptor = openSync(join(folder, "hole"), "w");
      writeSync(descriptor, "a");
      ftruncateSync(descriptor, 500 * GIB);
      closeSync(descriptor);
      const words = ["--sparse", `--format=${format}`, "-cf", "-", "-C", folder, "hole"];
      return assertRefused(execFileSync("tar", words), "too_large");
    });
  }

  const EMPTY_ENTRIES = {
    files: tarEntry({ name: "a" }),
    folders: tarEntry({ name: "a/", type: "5" }),
    "symbolic links": tarEntry({ name: "a", type: "2", link: "b" }),
    "hard links to nothing": tarEntry({ name: "a", type: "1", link: "b" }),
    "unusable paths": tarEntry({ name: "../a" }),
    "broken headers": Buffer.alloc(512, "x"),
  };
  for (const [kind, entry] of Object.entries(EMPTY_ENTRIES)) {
    test(`millions of ${kind}`, () =>
      assertRefused(endless(PACKERS.zstd, tarEntry({ name: "a" }), entry), "too_many_files"));
  }

  test("headers that dwarf their files", () => {
    const record = `1000000 comment=${"x".repeat(1000000 - 17)}\n`;
    const header = tarEntry({ name: "header", type: "x", content: record });
    const entry = Buffer.concat([header, tarEntry({ name: "a/", type: "5" })]);
    return assertRefused(endless(PACKERS.xz, entry, entry, GIB), "too_large");
  });

  test("a compressed zip that never comes to its next entry", () => {
    const first = zip([{ name: "a", content: "a" }]);
    const head = first.subarray(0, first.indexOf("PK\x01\x02"));
    return assertRefused(endless(PACKERS.zstd, head, "x"), "too_large");
  });
});
