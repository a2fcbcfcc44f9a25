// One synthetic job of 4 ranks with 8 kernels each, as real tools packed it.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { listFiles, runProgram, tempFolder } from "../support/program.js";
import { needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";

describe("files in other wrappings", needsReference, () => {
  const server = useServer();

  for (const name of ["zstd-long/input/job.tar.zst", "deflate64-zip/input/job.zip"]) {
    test(name, async () => {
      const run = await server.upload(referencePath("misreads", name));
      assert.deepEqual(
        run.captures.map(({ rank, kernels }) => [rank, kernels]),
        [0, 1, 2, 3].map((rank) => [rank, 8]),
      );
      assert.deepEqual(run.warnings, []);
    });
  }

  // In place, since an upload keeps no empty folder.
  test("archive-beside-empty-folder", async () => {
    const input = referencePath("misreads/archive-beside-empty-folder/input");
    const job = tempFolder(
      Object.fromEntries(listFiles(input).map((path) => [path, readFileSync(join(input, path))])),
    );
    mkdirSync(join(job, "rank3"));
    const { stdout } = await runProgram(["analyze", job, "--json"]);
    assert.deepEqual(
      JSON.parse(stdout).captures.map(({ rank }) => rank),
      [0, 1, 2, 3],
    );
  });
});
