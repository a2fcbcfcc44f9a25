import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { tempFolder } from "../support/program.js";
import { seededRandom } from "../support/random.js";
import { eventually, startServer, tarOf, useServer } from "../support/server.js";
import { runFolder, storedFiles } from "./faults.js";
import { openRequest, outcome } from "./raw_http.js";
import { rankFiles, traceOf } from "./small_job.js";

const sha256Of = (bytes) => createHash("sha256").update(bytes).digest("hex");

async function openUpload(server, json) {
  const { id } = await server.expect(201, "POST", "/uploads", { json });
  const url = `/uploads/${id}`;
  const put = (path, body, query) =>
    server.request("PUT", `${url}/files`, { query: { path, ...query }, body });
  return {
    id,
    url,
    put,
    async putAll(files) {
      const replies = await Promise.all(Object.entries(files).map((file) => put(...file)));
      assert.deepEqual(new Set(replies.map(({ status }) => status)), new Set([200]));
    },
    complete: (query) =>
      server.request("POST", `${url}/complete`, { query: { wait: true, ...query } }),
    slices: async () => (await server.list(`/runs/${id}/captures`)).map(({ slices }) => slices),
  };
}

describe("uploads", () => {
  const server = useServer();

  test("nodes with one key fill one run, and each completion is a revision", async () => {
    const upload = await openUpload(server, { key: "job-7", name: "j", labels: { a: "b" } });
    const joined = await server.expect(200, "POST", "/uploads", { json: { key: "job-7" } });
    assert.equal(joined.id, upload.id);
    assert.equal((await server.get(`/runs/${joined.run}`)).state, "receiving");
    assert.equal((await server.expect(409, "GET", `/runs/${joined.run}/steps`)).code, "not_ready");
    await server.expect(409, "POST", `/runs/${joined.run}/analyses`);
    assert.equal(outcome(await upload.complete()), "400 empty_upload");

    await upload.putAll(rankFiles(0, 3));
    const { body: run } = await upload.complete();
    assert.deepEqual([run.name, run.labels, run.revision], ["j", { a: "b" }, 1]);
    await upload.putAll({ ...rankFiles(0, 2), ...rankFiles(1, 5) });
    assert.deepEqual(await upload.slices(), [3]);
    assert.equal((await upload.complete()).body.revision, 2);
    assert.deepEqual(await upload.slices(), [2, 5]);

    await server.expect(204, "DELETE", upload.url);
    await server.expect(404, "GET", upload.url);
    assert.deepEqual(await upload.slices(), [2, 5]);
  });

  test("a file can be cut into pieces anywhere", async () => {
    const random = seededRandom(5);
    const upload = await openUpload(server);
    const trace = traceOf(5000);
    const whole = { size: trace.length, sha256: sha256Of(trace) };
    for (const [index, first] of [1, 65535, 65536, 200_000].entries()) {
      let file = { size_bytes: 0 };
      for (let size = first; !file.whole; size = random.between(0, 90_000)) {
        const offset = file.size_bytes;
        const piece = trace.subarray(offset, offset + size);
        const reply = await upload.put(`${index}/t.json`, piece, { offset, ...whole });
        assert.equal(reply.status, 200, reply.text);
        file = reply.body;
      }
      assert.equal(file.sha256, whole.sha256);
    }
    await upload.complete();
    assert.deepEqual(await upload.slices(), [5000, 5000, 5000, 5000]);
  });

  test("after a broken connection only the rest is needed", async () => {
    const upload = await openUpload(server);
    const trace = traceOf(20_000);
    const path = `/api/v1${upload.url}/files?path=t.json`;
    const { sending } = openRequest(server, "PUT", path, { "Content-Length": trace.length });
    sending.write(trace.subarray(0, 900_000));
    const onDisk = join(runFolder(server, upload.id), "incoming/t.json");
    await eventually(() => statSync(onDisk, { throwIfNoEntry: false })?.size, "the first bytes");
    assert.equal(outcome(await upload.put("t.json", "x")), "409 file_busy");
    sending.destroy();

    const file = await eventually(async () => (await server.get(upload.url)).files[0], "the file");
    const offset = file.size_bytes;
    assert.ok(offset > 0 && offset <= 900_000 && !file.whole);
    assert.equal(outcome(await upload.complete()), "409 upload_incomplete");
    await upload.put("small.json", traceOf(2));
    await upload.complete({ partial: true });
    assert.deepEqual(await upload.slices(), [2]);
    assert.equal(outcome(await upload.put("t.json", "x", { offset: 1 })), "409 offset_mismatch");
    await upload.put("t.json", trace.subarray(offset), { offset, sha256: sha256Of(trace) });
    await upload.complete();
    assert.deepEqual(await upload.slices(), [2, 20_000]);
  });

  test("a file can go on after another node has completed", async () => {
    const upload = await openUpload(server);
    const trace = traceOf(4000);
    await upload.put("t.json", trace.subarray(0, 100_000));
    await upload.complete();
    await upload.put("t.json", trace.subarray(100_000), { offset: 100_000 });
    await upload.complete();
    assert.deepEqual(await upload.slices(), [4000]);
  });

  test("an archive among the files is unpacked", async () => {
    const upload = await openUpload(server);
    await upload.put("node0.tar", tarOf(tempFolder(rankFiles(0, 2000))));
    await upload.complete();
    assert.deepEqual(await upload.slices(), [2000]);
  });

  test("wrong bytes and paths are refused", async () => {
    const upload = await openUpload(server);
    const refusal = async (...piece) => outcome(await upload.put(...piece));
    assert.equal(await refusal("a/b", "x", { sha256: sha256Of("y") }), "422 hash_mismatch");
    assert.equal((await server.get(upload.url)).files[0].size_bytes, 0);
    assert.equal(await refusal("a/b", "xy", { size: 1 }), "400 bad_parameter");
    assert.equal(await refusal("a/b", "x", { sha256: "12" }), "400 bad_parameter");
    assert.equal(await refusal("", "x"), "400 bad_parameter");
    assert.equal(await refusal("a/../../x", "x"), "400 bad_path");
    assert.equal(await refusal("a", "x"), "409 path_conflict");
    assert.equal(await refusal("a/b/c", "x"), "409 path_conflict");
    assert.equal((await upload.put("\\win\\x.csv", "")).body.path, "win/x.csv");

    await server.expect(204, "DELETE", upload.url);
    await server.expect(404, "GET", `/runs/${upload.id}`);
    assert.equal(await refusal("a/b", "x"), "404 not_found");
    assert.ok(!existsSync(runFolder(server, upload.id)));
  });
});

test("an upload goes on after kill -9, from the last acknowledged byte", async (t) => {
  const first = await startServer(t);
  const { id, url, put } = await openUpload(first);
  const trace = traceOf(30_000);
  await put("t.json", trace.subarray(0, 100_000), { size: trace.length });
  const onDisk = join(runFolder(first, id), "incoming/t.json");
  const acknowledged = statSync(onDisk).size;
  const { sending } = openRequest(first, "PUT", `/api/v1${url}/files?path=t.json&offset=100000`);
  sending.write(trace.subarray(100_000, 1_000_000));
  await eventually(() => statSync(onDisk).size > acknowledged, "more bytes");
  await first.stop("SIGKILL");

  const server = await startServer(t, { data: first.data });
  assert.equal((await server.get(url)).files[0].size_bytes, 100_000);
  const query = { path: "t.json", offset: 100_000, sha256: sha256Of(trace) };
  await server.expect(200, "PUT", `${url}/files`, { query, body: trace.subarray(100_000) });
  await server.expect(201, "POST", `${url}/complete`, { query: { wait: true } });
  assert.equal((await server.list(`/runs/${id}/captures`))[0].slices, 30_000);
});

test("an abandoned upload expires, says so and leaves no file", async (t) => {
  const first = await startServer(t);
  const upload = await openUpload(first);
  await upload.put("t.json", traceOf(3));
  await first.stop();

  const server = await startServer(t, { data: first.data, args: ["--upload-expiry-seconds", 1] });
  await eventually(() => !existsSync(runFolder(server, upload.id)), "the expiry");
  const { state, error } = await server.get(`/runs/${upload.id}`);
  assert.deepEqual([state, error.code, storedFiles(server)], ["cancelled", "upload_expired", []]);
  await server.expect(404, "GET", upload.url);
  await server.expect(204, "DELETE", `/runs/${upload.id}`);
});

test("files that a crash left behind a closed upload go at the next start", async (t) => {
  const first = await startServer(t);
  const upload = await openUpload(first);
  await upload.put("t.json", traceOf(3));
  await upload.complete();
  await first.expect(204, "DELETE", upload.url);
  await first.stop();
  const incoming = join(runFolder(first, upload.id), "incoming");
  mkdirSync(incoming);
  writeFileSync(join(incoming, "late.json"), "[");

  await startServer(t, { data: first.data });
  assert.ok(!existsSync(incoming));
});
