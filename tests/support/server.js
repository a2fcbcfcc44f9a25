// A real server for tests. Paths are below /api/v1, a query is an object whose arrays repeat their
// name, and every reply is held against the OpenAPI document.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { parseCsv } from "./csv.js";
import { Contract } from "./openapi.js";
import { assertNoSanitizerReport, startProgram, tempFolder } from "./program.js";

let contract;

/** Calls `probe` until it gives something truthy, and returns that. */
export async function eventually(probe, what = "a condition") {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(20)) {
    const result = await probe();
    if (result) {
      return result;
    }
  }
  assert.fail(`gave up waiting for ${what}`);
}

export const tarOf = (folder) =>
  execFileSync("tar", ["-chf", "-", "-C", folder, "."], { maxBuffer: 2 ** 31 });

function toUpload(source) {
  if (source instanceof Uint8Array) {
    return { body: source };
  }
  if (typeof source !== "string") {
    return { body: tarOf(tempFolder(source)) };
  }
  return statSync(source).isDirectory()
    ? { body: tarOf(source) }
    : { body: readFileSync(source), filename: basename(source) };
}

class Server {
  async start({
    args = [],
    data = join(tempFolder(), "data"),
    basePath = "",
    token,
    ...rest
  } = {}) {
    const prefix = basePath ? ["--base-path", basePath] : [];
    const words = ["serve", "--listen", "127.0.0.1:0", "--data", data, ...prefix, ...args];
    const { child, output, ended } = startProgram(words, rest);
    Object.assign(this, { data, child, output, ended, token });
    this.origin = await eventually(() => {
      assert.equal(child.exitCode ?? child.signalCode, null, output.stderr);
      return /^listening on (http:\/\/[^/\s]+).*\n/m.exec(output.stdout)?.[1];
    }, "the server to listen");
    /** Of the viewer. */
    this.url = `${this.origin}${basePath}/`;
    contract ??= new Contract(await (await fetch(`${this.url}api/v1/openapi.json`)).text());
    this.contract = contract;
    return this;
  }

  /** Fails on a sanitizer report, also of a worker, and on an unclean exit. */
  async stop(signal = "SIGTERM") {
    const { child } = this;
    if (child) {
      this.child = undefined;
      child.kill(signal);
      const { status, stderr } = await this.ended;
      assertNoSanitizerReport(stderr);
      assert.equal(status, signal === "SIGKILL" ? null : 0, stderr);
    }
  }

  /** Gives {status, headers, text, body} whatever the status; `body` is the parsed JSON. */
  async request(method, path, { query = {}, json, body, headers, token = this.token } = {}) {
    const url = new URL(`${this.url}api/v1${path}`);
    for (const [name, values] of Object.entries(query)) {
      for (const value of [values ?? []].flat()) {
        url.searchParams.append(name, value);
      }
    }
    const sent = json === undefined ? body : JSON.stringify(json);
    const bearer = token ? { Authorization: `Bearer ${token}` } : {};
    const init = { method, headers: { ...bearer, ...headers }, body: sent };
    const response = await fetch(url, init).catch(async (cause) => {
      await sleep(500); // A sanitizer's report is on its way.
      throw new Error(`${method} ${path} got no reply\n${this.output.stderr}`, { cause });
    });
    const text = await response.text();
    const type = response.headers.get("content-type");
    const parsed = text && /json/.test(type) ? JSON.parse(text) : undefined;
    contract.check(method, path.split("?")[0], response.status, type, parsed);
    return { status: response.status, headers: response.headers, text, body: parsed };
  }

  /** The JSON, or else the text, of a reply that must have this status. */
  async expect(status, method, path, options) {
    const reply = await this.request(method, path, options);
    assert.equal(reply.status, status, `${method} ${path}: ${reply.text}\n${this.output.stderr}`);
    return reply.body ?? reply.text;
  }

  get(path, query) {
    return this.expect(200, "GET", path, { query });
  }

  /** The items of every page. */
  async list(path, query) {
    let items = [];
    let cursor;
    do {
      const page = await this.get(path, { limit: 10000, ...query, cursor });
      items = items.concat(page.items);
      cursor = page.next;
    } while (cursor);
    return items;
  }

  async csv(path, query) {
    return parseCsv(await this.get(path, { ...query, format: "csv" }));
  }

  /** POST /runs. `source` is a folder's or file's path, bytes, or {path: content}. */
  send(source, query) {
    const { body, filename } = toUpload(source);
    return this.request("POST", "/runs", { query: { wait: true, filename, ...query }, body });
  }

  /** The same for a run that must become ready. The run and its `captures` each get a `url`. */
  async upload(source, query) {
    const { status, text, body: run } = await this.send(source, query);
    assert.equal(status, 201, `${text}\n${this.output.stderr}`);
    const url = `/runs/${run.id}`;
    const captures = await this.list(`${url}/captures`);
    return {
      ...run,
      url,
      captures: captures.map((capture) => ({ ...capture, url: `${url}/captures/${capture.id}` })),
    };
  }

  /** The run, once no work on it is left. */
  settled(id) {
    return eventually(async () => {
      const run = await this.get(`/runs/${id}`);
      return !["queued", "running"].includes(run.state) && run;
    }, `run ${id}`);
  }
}

/**
 * A server that stops when test `t` ends. Options: args, data, basePath, token (sent by default), and
 * those of startProgram().
 */
export function startServer(t, options) {
  const server = new Server();
  t.after(() => server.stop());
  return server.start(options);
}

/** A server for all tests of the describe() that calls this. Node 18 has no hooks outside one. */
export function useServer(options) {
  const server = new Server();
  before(() => server.start(options));
  after(() => server.stop());
  return server;
}
