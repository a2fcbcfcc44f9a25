// Apart from slurm.test.js, since it needs the optimised binary.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { binary } from "../support/program.js";
import { startServer } from "../support/server.js";
import { useSlurm } from "../support/slurm.js";
import { greedyTrace, rankFiles } from "./small_job.js";

const skip = readFileSync(binary).includes("__asan_init") && "ASan cannot run under a heap limit";

describe("on Slurm", { skip }, () => {
  const slurm = useSlurm();

  test("a worker that passes its memory limit fails its capture alone", async (t) => {
    const args = ["--launcher", "slurm", "--worker-memory-bytes", "96MiB"];
    const server = await startServer(t, { args, env: slurm.env });
    const [, path] = Object.keys(rankFiles(1));
    const files = { ...rankFiles(0), ...rankFiles(1), [path]: greedyTrace() };
    const [good, bad] = (await server.upload(files)).captures;
    assert.deepEqual([good.slices, bad.error?.code], [3, "memory_limit"]);
    assert.match(bad.error.detail, /--worker-memory-bytes/);
    assert.equal(slurm.tasks("all").length, 2);
  });
});
