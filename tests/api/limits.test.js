// Each limit at its value and just past it. Those of SQL are in sql.test.js, those of connections in
// slow_clients.test.js, and uploads that expand without bound in expansion.test.js.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { binary, tempFolder } from "../support/program.js";
import { eventually, startServer, tarOf, useServer } from "../support/server.js";
import { assertRefusal, makeConclusionHang, storedFiles } from "./faults.js";
import { openRequest, rawRequest } from "./raw_http.js";
import { greedyTrace, rankFiles, traceOf } from "./small_job.js";

const paddedTrace = (size) => Buffer.from(traceOf(3).toString().padEnd(size));
const packed = (files) => gzipSync(tarOf(tempFolder(files)));

describe("limits, at and just past their value", () => {
  const server = useServer({
    args: ["--max-upload-bytes=100kB", "--max-unpacked-bytes=200000", "--max-body-bytes=100"],
    env: {
      NPUSCOPE_MAX_FILES: "3",
      NPUSCOPE_MAX_EVENT_BYTES: "1MiB",
      NPUSCOPE_MAX_BODY_BYTES: "1",
    },
  });

  test("an upload, with and without a length", async () => {
    await server.upload(paddedTrace(100_000));
    const before = storedFiles(server);
    const body = paddedTrace(100_001);
    assertRefusal(await server.send(body), "413 too_large", "--max-upload-bytes");
    const chunked = await rawRequest(server, "POST", "/api/v1/runs", {}, body);
    assertRefusal(chunked, "413 too_large", "--max-upload-bytes");
    assert.deepEqual(storedFiles(server), before);
  });

  test("a client that asks first is refused before it sends", async () => {
    const headers = { Expect: "100-continue", "Content-Length": 100_001 };
    const { sending, reply } = openRequest(server, "POST", "/api/v1/runs", headers);
    assertRefusal(await reply, "413 too_large", "--max-upload-bytes");
    sending.destroy();
  });

  test("unpacked bytes", async () => {
    await server.upload(packed({ "t.json": paddedTrace(200_000) }));
    const reply = await server.send(packed({ "t.json": paddedTrace(200_001) }));
    assertRefusal(reply, "422 too_large", "--max-unpacked-bytes");
  });

  test("unpacked bytes of a file that stays compressed", async () => {
    await server.upload(gzipSync(paddedTrace(200_000)));
    const reply = await server.send(gzipSync(paddedTrace(200_001)));
    assertRefusal(reply, "422 too_large", "--max-unpacked-bytes");
  });

  test("files in a form", async () => {
    const post = (names) => {
      const body = new FormData();
      for (const name of names) {
        body.append("file", new Blob([traceOf(3)]), `${name}.json`);
      }
      return server.request("POST", "/runs", { query: { wait: true }, body });
    };
    assert.equal((await post("abc")).body.capture_count, 3);
    assertRefusal(await post("abcd"), "413 too_many_files", "--max-files");
  });

  test("files in an archive", async () => {
    const files = { "t.json": traceOf(3), a: "", b: "" };
    await server.upload(packed(files));
    assertRefusal(
      await server.send(packed({ ...files, c: "" })),
      "422 too_many_files",
      "--max-files",
    );
  });

  test("an archive in an archive shares both limits with it", async () => {
    const inner = packed({ "t.json": paddedTrace(150_000) });
    const rest = (extra) => Buffer.alloc(50_000 - inner.length + extra, "a");
    await server.upload(packed({ "inner.tar.gz": inner, a: rest(0) }));
    const large = await server.send(packed({ "inner.tar.gz": inner, a: rest(1) }));
    assertRefusal(large, "422 too_large", "--max-unpacked-bytes");
    const many = await server.send(packed({ "inner.tar.gz": inner, a: "", b: "" }));
    assertRefusal(many, "422 too_many_files", "--max-files");
  });

  test("files and bytes of a resumable upload", async () => {
    const { id } = await server.expect(201, "POST", "/uploads");
    const put = (path, size) =>
      server.request("PUT", `/uploads/${id}/files`, { query: { path }, body: Buffer.alloc(size) });
    for (const path of ["a", "b", "c", "c"]) {
      assert.equal((await put(path, 30_000)).status, 200);
    }
    assertRefusal(await put("d", 1), "413 too_many_files", "--max-files");
    assert.equal((await put("c", 40_000)).status, 200);
    assertRefusal(await put("c", 40_001), "413 too_large", "--max-upload-bytes");
  });

  test("any other body", async () => {
    await server.expect(201, "POST", "/uploads", { body: "{}".padEnd(100) });
    const body = "{}".padEnd(101);
    assertRefusal(
      await server.request("POST", "/uploads", { body }),
      "413 too_large",
      "--max-body",
    );
    const chunked = await rawRequest(server, "POST", "/api/v1/uploads", {}, body);
    assertRefusal(chunked, "413 too_large", "--max-body-bytes");
  });
});

test("an event past the limit is skipped, with a warning", async (t) => {
  const server = await startServer(t, { args: ["--max-event-bytes", 5000] });
  const event = (size) =>
    `${'{"ph":"X","name":"a","pid":1,"tid":1,"ts":1,"dur":1'.padEnd(size - 1)}}`;
  const run = await server.upload(Buffer.from(`[${event(60)},${event(5000)},${event(5001)}]`));
  assert.equal(run.captures[0].slices, 2);
  assert.match(run.captures[0].warnings[0].message, /5000/);
});

describe("JSON nests 256 deep", () => {
  const server = useServer();
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);

  const event = (depth) =>
    `{"ph":"X","name":"d${depth}","pid":1,"tid":1,"ts":1,"dur":1,"args":{"a":${nested(depth - 2)}}}`;

  test("or as deep as the server is told", async (t) => {
    const deep = await startServer(t, { args: ["--max-json-depth", 1024] });
    const run = await deep.upload(Buffer.from(`[${[1024, 1025].map(event)}]`));
    const [capture] = run.captures;
    assert.equal(capture.slices, 1);
    assert.match(capture.warnings[0].message, /1024/);
    assert.equal(JSON.stringify((await deep.get(`${capture.url}/slices/0`)).args.a), nested(1022));
  });

  test("in an event", async () => {
    const trace = `[${[3, 256, 257, 4, 1e6].map(event)}]`;
    const [capture] = (await server.upload(Buffer.from(trace))).captures;
    const names = (await server.list(`${capture.url}/slices`)).map(({ name }) => name);
    assert.deepEqual(names.sort(), ["d256", "d3", "d4"]);
    assert.match(capture.warnings[0].message, /256/);
  });

  test("in a body", async () => {
    const post = (depth) =>
      server.request("POST", "/uploads", { body: `{"name":${nested(depth - 1)}}` });
    assertRefusal(await post(256), "400 bad_parameter", "`name` must be text");
    assertRefusal(await post(257), "400 bad_body", "256");
  });
});

test("a job past its time is ended, and the old revision stays", async (t) => {
  const first = await startServer(t);
  const run = await first.upload(rankFiles(0));
  makeConclusionHang(first, run.id);
  await first.stop();
  const server = await startServer(t, { data: first.data, args: ["--worker-seconds", 1] });
  const reply = await server.request("POST", `${run.url}/analyses`, { query: { wait: true } });
  assertRefusal(reply, "422 time_limit", "--worker-seconds");
  assert.equal((await server.get(run.captures[0].url)).slices, 3);
});

const skip = readFileSync(binary).includes("__asan_init") && "ASan cannot run under a heap limit";
test("what does not fit the heap spills, or else fails naming the limit", { skip }, async (t) => {
  const trace = traceOf(3, "n".repeat(1e7));
  const roomy = await startServer(t, { args: ["--worker-memory-bytes", "24MiB"] });
  assert.equal((await roomy.upload(trace)).captures[0].slices, 3);
  const tight = await startServer(t, { args: ["--worker-memory-bytes", "1MiB"] });
  assertRefusal(await tight.send(trace), "422 memory_limit", "--worker-memory-bytes");
});

test("begin events that never end spill too", { skip }, async (t) => {
  const server = await startServer(t, { args: ["--worker-memory-bytes", "48MiB"] });
  const begin = { ph: "B", name: "open", ts: 1, args: { text: "x".repeat(1e4) } };
  const run = await server.upload(Buffer.from(JSON.stringify(Array(6000).fill(begin))));
  assert.equal((await server.get(`${run.captures[0].url}/slices`)).total, 6000);
});

test("a capture that passes the memory limit fails alone", { skip }, async (t) => {
  const server = await startServer(t, { args: ["--worker-memory-bytes", "96MiB"] });
  const files = { ...rankFiles(0), ...rankFiles(1, 5) };
  files["rank0_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json"] = greedyTrace();
  const [good, bad] = (await server.upload(files)).captures;
  assert.deepEqual([good.slices, bad.error?.code], [5, "memory_limit"]);
});

test("within --min-free-bytes of a full disk, uploads get 507 and stored runs are served", async (t) => {
  const first = await startServer(t);
  const run = await first.upload(rankFiles(0));
  await first.stop();
  const before = storedFiles(first);
  const server = await startServer(t, { data: first.data, args: ["--min-free-bytes", "999999TB"] });
  assertRefusal(await server.send(traceOf(3)), "507 disk_full", "--min-free-bytes");
  assertRefusal(await server.request("POST", "/uploads"), "507 disk_full", "--min-free-bytes");
  assert.deepEqual(storedFiles(server), before);
  assert.equal((await server.get(run.captures[0].url)).slices, 3);
});

test("a silent client loses its connection, and its upload", async (t) => {
  const server = await startServer(t, { args: ["--idle-seconds", 1] });
  const { sending, reply } = openRequest(server, "POST", "/api/v1/runs");
  sending.write("[");
  assert.equal(await reply, null);
  await eventually(() => storedFiles(server).length === 0, "a clean folder");
});
