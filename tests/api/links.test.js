// What push, serve and imports copy of a folder that holds links, or parts that cannot be read.
import assert from "node:assert/strict";
import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { runProgram, tempFolder } from "../support/program.js";
import { startServer, useServer } from "../support/server.js";
import { assertOriginals } from "./download.js";
import { traceOf } from "./small_job.js";

const TRACE = traceOf(3);
const INSIDE = { "rank0/trace.json": TRACE, "notes.txt": "notes", "alias.txt": "notes" };
const OUTSIDE = { "rank1/trace.json": TRACE, key: "secret", hop: "secret", "rank0/up": "secret" };

/** `job-private` begins like `job`, and `hop` ends outside by way of a link inside. */
function linkedJob() {
  const top = tempFolder({
    "job/rank0/trace.json": TRACE,
    "job/notes.txt": "notes",
    "job-private/key": "secret",
    "node1/trace.json": TRACE,
  });
  const links = {
    "job/alias.txt": join(top, "job/notes.txt"),
    "job/rank1": "../node1",
    "job/key": join(top, "job-private/key"),
    "job/hop": "key",
    "job/rank0/up": "../../job-private/key",
    "job/rank0/loop": "..",
    "job/gone": "nowhere",
    latest: "job",
  };
  for (const [path, target] of Object.entries(links)) {
    symlinkSync(target, join(top, path));
  }
  return join(top, "latest");
}

const skippedIn = async (server, id) =>
  (await server.get(`/runs/${id}`)).warnings
    .filter(({ code }) => code === "skipped_entry")
    .map(({ file }) => file);

describe("push", () => {
  const server = useServer();
  const push = (path, ...more) => runProgram(["push", path, "--server", server.url, ...more]);
  const runOf = ({ stdout }) => stdout.trim().split("/").at(-1);

  test("skips and names the links that lead out, even when quiet", async () => {
    const result = await push(linkedJob(), "--quiet");
    assert.equal(result.status, 0, result.stderr);
    await assertOriginals(server, runOf(result), INSIDE);
    assert.match(result.stderr, /job\/key, which is a link to a file elsewhere/);
    assert.match(result.stderr, /job\/rank1, which is a link to a folder.*a rank's/);
    assert.match(result.stderr, /job\/gone, which is a link that leads nowhere/);
    assert.match(result.stderr, /lacks what 4 links.*--follow-links\n$/);
  });

  test("follows them when asked", async () => {
    const result = await push(linkedJob(), "--follow-links");
    await assertOriginals(server, runOf(result), { ...INSIDE, ...OUTSIDE });
    assert.doesNotMatch(result.stderr, /lacks/);
  });

  test("refuses a folder of nothing but such links", async () => {
    const job = tempFolder();
    symlinkSync(tempFolder({ "trace.json": TRACE }), join(job, "rank0"));
    const { status, stderr } = await push(job);
    assert.equal(status, 1);
    assert.match(stderr, /only links that lead out of it; add --follow-links/);
  });
});

test("serve PATH skips them too, and the run says so", async (t) => {
  const server = await startServer(t, { args: [linkedJob()] });
  const [{ id }] = await server.list("/runs");
  await server.settled(id);
  await assertOriginals(server, id, INSIDE);
  assert.match(server.output.stderr, /job\/rank1, which is a link.*--follow-links/s);
  assert.ok((await skippedIn(server, id)).includes("rank1"));
});

test("serve --follow-links follows them", async (t) => {
  const server = await startServer(t, { args: ["--follow-links", linkedJob()] });
  const [{ id }] = await server.list("/runs");
  await assertOriginals(server, id, { ...INSIDE, ...OUTSIDE });
});

test("a client's import follows none, whatever the option, and the run says so", async (t) => {
  const path = linkedJob();
  const server = await startServer(t, { args: ["--follow-links", "--import-root", path] });
  const { id } = await server.expect(201, "POST", "/imports?wait=true", { json: { path } });
  await assertOriginals(server, id, { "rank0/trace.json": TRACE, "notes.txt": "notes" });
  assert.ok((await skippedIn(server, id)).includes("rank1"));
});

test("a rank that cannot be read is an error, but lost+found is none", async (t) => {
  const server = await startServer(t);
  // Root reads everything, unless it gives that right up.
  const wrapper =
    process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
  const job = tempFolder({
    "rank0/trace.json": TRACE,
    "rank1/trace.json": TRACE,
    "lost+found/1": "",
  });
  const push = ["push", job, "--server", server.url];
  const serve = ["serve", job, "--listen", "127.0.0.1:0", "--data", join(tempFolder(), "data")];
  chmodSync(join(job, "lost+found"), 0);
  t.after(() => ["rank1", "lost+found"].map((name) => chmodSync(join(job, name), 0o700)));
  for (const mode of [0o000, 0o400]) {
    chmodSync(join(job, "rank1"), mode);
    for (const words of [push, ["analyze", job], serve]) {
      const { status, stderr } = await runProgram(words, { wrapper });
      assert.equal(status, 1, `${words[0]}: ${stderr}`);
      assert.match(stderr, /cannot read .*rank1.*: Permission denied/);
    }
  }
  assert.deepEqual(await server.list("/runs"), []);
  chmodSync(join(job, "rank1"), 0o700);
  for (const words of [push, ["analyze", job]]) {
    const { status, stderr } = await runProgram(words, { wrapper });
    assert.equal(status, 0, stderr);
  }
});
