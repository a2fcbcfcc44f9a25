// Makes the fixture of the version that is built: a small data folder with one of everything, all of
// it synthetic, and the file of what it holds. Run it for a release, and commit what it writes:
//
//   NPUSCOPE_BINARY=build/npuscope node tests/upgrade/make.js
//
// The tokens in that file open nothing but a copy of the fixture.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { traceOf } from "../api/small_job.js";
import { entriesOf, tar } from "../support/archives.js";
import { demoFolder, listFiles, projectRoot, runProgram, tempFolder } from "../support/program.js";
import { startServer } from "../support/server.js";
import { layeredTasks, superKernelDump } from "../support/task_graphs.js";
import { createToken, ROLES } from "../support/tokens.js";
import { readHoldings, SERVE_ARGS, sha256Of } from "./holdings.js";

const MAX_FIXTURE_BYTES = 500_000;
const WAIT = { query: { wait: true } };

async function demoFiles(seed) {
  const folder = await demoFolder(
    ...["--ranks", 2, "--steps", 2, "--layers", 1, "--micro-batches", 1],
    ...["--no-stacks", "--fault", "none", "--noise-seed", seed],
  );
  return Object.fromEntries(
    listFiles(folder).map((path) => [path, readFileSync(join(folder, path))]),
  );
}

async function makeTokens(data) {
  const tokens = {};
  for (const role of [...ROLES, "revoked"]) {
    tokens[role] = await createToken(data, `the-${role}`, role === "revoked" ? "admin" : role);
  }
  assert.equal((await runProgram(["token", "revoke", "the-revoked", "--data", data])).status, 0);
  return tokens;
}

/** An archive with an artifact and an entry that is skipped, analysed again with a setting. */
async function addArchive(server) {
  const files = { ...(await demoFiles(1)), ...superKernelDump(layeredTasks(2)) };
  const link = { name: "latest", type: "2", link: "planted.json" };
  const query = { name: "Synthetic nightly 夜间", label: ["branch=main", "chip=910B"] };
  const run = await server.upload(tar([...entriesOf(files), link]), query);
  const json = { settings: { step_pattern: "ProfilerStep*" } };
  await server.expect(201, "POST", `${run.url}/analyses`, { ...WAIT, json });
  await server.expect(200, "PATCH", run.url, { json: { kept: true, labels: { note: "a, b" } } });
  await server.request("PUT", "/baselines/main", { json: { run: run.id } });
  return run;
}

async function addNotes(server, run, token) {
  const add = (text, view) =>
    server.expect(201, "POST", `${run.url}/notes`, { json: { text, view }, token });
  const dropped = await add("To be deleted", "timeline");
  await server.expect(204, "DELETE", `${run.url}/notes/${dropped.id}`);
  for (const capture of run.captures) {
    const slices = await server.list(`${capture.url}/slices`);
    // One slice of each track, since readers may come to treat tracks differently.
    for (const slice of new Map(slices.map((slice) => [slice.track, slice])).values()) {
      await add(`See ${slice.name}`, `timeline?capture=${capture.id}&slice=${slice.id}`);
    }
  }
  const edited = await add("First thought", "steps");
  await server.expect(200, "PATCH", `${run.url}/notes/${edited.id}`, {
    json: { text: "Second\nthought" },
  });
}

/** Two nodes, each of which completes it. The upload stays open. */
async function addResumable(server) {
  const json = { key: "job-7", name: "Synthetic, from two nodes", labels: { branch: "next" } };
  const { id } = await server.expect(201, "POST", "/uploads", { json });
  const files = Object.entries(await demoFiles(2));
  for (const rank of ["rank0", "rank1"]) {
    for (const [path, body] of files.filter(([path]) => path.includes(rank))) {
      await server.expect(200, "PUT", `/uploads/${id}/files`, { query: { path }, body });
    }
    await server.expect(201, "POST", `/uploads/${id}/complete`, WAIT);
  }
}

/** Gives the piece that is missing. The part that is sent is large enough to be kept compressed. */
async function addUnfinished(server) {
  const slices = 2000;
  const trace = traceOf(slices);
  const offset = trace.length - 100;
  const json = { key: "job-8", name: "Synthetic, unfinished" };
  const { id } = await server.expect(201, "POST", "/uploads", { json });
  const query = { path: "node/t.json", size: trace.length, sha256: sha256Of(trace) };
  await server.expect(200, "PUT", `/uploads/${id}/files`, {
    query,
    body: trace.subarray(0, offset),
  });
  return {
    id,
    key: json.key,
    query: { ...query, offset },
    body: `${trace.subarray(offset)}`,
    slices,
  };
}

function pack(data, path) {
  const files = listFiles(data).filter((file) => !["lock", "catalog.db-reserve"].includes(file));
  for (const file of files) {
    const content = readFileSync(join(data, file));
    assert.ok(!content.includes(`${tmpdir()}/`) && !content.includes(projectRoot), file);
  }
  const anonymous = ["--owner=0", "--group=0", "--numeric-owner", "--mtime=2020-01-01"];
  execFileSync("tar", ["-cJf", path, ...anonymous, "-C", data, ...files]);
  assert.ok(statSync(path).size <= MAX_FIXTURE_BYTES, `${statSync(path).size} bytes`);
}

test("make the fixture", async (t) => {
  const data = tempFolder();
  const tokens = await makeTokens(data);
  const server = await startServer(t, { data, args: SERVE_ARGS, token: tokens.admin });
  await addNotes(server, await addArchive(server), tokens.editor);
  await addResumable(server);
  await server.upload(traceOf(2000), { filename: "lone.json" });
  await server.send(Buffer.from("This is no profile."), { filename: "failed.txt" });
  await server.expect(204, "DELETE", (await server.upload(traceOf(1), { name: "Deleted" })).url);
  const missingPiece = await addUnfinished(server);
  const revisions = Object.fromEntries(
    (await server.list("/runs")).map((run) => [run.id, run.revision]),
  );
  const holdings = await readHoldings(server);
  await server.stop();

  const version = (await runProgram(["--version"])).stdout.trim().split(" ").at(-1);
  const folder = join(projectRoot, "tests/upgrade", version);
  mkdirSync(folder, { recursive: true });
  pack(data, join(folder, "data.tar.xz"));
  const expected = { tokens, missingPiece, revisions, holdings };
  writeFileSync(join(folder, "expected.json"), `${JSON.stringify(expected, null, 1)}\n`);
  t.diagnostic(`wrote tests/upgrade/${version}`);
});
