// Clients that keep the server waiting, beside honest ones. Unless a test is about --idle-seconds,
// that is an hour, so only giving up a place can be what lets an honest client in.
import assert from "node:assert/strict";
import { connect } from "node:net";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, startServer } from "../support/server.js";
import { makeConclusionHang, storedFiles } from "./faults.js";
import { openRequest, rawRequest } from "./raw_http.js";
import { traceOf } from "./small_job.js";

const PLACES = 6;
const SMALL_SERVER = { args: ["--max-connections", PLACES, "--idle-seconds", 3600] };
const PATIENCE = { timeout: 120_000 };

const head = (method, path, more = "") =>
  `${method} /api/v1${path} HTTP/1.1\r\nHost: localhost\r\n${more}`;
const longBody = "Content-Length: 100000\r\n\r\n";

/** `opening` is sent at once and `drip` again and again. `waitingFor` is the server's word for it. */
const HABITS = {
  "say nothing": { waitingFor: "headers" },
  "drip headers": { waitingFor: "headers", opening: head("GET", "/health", "X: "), drip: "x" },
  "rest after a request": { waitingFor: "headers", opening: head("GET", "/health", "\r\n") },
  "drip a small body": {
    waitingFor: "body",
    opening: head("POST", "/session", longBody),
    drip: " ".repeat(100),
  },
  "drip a refused body": {
    waitingFor: "body",
    opening: head("POST", "/nowhere", longBody),
    drip: " ".repeat(100),
  },
  "drip an upload": { waitingFor: "upload", opening: head("POST", "/runs", longBody), drip: " " },
  "drip a chunk's header": {
    waitingFor: "upload",
    opening: head("POST", "/runs", "Transfer-Encoding: chunked\r\n\r\n1;"),
    drip: "x".repeat(100),
  },
  "never read": {
    waitingFor: "reading",
    opening: head("GET", "/openapi.json", "\r\n").repeat(100),
    reads: false,
  },
};

/** Resolves once it is connected. With `returns` it comes back whenever it is closed. */
function startClient(server, habit, { returns = false } = {}) {
  const { hostname, port } = new URL(server.origin);
  const socket = connect(port, hostname).on("error", () => {});
  const dripping = setInterval(() => habit.drip && socket.write(habit.drip), 100);
  socket.write(habit.opening ?? "");
  if (habit.reads !== false) socket.resume();
  socket.on("close", () => {
    clearInterval(dripping);
    if (returns && server.child) startClient(server, habit, { returns });
  });
  socket.unref();
  dripping.unref();
  return new Promise((done) => socket.on("connect", () => done(socket)));
}

const startCrowd = (server, count, habit, options) =>
  Promise.all(Array.from({ length: count }, () => startClient(server, habit, options)));

/** On a connection of its own, as a newcomer's would be. */
async function newcomerGets(server, path) {
  const reply = await rawRequest(server, "GET", `/api/v1${path}`);
  assert.equal(reply?.status, 200, server.output.stderr);
  return reply.text;
}

async function cutCount(server, waitingFor) {
  const pattern = new RegExp(`cut_connections_total{waiting_for="${waitingFor}"} (\\d+)`);
  return Number(pattern.exec(await newcomerGets(server, "/metrics"))[1]);
}

/** Sends `body` at some 2 KB/s, with a pause of 3 s after the first 4 KB. */
async function uploadSlowly(server, body) {
  const { sending, reply } = openRequest(server, "POST", "/api/v1/runs?wait=true");
  for (let at = 0; at < body.length; at += 400) {
    sending.write(body.subarray(at, at + 400));
    await sleep(at === 4000 ? 3000 : 200);
  }
  sending.end();
  return reply;
}

describe("slow and idle clients", { concurrency: 4 }, () => {
  test(
    "a slow upload and a request that waits outlast a crowd that keeps coming back",
    PATIENCE,
    async (t) => {
      const server = await startServer(t, SMALL_SERVER);
      const { id } = await server.upload(traceOf(3));
      makeConclusionHang(server, id);
      const waiting = rawRequest(server, "POST", `/api/v1/runs/${id}/analyses?wait=true`);
      const uploading = uploadSlowly(server, traceOf(120));
      for (const habit of ["say nothing", "drip headers", "drip an upload", "drip a small body"]) {
        await startCrowd(server, 2, HABITS[habit], { returns: true });
      }
      const uploaded = await uploading;
      assert.equal(uploaded?.status, 201, server.output.stderr);
      const captures = await newcomerGets(server, `/runs/${JSON.parse(uploaded.text).id}/captures`);
      assert.equal(JSON.parse(captures).items[0].slices, 120);
      await rawRequest(server, "POST", `/api/v1/runs/${id}/cancel`);
      assert.equal(JSON.parse((await waiting).text).code, "cancelled");
      await eventually(
        () => /status=0 .* code=too_slow path=\/api\/v1\/runs\n/.test(server.output.stderr),
        "a cut upload in the log",
      );
    },
  );

  test("busy connections take turns with newcomers", PATIENCE, async (t) => {
    const server = await startServer(t, SMALL_SERVER);
    await startCrowd(server, PLACES, { drip: head("GET", "/health", "\r\n") });
    await newcomerGets(server, "/health");
  });

  for (const [name, habit] of Object.entries(HABITS)) {
    test(`those that ${name} give way`, PATIENCE, async (t) => {
      const server = await startServer(t, SMALL_SERVER);
      await startCrowd(server, PLACES + 3, habit);
      assert.ok((await cutCount(server, habit.waitingFor)) >= 3);
    });
  }

  test("with places to spare, each is still closed after --idle-seconds", PATIENCE, async (t) => {
    const server = await startServer(t, { args: ["--idle-seconds", 1] });
    await Promise.all(Object.values(HABITS).map((habit) => startClient(server, habit)));
    for (const [waitingFor, count] of Object.entries({
      headers: 3,
      body: 2,
      upload: 2,
      reading: 1,
    })) {
      await eventually(async () => (await cutCount(server, waitingFor)) >= count, waitingFor);
    }
    await eventually(() => storedFiles(server).length === 0, "a clean folder");
  });

  test("the time that the server takes never counts against a client", PATIENCE, async (t) => {
    const server = await startServer(t, { args: ["--idle-seconds", 2, "--worker-seconds", 4] });
    const sent = await rawRequest(server, "POST", "/api/v1/runs?wait=true", {}, traceOf(3));
    const { id } = JSON.parse(sent.text);
    makeConclusionHang(server, id);
    const reply = await rawRequest(server, "POST", `/api/v1/runs/${id}/analyses?wait=true`);
    assert.equal(JSON.parse(reply.text).code, "time_limit");
  });

  test("a download that stalls is spared while others are the crowd", PATIENCE, async (t) => {
    const server = await startServer(t, SMALL_SERVER);
    const { url } = await server.upload(traceOf(3));
    const sql =
      "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 4000) SELECT hex(zeroblob(1000)) FROM n";
    const init = { method: "POST", body: JSON.stringify({ sql }) };
    const reply = await fetch(`${server.url}api/v1${url}/sql`, init);
    await startCrowd(server, PLACES + 1, HABITS["drip a small body"], { returns: true });
    await eventually(
      async () => (await cutCount(server, "body")) > 2 * PLACES,
      "two rounds of cuts",
    );
    assert.equal((await reply.json()).rows.length, 4000);
  });

  test("uploads that stall cannot use up the open files", PATIENCE, async (t) => {
    const server = await startServer(t, { args: ["--workers", 2], maxOpenFiles: 200 });
    assert.match(server.output.stderr, /serving 47 connections at a time, since only 200 files/);
    await startCrowd(server, 110, HABITS["drip an upload"]);
    const reply = await rawRequest(server, "POST", "/api/v1/runs?wait=true", {}, traceOf(3));
    assert.equal(reply?.status, 201, server.output.stderr);
    assert.doesNotMatch(server.output.stderr, /Too many open files/);
  });
});
