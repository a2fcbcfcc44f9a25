import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { listFiles, tempFolder } from "../support/program.js";
import { eventually, tarOf, useServer } from "../support/server.js";
import { runFolder, storedFiles, workersOf } from "./faults.js";
import { openRequest, outcome } from "./raw_http.js";
import { rankFiles, traceOf } from "./small_job.js";

const codesOf = (run) => run.warnings.map(({ code }) => code);

describe("making runs", () => {
  const server = useServer();
  const folder = tempFolder({ ...rankFiles(0, 2000), ...rankFiles(1, 4) });

  test("every kind of archive gives the same captures under the same ids", async () => {
    const tar = tarOf(folder);
    const bodies = [
      tar,
      gzipSync(tar),
      execFileSync("zstd", ["-c"], { input: tar }),
      execFileSync("xz", ["-0", "-c"], { input: tar }),
      execFileSync("zip", ["-qr", "-", "."], { cwd: folder }),
    ];
    const runs = await Promise.all(bodies.map((body) => server.upload(body)));
    const [first, ...others] = runs.map((run) => run.captures.map((c) => [c.id, c.rank, c.slices]));
    assert.deepEqual(
      first.map(([, ...figures]) => figures),
      [
        [0, 2000],
        [1, 4],
      ],
    );
    assert.deepEqual(others, Array(4).fill(first));
    assert.equal(new Set(runs.map(({ id }) => id)).size, 5);
  });

  test("without wait the reply is 202, and says where the run is", async () => {
    const query = { wait: false, filename: "in/a.json", label: ["k=v=w", "模型=x"], soc: "910B" };
    const { status, headers, body } = await server.send(traceOf(3), query);
    assert.deepEqual([status, headers.get("location")], [202, `runs/${body.id}`]);
    const run = await server.settled(body.id);
    assert.deepEqual(
      [run.name, run.labels, run.settings, run.state, run.revision, run.progress],
      ["a.json", { k: "v=w", 模型: "x" }, { soc: "910B" }, "ready", 1, 1],
    );
    assert.equal((await server.list(`/runs/${run.id}/captures`))[0].path, "a.json");
  });

  test("a large trace is read as it arrives, and kept compressed byte for byte", async () => {
    const trace = traceOf(90_000);
    const { sending, reply } = openRequest(
      server,
      "POST",
      "/api/v1/runs?wait=true&filename=t.json",
    );
    sending.write(trace.subarray(0, 5e6));
    await eventually(() => workersOf(server, "--ahead=true").length, "the early worker");
    sending.end(trace.subarray(5e6));
    const { id } = JSON.parse((await reply).text);
    const [capture] = await server.list(`/runs/${id}/captures`);
    assert.deepEqual([capture.slices, capture.warnings], [90_000, []]);
    assert.deepEqual(listFiles(runFolder(server, id)), [
      `builds/1/captures/${capture.id}.store`,
      "builds/1/digest.store",
      "builds/1/run.store",
      "files/t.json",
      "manifest",
      "notes.json",
    ]);
    const kept = readFileSync(join(runFolder(server, id), "files/t.json"));
    assert.ok(kept.length < trace.length / 4);
    assert.ok(execFileSync("zstd", ["-dc"], { input: kept, maxBuffer: 1e8 }).equals(trace));
  });

  test("a bad query is refused before anything is kept", async () => {
    const before = storedFiles(server);
    const queries = [{ label: "x" }, { wait: "maybe" }, { set: "no=1" }, { filename: ".." }];
    for (const query of [...queries, { name: "n".repeat(1001) }]) {
      assert.equal((await server.send(traceOf(3), query)).status, 400, JSON.stringify(query));
    }
    assert.deepEqual(storedFiles(server), before);
  });
});

describe("bad uploads", () => {
  const server = useServer();
  let bystander;
  let itsFiles;
  before(async () => {
    bystander = await server.upload(rankFiles(0));
    itsFiles = storedFiles(server);
  });

  /** Deletes the run, if one was made; then only the bystander may be left, and unharmed. */
  async function assertNothingLeft(id) {
    if (id) {
      await server.expect(204, "DELETE", `/runs/${id}`);
    }
    await eventually(() => storedFiles(server).length === itsFiles.length, "a clean folder");
    assert.deepEqual(storedFiles(server), itsFiles);
    assert.equal((await server.list("/runs")).length, 1);
    assert.equal((await server.get(bystander.captures[0].url)).slices, 3);
  }

  test("an empty body", async () => {
    assert.equal(outcome(await server.send(Buffer.alloc(0))), "400 empty_upload");
    await assertNothingLeft();
  });

  test("a photo", async () => {
    const photo = Buffer.concat([
      Buffer.from("ffd8ffe000104a464946", "hex"),
      Buffer.alloc(5000, 7),
    ]);
    const { status, body } = await server.send(photo, { filename: "cat.jpg" });
    assert.deepEqual([status, body.state, body.error.code], [422, "failed", "nothing_usable"]);
    assert.match(body.detail, /cat\.jpg.*Upload a/);
    assert.equal((await server.expect(409, "GET", `/runs/${body.id}/captures`)).code, "run_failed");
    assert.deepEqual(listFiles(runFolder(server, body.id)), [
      "files/cat.jpg",
      "manifest",
      "notes.json",
    ]);
    await assertNothingLeft(body.id);
  });

  test("a cut archive gives what it holds, or says that it holds nothing", async () => {
    const archive = gzipSync(tarOf(tempFolder({ "trace.json": traceOf(20_000) })));
    const run = await server.upload(archive.subarray(0, archive.length >> 1));
    assert.ok(codesOf(run).includes("truncated"));
    assert.ok(run.captures[0].slices > 5000 && run.captures[0].slices < 15_000);
    await assertNothingLeft(run.id);

    const { status, body } = await server.send(archive.subarray(0, 30));
    assert.equal(status, 422);
    assert.match(body.detail, /ends early/);
    await assertNothingLeft(body.id);
  });

  test("entries with ../ and links are skipped", async () => {
    const folder = tempFolder({ "trace.json": traceOf(3), out: "x", secret: "x" });
    symlinkSync(join(folder, "secret"), join(folder, "link"));
    const rename = "--transform=s,^out,../../../out,";
    const run = await server.upload(
      execFileSync("tar", ["-cPf", "-", rename, "trace.json", "out", "link"], { cwd: folder }),
    );
    const skipped = run.warnings.filter(({ code }) => code === "skipped_entry");
    assert.equal(skipped[0].count + (skipped[1]?.count ?? 0), 2);
    assert.deepEqual(listFiles(join(runFolder(server, run.id), "files")), ["trace.json"]);
    assert.ok(!existsSync(join(server.data, "out")));
    await assertNothingLeft(run.id);
  });

  test("an abandoned upload, which was being read already", async () => {
    const { sending } = openRequest(server, "POST", "/api/v1/runs", { "Content-Length": 1e8 });
    sending.write(traceOf(90_000).subarray(0, 5e6));
    await eventually(() => workersOf(server).length, "the early worker");
    sending.destroy();
    await eventually(() => /upload was abandoned/.test(server.output.stderr), "the log line");
    assert.deepEqual(workersOf(server), []);
    await assertNothingLeft();
  });
});

describe("organising runs", () => {
  const server = useServer();
  const names = async (query) => (await server.list("/runs", query)).map(({ name }) => name);
  let run;
  before(async () => {
    run = await server.upload(rankFiles(0), { name: "Beta", label: ["model=cnn", "site=a"] });
    await server.upload(rankFiles(0), { name: "=alpha()", label: "model=gpt" });
    await server.send(Buffer.from("no profile"), { name: "gamma" });
  });

  test("the list is newest first, and filters, sorts and pages", async () => {
    assert.deepEqual(await names({ limit: 1 }), ["gamma", "=alpha()", "Beta"]);
    assert.deepEqual(await names({ sort: "name" }), ["=alpha()", "Beta", "gamma"]);
    assert.deepEqual(await names({ q: "bET" }), ["Beta"]);
    assert.deepEqual(await names({ q: "gpt" }), ["=alpha()"]);
    assert.deepEqual(await names({ state: "failed,queued" }), ["gamma"]);
    assert.deepEqual(await names({ label: "model" }), ["=alpha()", "Beta"]);
    assert.deepEqual(await names({ label: ["model=cnn", "site=a"] }), ["Beta"]);
    assert.deepEqual(await names({ label: ["model=cnn", "site=b"] }), []);
    assert.deepEqual(await server.get("/runs", { cursor: 9 }), { items: [], next: null, total: 3 });
    assert.equal((await server.csv("/runs", { limit: 1 }))[1].name, "'=alpha()");
  });

  test("a bad list parameter is named", async () => {
    const queries = { limit: 10001, cursor: "x", sort: "colour", format: "xml", revision: "one" };
    for (const [name, value] of Object.entries(queries)) {
      const { detail } = await server.expect(400, "GET", "/runs", { query: { [name]: value } });
      assert.ok(detail.includes(`\`${name}\``), detail);
    }
  });

  test("PATCH merges, and refuses what it does not know", async () => {
    const json = { name: "<b>δ</b>, 2", labels: { site: null, step: "2" } };
    const changed = await server.expect(200, "PATCH", run.url, { json });
    assert.deepEqual([changed.name, changed.labels], [json.name, { model: "cnn", step: "2" }]);
    assert.deepEqual(await names({ name: json.name }), [json.name]);
    for (const body of ["{", "[]", '{"name":""}', '{"labels":[]}', '{"state":"ready"}']) {
      await server.expect(400, "PATCH", run.url, { body });
    }
    await server.expect(404, "PATCH", "/runs/none", { json });
  });

  test("analysing again applies the settings in a new revision", async () => {
    const analyse = (status, json) =>
      server.expect(status, "POST", `${run.url}/analyses`, { query: { wait: true }, json });
    const second = await analyse(201, { settings: { step_pattern: "absent*", idle_ratio: 0.5 } });
    assert.deepEqual(second.settings, { step_pattern: "absent*", idle_ratio: "0.5" });
    assert.equal(second.revision, 2);
    assert.deepEqual(codesOf(await server.get(run.captures[0].url)), ["step_pattern_unmatched"]);
    const third = await analyse(201, { step_pattern: null });
    assert.deepEqual([third.revision, third.settings], [3, { idle_ratio: "0.5" }]);
    assert.deepEqual(codesOf(await server.get(run.captures[0].url)), []);
    assert.equal((await analyse(400, { idle_ratio: "much" })).code, "bad_setting");
    await eventually(() => !existsSync(join(runFolder(server, run.id), "builds/2")), "the sweep");
  });

  test("a deleted run is gone", async () => {
    await server.expect(204, "DELETE", run.url);
    await server.expect(404, "GET", run.captures[0].url);
    await server.expect(404, "DELETE", run.url);
    assert.ok(!existsSync(runFolder(server, run.id)));
    assert.ok(!readFileSync(`/proc/${server.child.pid}/maps`, "utf8").includes(run.id));
  });
});
