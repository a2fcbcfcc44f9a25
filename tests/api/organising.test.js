import assert from "node:assert/strict";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { writeDatabase } from "../support/database.js";
import { runPage } from "../support/manual.js";
import { runProgram, tempFolder } from "../support/program.js";
import { eventually, startServer, tarOf, useServer } from "../support/server.js";
import { assertOriginals } from "./download.js";
import { runFolder, storedFiles } from "./faults.js";
import { outcome } from "./raw_http.js";
import { rankFiles, traceOf } from "./small_job.js";

const namesOf = async (server, query) => (await server.list("/runs", query)).map((run) => run.name);
const setBaseline = (server, name, run) =>
  server.request("PUT", `/baselines/${encodeURIComponent(name)}`, { json: { run } });

describe("organising", () => {
  const server = useServer();

  test("a baseline stands for its run, moves, and goes with it", async () => {
    const a = await server.upload(traceOf(3), { name: "a" });
    const b = await server.upload(traceOf(5), { name: "b" });
    const slices = async () => (await server.list("/runs/主线/captures"))[0].slices;
    assert.equal((await setBaseline(server, "主线", a.id)).body.run_name, "a");
    assert.equal(await slices(), 3);
    await setBaseline(server, "v1.0", "主线");
    await setBaseline(server, "主线", b.id);
    assert.equal(await slices(), 5);
    assert.deepEqual((await server.get("/runs/v1.0")).baselines, ["v1.0"]);
    assert.deepEqual(await namesOf(server, { q: "v1.0" }), ["a"]);
    await server.expect(404, "DELETE", "/runs/v1.0");

    for (const name of [b.id, "a b", ".a", "a,b", "x".repeat(101)]) {
      assert.equal(outcome(await setBaseline(server, name, a.id)), "400 bad_parameter", name);
    }
    assert.equal(outcome(await setBaseline(server, "x", "none")), "404 not_found");
    const failed = (await server.send(Buffer.from("no profile"))).body;
    assert.equal(outcome(await setBaseline(server, "x", failed.id)), "409 not_ready");

    await server.expect(204, "DELETE", a.url);
    assert.deepEqual(
      (await server.list("/baselines")).map(({ name }) => name),
      ["主线"],
    );
    await server.expect(204, "DELETE", "/baselines/主线");
    await server.expect(404, "DELETE", "/baselines/主线");
    assert.deepEqual((await server.get(b.url)).baselines, []);
  });

  test("notes belong to one run, and outlive its revisions", async () => {
    const [run, other] = [await server.upload(traceOf(3)), await server.upload(traceOf(3))];
    const notes = `${run.url}/notes`;
    const json = { text: "<b>慢</b>\nhere", view: "timeline?slice=2" };
    const first = await server.expect(201, "POST", notes, { json });
    assert.deepEqual([first.text, first.view, first.edited_ns], [json.text, json.view, null]);
    const second = await server.expect(201, "POST", notes, { json: { text: "all" } });
    assert.equal(second.view, null);
    const edit = { json: { text: "new" } };
    const edited = await server.expect(200, "PATCH", `${notes}/${first.id}`, edit);
    assert.deepEqual([edited.text, edited.view], ["new", json.view]);

    for (const bad of [{}, { text: " " }, { text: 1 }, { text: "a", view: "../../x" }, { a: 1 }]) {
      await server.expect(400, "POST", notes, { json: bad });
    }
    await server.expect(404, "PATCH", `${other.url}/notes/${first.id}`, edit);
    await server.expect(404, "DELETE", `${other.url}/notes/${first.id}`);
    await server.expect(404, "POST", "/runs/none/notes", edit);
    await server.expect(204, "DELETE", `${notes}/${second.id}`);
    const again = await server.expect(201, "POST", `${run.url}/analyses?wait=true`);
    assert.equal(again.note_count, 1);
    assert.deepEqual(await server.list(notes), [edited]);
  });

  test("the originals come back as they were sent", async () => {
    const files = { ...rankFiles(0, 20000), "rank0_ascend_pt.json.gz": gzipSync(traceOf(9000)) };
    const { id } = await server.upload(files);
    await assertOriginals(server, id, files);
    await assertOriginals(server, id, rankFiles(0, 20000), "?path=rank0_ascend_pt");
    await server.expect(404, "GET", `/runs/${id}/originals.zip`, { query: { path: "../.." } });
    const lone = await server.upload(traceOf(9000), { filename: "t.json" });
    await assertOriginals(server, lone.id, { "t.json": traceOf(9000) });
  });

  const partOf = ([name, value, file]) =>
    Buffer.concat([
      Buffer.from(`--XX\r\nContent-Disposition: form-data; name="${name}"`),
      Buffer.from(`${file ? `; filename="${file}"` : ""}\r\n\r\n`),
      Buffer.from(value),
      Buffer.from("\r\n"),
    ]);
  const postForm = (parts, end = "--XX--\r\n") =>
    server.request("POST", "/runs", {
      headers: { "Content-Type": "multipart/form-data; boundary=XX" },
      body: Buffer.concat([...parts.map(partOf), Buffer.from(end)]),
    });

  test("a form takes one archive or many files, and fields in any place", async () => {
    const wait = ["wait", "true"];
    const archive = ["file", tarOf(tempFolder(rankFiles(0))), "job.tar"];
    const one = await postForm([["label", "a=1"], archive, ["label", "b=2"], wait]);
    assert.deepEqual(
      [one.status, one.body.name, one.body.labels],
      [201, "job.tar", { a: "1", b: "2" }],
    );
    await assertOriginals(server, one.body.id, rankFiles(0));

    const files = { ...rankFiles(0, 20000), empty: "", ...rankFiles(1) };
    const parts = Object.entries(files).map(([path, content]) => ["f", content, path]);
    const many = await postForm([...parts, ["name", "两个"], wait]);
    assert.deepEqual([many.body.name, many.body.rank_count], ["两个", 2]);
    await assertOriginals(server, many.body.id, files);
  });

  test("a bad form leaves nothing", async () => {
    const before = storedFiles(server);
    const file = (path) => ["f", traceOf(2), path];
    for (const [expected, parts, end] of [
      ["400 bad_body", [file("a"), file("b")], ""],
      ["400 bad_path", [file("a"), file("../b")]],
      ["400 bad_parameter", [file("a"), ["label", "bare"]]],
      ["400 empty_upload", [["name", "a"]]],
      ["409 path_conflict", [file("a"), file("a")]],
      ["409 path_conflict", [file("a"), file("a/b")]],
      ["413 too_large", [["f", traceOf(5000)]]],
    ]) {
      assert.equal(outcome(await postForm(parts, end)), expected);
    }
    await eventually(() => String(storedFiles(server)) === String(before));
  });

  test("nothing is imported without --import-root", async () => {
    const json = { path: tempFolder(rankFiles(0)) };
    assert.match((await server.expect(403, "POST", "/imports", { json })).detail, /--import-root/);
  });
});

test("an import stays inside its root", async (t) => {
  const top = tempFolder({ "in/job/a.json": traceOf(3), "in-not/b.json": traceOf(4) });
  symlinkSync(join(top, "in-not"), join(top, "in/out"));
  symlinkSync(join(top, "in-not/b.json"), join(top, "in/job/b.json"));
  const data = join(top, "in/data");
  const server = await startServer(t, { data, args: ["--import-root", join(top, "in")] });
  const post = (path) =>
    server.request("POST", "/imports?wait=true", {
      json: { path: `${top}/${path}`, labels: { a: "b" } },
    });
  const { body: run } = await post("in/job");
  assert.deepEqual([run.state, run.name, run.labels], ["ready", "job", { a: "b" }]);
  await assertOriginals(server, run.id, { "a.json": traceOf(3) });
  await assertOriginals(server, (await post("in")).body.id, { "job/a.json": traceOf(3) });
  for (const path of ["", "in-not", "in/../in-not", "in/out", "in/none", "in/data/catalog.db"]) {
    assert.equal(outcome(await post(path)), "403 import_not_allowed", path);
  }
});

test("retention deletes the oldest, but not kept runs, baselines or the newest", async (t) => {
  let server = await startServer(t);
  const { data } = server;
  const runs = {};
  for (const name of ["kept", "base", "old", "a", "b", "c"]) {
    runs[name] = await server.upload(traceOf(3), { name });
  }
  await server.expect(200, "PATCH", runs.kept.url, { json: { kept: true } });
  await server.expect(200, "PATCH", runs.kept.url, { json: { labels: { a: "b" } } });
  await server.expect(400, "PATCH", runs.kept.url, { json: { kept: "no" } });
  assert.deepEqual(await namesOf(server, { kept: true }), ["kept"]);
  await setBaseline(server, "main", runs.base.id);
  await server.stop();
  writeDatabase(
    join(data, "catalog.db"),
    `UPDATE run SET created_ns = created_ns - 86400000000000 * iif(length(name) > 1, 31, 29),
       size_bytes = 1000;`,
  );

  for (const [args, left] of [
    [[], "c,b,a,old,base,kept"],
    [["--retain-days", "30"], "c,b,a,base,kept"],
    [["--retain-bytes", "4000"], "c,b,base,kept"],
    [["--retain-bytes", "1"], "c,base,kept"],
  ]) {
    server = await startServer(t, { data, args });
    await eventually(async () => (await namesOf(server)).length <= left.split(",").length);
    assert.equal(String(await namesOf(server)), left);
    const changes = await server.list("/changes", { action: "deleted by retention" });
    assert.equal(changes.length, 6 - left.split(",").length);
    await server.stop();
    assert.equal(readdirSync(join(data, "runs")).length, left.split(",").length);
  }
  assert.ok(!existsSync(runFolder(server, runs.old.id)));
});

test("the backup of a busy server is served with all that was typed", async (t) => {
  const server = await startServer(t);
  const files = rankFiles(0, 5000);
  const run = await server.upload(files, { name: "done", label: "a=b" });
  await setBaseline(server, "main", run.id);
  const note = await server.expect(201, "POST", `${run.url}/notes`, { json: { text: "hi" } });
  const busy = await server.upload(rankFiles(1, 7), { name: "busy" });
  await server.expect(202, "POST", `${busy.url}/analyses`);
  await server.expect(201, "POST", "/uploads", { json: { name: "open" } });

  const data = join(tempFolder(), "new/backup");
  const backUp = () => runProgram(["backup", `${data}/`, "--data", server.data]);
  assert.match((await backUp()).stdout, /Copied 2 runs/);
  assert.match((await backUp()).stderr, /exists/);
  await server.expect(204, "DELETE", run.url);

  const restored = await startServer(t, { data });
  assert.deepEqual(await namesOf(restored), ["busy", "done"]);
  assert.equal((await restored.list("/runs/main/captures"))[0].slices, 5000);
  assert.deepEqual((await restored.get(run.url)).labels, { a: "b" });
  assert.deepEqual(await restored.list(`${run.url}/notes`), [note]);
  await assertOriginals(restored, run.id, files);
  await restored.settled(busy.id);
  assert.equal((await restored.list(`${busy.url}/captures`))[0].slices, 7);
});

test("the commands of docs/organising.md work", async (t) => {
  const files = Object.entries(rankFiles(0)).map(([path, bytes]) => [`profiling/${path}`, bytes]);
  const cwd = tempFolder(Object.fromEntries(files));
  const server = await startServer(t, { args: ["--import-root", cwd] });
  const replace = {
    "http://127.0.0.1:8710": server.origin,
    "/mnt/jobs": cwd,
    "/var/lib/npuscope": server.data,
  };
  await runPage("organising.md", { cwd, replace });
  const run = await server.get("/runs/main");
  assert.deepEqual([run.name, run.kept, run.note_count], ["tuned", true, 1]);
  assert.equal((await server.list("/runs")).length, 4);
  assert.ok(existsSync(join(cwd, "backups/monday/catalog.db")));
});
