import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { describe, test } from "node:test";
import { runProgram, startProgram, tempFolder } from "../support/program.js";
import { startServer, useServer } from "../support/server.js";
import { startTeamServer } from "../support/tokens.js";
import { assertOriginals } from "./download.js";
import { outcome } from "./raw_http.js";
import { rankFiles, traceOf } from "./small_job.js";

const PIECE = 65536;

/** The same bytes each time, which do not compress. */
const noise = (size) => createHash("shake256", { outputLength: size }).update("seed").digest();

/** Relays to the server. `meddle(number, body)` sees each PUT, and can give "hang" or "cut". */
async function startRelay(t, server, meddle = () => {}) {
  const puts = [];
  const relay = createServer(async (incoming, outgoing) => {
    const body = Buffer.concat(await incoming.toArray().catch(() => []));
    const { method, url, headers } = incoming;
    let fate;
    if (method === "PUT") {
      const query = Object.fromEntries(new URL(url, server.origin).searchParams);
      fate = meddle(puts.push({ ...query, bytes: body.length }), body);
    }
    if (fate === "hang") return;
    const { expect: _, ...passed } = headers;
    const onward = request(`${server.origin}${url}`, { method, headers: passed, agent: false });
    onward.on("error", () => incoming.socket.destroy());
    onward.on("response", (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    if (fate === "cut") onward.write(body.subarray(0, body.length / 2), () => onward.destroy());
    else onward.end(body);
  });
  await new Promise((done) => relay.listen(0, "127.0.0.1", done));
  t.after(() => {
    relay.close();
    relay.closeAllConnections();
  });
  return { url: `http://127.0.0.1:${relay.address().port}`, puts };
}

const wordsOf = (path, { url }, more) => ["push", path, "--server", url, ...more];
const tryPush = (path, server, ...more) => runProgram(wordsOf(path, server, more));

/** Gives the run's id. */
async function push(path, server, ...more) {
  const { status, stdout, stderr } = await tryPush(path, server, ...more);
  assert.equal(status, 0, stderr);
  const [address, id] = stdout.trimEnd().split("/#/runs/");
  assert.equal(address, server.url.replace(/\/$/, ""));
  return id;
}

describe("push", () => {
  const server = useServer({ basePath: "/npu" });
  const throughRelay = async (t, meddle) => {
    const relay = await startRelay(t, server, meddle);
    return { ...relay, url: `${relay.url}/npu` };
  };
  const inSmallPieces = ["--piece-bytes", PIECE, "--connections", 1];

  test("a folder arrives compressed and exact, with its name and labels", async (t) => {
    const files = { ...rankFiles(0, 5000), ...rankFiles(1), "说明 a&b+c%.txt": "x", empty: "" };
    const relay = await throughRelay(t);
    const options = ["--name", "夜间 & 1", "--label", "branch=a=b", "--set-baseline", "main"];
    const id = await push(tempFolder(files), relay, ...options);

    const run = await server.get(`/runs/${id}`);
    assert.deepEqual(
      [run.state, run.name, run.labels, run.baselines, run.rank_count],
      ["ready", "夜间 & 1", { branch: "a=b" }, ["main"], 2],
    );
    await assertOriginals(server, id, files);
    assert.ok((await server.get(`/uploads/${id}`)).files.every(({ sha256 }) => sha256));
    const wire = relay.puts.reduce((sum, { bytes }) => sum + bytes, 0);
    assert.ok(wire < traceOf(5000).length / 5, `${wire} bytes`);
  });

  test("killed halfway and started again, it sends only the rest into the same run", async (t) => {
    const files = { "a.txt": "first", "b.bin": noise(10 * PIECE), "c.json": traceOf(4) };
    const folder = tempFolder(files);
    const relay = await throughRelay(t, (number) => {
      if (number !== 7) return undefined;
      first.child.kill("SIGKILL");
      return "hang";
    });
    const first = startProgram(wordsOf(folder, relay, inSmallPieces));
    assert.equal((await first.ended).signal, "SIGKILL");
    const [begun] = await server.list("/runs");
    assert.equal(begun.state, "receiving");

    assert.equal(await push(folder, relay, ...inSmallPieces), begun.id);
    assert.deepEqual(
      relay.puts.slice(7).map(({ path, offset }) => `${path} ${offset / PIECE}`),
      ["b.bin 5", "b.bin 6", "b.bin 7", "b.bin 8", "b.bin 9", "c.json 0"],
    );
    await assertOriginals(server, begun.id, files);

    writeFileSync(join(folder, "a.txt"), "changed");
    assert.notEqual(await push(folder, server), begun.id);
  });

  test("it goes on by itself after cut connections and a damaged piece", async (t) => {
    const files = { "a.bin": noise(4 * PIECE), "b.json": traceOf(4000) };
    const relay = await throughRelay(t, (number, body) => {
      if (number === 1) body[100] ^= 1;
      return number === 6 || number === 11 ? "cut" : undefined;
    });
    const id = await push(tempFolder(files), relay, ...inSmallPieces);
    await assertOriginals(server, id, files);
    assert.equal(relay.puts.filter((put) => put.path === "a.bin" && put.offset === "0").length, 2);
  });

  test("nodes with one key fill one run, and do not overwrite each other", async () => {
    const nodes = [0, 1, 2].map((rank) =>
      join(tempFolder(rankFiles(rank, 3 + rank)), `rank${rank}_ascend_pt`),
    );
    const ids = await Promise.all(nodes.map((node) => push(node, server, "--key", "job-9")));
    assert.equal(new Set(ids).size, 1);
    const slices = async () => (await server.list(`/runs/${ids[0]}/captures`)).map((c) => c.slices);
    assert.deepEqual(await slices(), [3, 4, 5]);

    const other = tempFolder(rankFiles(1, 9));
    const refused = await tryPush(other, server, "--key", "job-9");
    assert.equal(refused.status, 1);
    assert.match(refused.stderr, /already has another rank1_ascend_pt.*--replace/);
    await push(other, server, "--key", "job-9", "--replace");
    assert.deepEqual(await slices(), [3, 9, 5]);
  });

  test("failures say why", async () => {
    const folder = tempFolder({ "todo.txt": "buy milk" });
    for (const [path, more, status, pattern] of [
      [folder, [], 1, /could not be analysed/],
      [join(folder, "missing"), [], 1, /cannot push .*missing/],
      [tempFolder(), [], 1, /holds no file/],
      [folder, ["--label", "bare"], 1, /KEY=VALUE/],
      [folder, ["--no-wait", "--set-baseline", "a"], 2, /--no-wait/],
    ]) {
      const result = await tryPush(path, server, ...more);
      assert.equal(result.status, status, result.stderr);
      assert.match(result.stderr, pattern);
    }
  });
});

test("a zstd piece is bounded by what it decodes to, and must be whole", async (t) => {
  const server = await startServer(t, { args: ["--max-upload-bytes", "1MiB"] });
  const { id } = await server.expect(201, "POST", "/uploads");
  const zstd = (input) => execFileSync("zstd", ["-c"], { input });
  const put = (path, body) =>
    server.request("PUT", `/uploads/${id}/files`, {
      query: { path },
      headers: { "Content-Encoding": "zstd" },
      body,
    });
  assert.equal((await put("a", zstd(Buffer.alloc(1 << 18)))).body.size_bytes, 1 << 18);
  assert.equal(outcome(await put("b", zstd(Buffer.alloc(8 << 20)))), "413 too_large");
  assert.equal(outcome(await put("c", zstd(traceOf(9)).subarray(0, 30))), "400 bad_body");
  assert.equal(outcome(await put("d", traceOf(9))), "400 bad_body");
});

test("push needs an editor's token, and a note names its author", async (t) => {
  const server = await startTeamServer(t);
  const words = wordsOf(tempFolder(rankFiles(0)), server, ["--set-baseline", "main"]);
  const pushAs = (token) => runProgram(words, { env: { NPUSCOPE_TOKEN: token } });
  assert.match((await pushAs("")).stderr, /NPUSCOPE_TOKEN/);
  assert.equal((await pushAs(server.tokens.viewer)).status, 1);
  assert.equal((await pushAs(server.tokens.editor)).status, 0);
  const options = { token: server.tokens.editor, json: { text: "mine" } };
  const note = await server.expect(201, "POST", "/runs/main/notes", options);
  assert.equal(note.author, "the-editor");
});
