// Changes that say what they rest on, and runs that are no fit baseline.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { runProgram, tempFolder } from "../support/program.js";
import { tarOf, useServer } from "../support/server.js";
import { gpuJob } from "./gpu_job.js";

const JOB = gpuJob([900, 1000, 1100]);
const TRACE = Object.values(JOB)[0];
const given = (members) => ({ query: { if: JSON.stringify(members) } });

describe("a change with `if`", () => {
  const server = useServer();
  const refused = async (method, path, options, member) => {
    const { code, detail } = await server.expect(409, method, path, options);
    assert.equal(code, "stale");
    assert.ok(detail.includes(`\`${member}\``), detail);
  };

  test("of a run is refused only where another came between", async () => {
    const { url } = await server.upload(JOB, { name: "old", label: "a=1" });
    await server.expect(200, "PATCH", url, { json: { name: "new", labels: { b: "2" } } });

    await refused("PATCH", url, { json: { name: "mine", if: { name: "old" } } }, "name");
    const addsB = { labels: { b: "3" }, kept: true, if: { labels: { b: null } } };
    await refused("PATCH", url, { json: addsB }, "labels");
    const json = { labels: { a: null, c: "3" }, if: { labels: { a: "1", c: null }, kept: false } };
    const { name, labels, kept } = await server.expect(200, "PATCH", url, { json });
    assert.deepEqual([name, labels, kept], ["new", { b: "2", c: "3" }, false]);
  });

  test("lets one of many at the same moment through", async () => {
    const { url } = await server.upload(JOB, { name: "old" });
    const replies = await Promise.all(
      [..."abcdefgh"].map((name) =>
        server.request("PATCH", url, { json: { name, if: { name: "old" } } }),
      ),
    );
    assert.deepEqual(replies.map(({ status }) => status).sort(), [200, ...Array(7).fill(409)]);
  });

  test("does not delete a run that has become a baseline, or a baseline that has moved", async () => {
    const [first, second] = [await server.upload(JOB), await server.upload(JOB)];
    const main = "/baselines/main";
    await server.expect(200, "PUT", main, { json: { run: first.id, if: { run: null } } });
    await refused("DELETE", first.url, given({ baselines: [] }), "baselines");
    await refused("PUT", main, { json: { run: second.id, if: { run: null } } }, "run");
    await server.expect(200, "PUT", main, { json: { run: second.id, if: { run: first.id } } });
    await refused("DELETE", main, given({ run: first.id }), "run");
    await server.expect(204, "DELETE", first.url, given({ baselines: [], kept: false }));
    await server.expect(204, "DELETE", second.url, given({ baselines: ["main"] }));
  });

  test("guards a note and the settings", async () => {
    const { url } = await server.upload(JOB, { set: "step_pattern=theirs" });
    const { id } = await server.expect(201, "POST", `${url}/notes`, { json: { text: "one" } });
    const note = `${url}/notes/${id}`;
    await server.expect(200, "PATCH", note, { json: { text: "two", if: { text: "one" } } });
    await refused("PATCH", note, { json: { text: "three", if: { text: "one" } } }, "text");
    await refused("DELETE", note, given({ edited_ns: null }), "edited_ns");
    assert.equal((await server.list(`${url}/notes`))[0].text, "two");

    const json = { settings: { step_pattern: "mine" }, if: { settings: { step_pattern: null } } };
    await refused("POST", `${url}/analyses`, { json }, "settings");
    const { state, settings } = await server.get(url);
    assert.deepEqual([state, settings], ["ready", { step_pattern: "theirs" }]);
  });

  test("that cannot be understood changes nothing", async () => {
    const { url } = await server.upload(JOB);
    for (const wrong of ["kept", "[]", '{"kept":', '{"keep":false}']) {
      const { detail } = await server.expect(400, "DELETE", url, { query: { if: wrong } });
      assert.match(detail, /`if`/);
    }
    await server.get(url);
  });
});

describe("a baseline", () => {
  const server = useServer();
  const put = (status, run, query) =>
    server.expect(status, "PUT", "/baselines/main", { json: { run }, query });
  const padded = `${TRACE}${" ".repeat(20_000)}`;
  const BROKEN = [
    ["a failed capture", { ...JOB, "rank1.pt.trace.json": '{"traceEvents":[' }, /rank1/],
    ["a cut trace", { "cut.json": TRACE.slice(0, TRACE.length * 0.55) }, /cut.json is cut/],
    ["a cut archive", tarOf(tempFolder({ "a.json": padded })).subarray(0, 15_000), /archive/],
  ];

  for (const [what, source, cause] of BROKEN) {
    test(`is a run with ${what} only on purpose`, async () => {
      const whole = await server.upload(JOB);
      await put(200, whole.id);
      const { id } = await server.upload(source);
      const { code, detail } = await put(409, id);
      assert.equal(code, "run_incomplete");
      assert.match(detail, cause);
      assert.equal((await server.get("/baselines/main")).run, whole.id);
      assert.equal((await put(200, id, { allow_incomplete: true })).run, id);
    });
  }

  test("is not a run whose second node has yet to finish", async () => {
    const { id } = await server.expect(201, "POST", "/uploads");
    const send = (path, body, offset = 0) =>
      server.expect(200, "PUT", `/uploads/${id}/files`, {
        query: { path, offset, size: TRACE.length },
        body,
      });
    const complete = () => server.expect(201, "POST", `/uploads/${id}/complete?wait=true`);
    await send("a.json", TRACE);
    assert.equal((await put(409, id, { allow_incomplete: true })).code, "not_ready");
    await complete();
    await send("b.json", TRACE.slice(0, 100));
    assert.match((await put(409, id)).detail, /still receiving/);
    await send("b.json", TRACE.slice(100), 100);
    assert.match((await put(409, id)).detail, /still receiving/);
    await complete();
    await put(200, id);
  });

  test("is set by push from a broken profile only with --allow-incomplete", async () => {
    const words = ["push", tempFolder(BROKEN[0][1]), "--server", server.url];
    const push = (...more) => runProgram([...words, "--set-baseline", "pushed", ...more]);
    const { status, stderr } = await push();
    assert.equal(status, 1);
    assert.match(stderr, /rank1.*--allow-incomplete/);
    await server.expect(404, "GET", "/baselines/pushed");
    assert.equal((await push("--allow-incomplete")).status, 0);
    await server.expect(200, "GET", "/baselines/pushed");
  });
});

describe("labels", () => {
  const server = useServer();

  test("are listed with their counts, and found as key=value", async () => {
    await server.upload(JOB, { name: "first", label: ["job=nightly", 'say="x"'] });
    await server.upload(JOB, { name: "lr=3", label: ["job=nightly"] });
    await server.upload(JOB, { name: "nightly", label: ["job=other"] });
    assert.deepEqual(await server.list("/labels"), [
      { label: "job=nightly", run_count: 2 },
      { label: "job=other", run_count: 1 },
      { label: 'say="x"', run_count: 1 },
    ]);
    const found = async (q) => (await server.list("/runs", { q })).map(({ name }) => name);
    assert.deepEqual(await found("Job=night "), ["lr=3", "first"]);
    assert.deepEqual(await found('say="x"'), ["first"]);
    assert.deepEqual(await found("lr=3"), ["lr=3"]);
  });
});
