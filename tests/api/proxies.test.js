// The commands and the server, with a proxy between them. Every proxy here is a mock on loopback.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect, createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { describe, test } from "node:test";
import { projectRoot, runProgram, tempFolder } from "../support/program.js";
import { startServer } from "../support/server.js";
import { startTeamServer } from "../support/tokens.js";
import { outcome, rawRequest } from "./raw_http.js";
import { rankFiles, traceOf } from "./small_job.js";

const JOB = tempFolder(rankFiles(0));
const PROXY_VARIABLES = ["http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"];
const UNSET = Object.fromEntries(
  [...PROXY_VARIABLES, "no_proxy", "NO_PROXY", "CURL_CA_BUNDLE", "SSL_CERT_FILE"].map((name) => [
    name,
    undefined,
  ]),
);

/** Gives the port. */
async function listen(t, server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close();
    server.closeAllConnections?.();
  });
  return server.address().port;
}

/** Passes a request on to `server`, with these changes. */
function relay(server, incoming, outgoing, { path = incoming.url, headers } = {}) {
  const { expect: _, ...kept } = incoming.headers;
  const options = { method: incoming.method, headers: { ...kept, ...headers }, agent: false };
  const onward = request(`${server.origin}${path}`, options, (reply) =>
    reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
  );
  incoming.pipe(onward);
}

/** A proxy that only keeps what it is sent. */
async function startEavesdropper(t) {
  const heard = [];
  const server = createTcpServer((socket) =>
    socket.once("data", (data) => {
      heard.push(String(data));
      socket.destroy();
    }),
  );
  return { url: `http://127.0.0.1:${await listen(t, server)}`, heard };
}

const push = (server, env, ...more) =>
  runProgram(["push", JOB, "--server", server, "--no-wait", ...more], {
    env: { ...UNSET, ...env },
  });
const check = (server, env) =>
  runProgram(["check", "no-such-run", "--baseline", "none", "--server", server], {
    env: { ...UNSET, ...env },
  });

async function assertPushes(...args) {
  const { status, stderr } = await push(...args);
  assert.equal(status, 0, `${args[0]}: ${stderr}`);
}

describe("the token", () => {
  test("goes to a server on loopback through no proxy", async (t) => {
    const [server, proxy] = [await startTeamServer(t), await startEavesdropper(t)];
    const { port } = new URL(server.origin);
    const envWith = (name) => ({ NPUSCOPE_TOKEN: server.token, [name]: proxy.url });
    for (const name of PROXY_VARIABLES) {
      await assertPushes(server.url, envWith(name));
      assert.match((await check(server.url, envWith(name))).stderr, /no-such-run|none/);
    }
    const numbers = ["127.1", "2130706433", "0x7f.0.0.1", "0177.0.0.1", "0.0.0.0"];
    for (const host of ["localhost", "LocalHost", "npu.localhost", ...numbers]) {
      await assertPushes(`http://${host}:${port}`, envWith("http_proxy"));
    }
    for (const host of ["[::1]", "[0:0:0:0:0:0:0:1]", "[::ffff:127.0.0.1]", "127.0.0.2"]) {
      await push(`http://${host}:${port}`, envWith("http_proxy")); // It need not listen there.
    }
    assert.deepEqual(proxy.heard, []);
  });

  test("still goes through the proxy to another machine", async (t) => {
    const proxy = await startEavesdropper(t);
    for (const host of ["npuscope.invalid", "localhost.invalid", "127.0.0.1.invalid"]) {
      await push(`http://${host}`, { http_proxy: proxy.url });
      assert.ok(proxy.heard.pop().startsWith(`POST http://${host}/api/v1/uploads`));
    }
  });

  test("is not sent after a redirect, whose target is named", async (t) => {
    const other = await startEavesdropper(t);
    const Location = `${other.url}/login?secret=1`;
    const port = await listen(
      t,
      createServer((_, outgoing) => outgoing.writeHead(307, { Location }).end()),
    );
    for (const command of [push, check]) {
      const { stderr } = await command(`http://127.0.0.1:${port}`, { NPUSCOPE_TOKEN: "t" });
      assert.ok(stderr.includes(`redirects to ${other.url}/login,`), stderr);
    }
    assert.deepEqual(other.heard, []);
  });
});

test("the commands trust the certificates that curl would", async (t) => {
  const [server, proxy, cwd] = [await startTeamServer(t), await startEavesdropper(t), tempFolder()];
  const words = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem
    -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1`;
  execFileSync("openssl", words.split(/\s+/), { cwd, stdio: "ignore" });
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(cwd, name)));
  const front = createTlsServer({ key, cert }, (...pair) => relay(server, ...pair));
  const url = `https://127.0.0.1:${await listen(t, front)}`;
  const [file, env] = [join(cwd, "cert.pem"), { NPUSCOPE_TOKEN: server.token }];
  assert.match((await push(url, env)).stderr, /cannot trust/);
  await assertPushes(url, { ...env, CURL_CA_BUNDLE: file, https_proxy: proxy.url });
  await assertPushes(url, { ...env, SSL_CERT_FILE: file });
  await assertPushes(url, { ...env, CURL_CA_BUNDLE: "/no/such.pem" }, "--ca-file", file);
  assert.doesNotMatch((await check(url, { ...env, CURL_CA_BUNDLE: file })).stderr, /cannot trust/);
});

describe("a forwarded request", () => {
  const runs = (server, headers) => rawRequest(server, "GET", "/api/v1/runs", headers);

  /** What nginx sends under the block in the docs, for a client that gave this Host. */
  function throughNginx(host) {
    const page = readFileSync(join(projectRoot, "docs/team-server.md"), "utf8");
    const values = { $http_host: host, $remote_addr: "192.0.2.7" };
    const lines = [...page.matchAll(/proxy_set_header (\S+) (\S+);/g)];
    return Object.fromEntries(lines.map(([, name, variable]) => [name, values[variable]]));
  }

  test("is refused where there is no sign-in", async (t) => {
    const server = await startServer(t);
    const { host, port } = new URL(server.origin);
    const marks = ["Forwarded", "Via", "X-Forwarded-For", "X-Real-IP", "X-Forwarded-Context"];
    for (const headers of [
      ...["localhost", host].map(throughNginx),
      ...marks.map((name) => ({ [name]: "x" })),
    ]) {
      assert.equal(outcome(await runs(server, headers)), "403 foreign_host");
    }
    // As from a bare proxy_pass.
    const socket = connect(port, "127.0.0.1");
    socket.write(`GET /api/v1/runs HTTP/1.0\r\nHost: ${host}\r\n\r\n`);
    assert.match((await socket.toArray()).join(""), /^HTTP\S+ 403.*--auth.*--allow-host/s);
    assert.equal((await runs(server, { Host: "localhost:9000" })).status, 200); // A tunnel.
  });

  test("is served under the proxy's allowed name alone", async (t) => {
    const server = await startServer(t, { args: ["--allow-host", "proxy.example"] });
    const cases = [
      [200, throughNginx("proxy.example:8443")],
      [403, throughNginx("localhost")],
      [403, throughNginx(new URL(server.origin).host)],
      [403, { Host: "localhost", "X-Forwarded-For": "192.0.2.7" }],
      [403, { Host: "other.example", "X-Forwarded-Host": "proxy.example" }],
      // From a proxy that replaces the Host.
      [200, { "X-Forwarded-For": "192.0.2.7" }],
      [200, { "X-Forwarded-Host": "proxy.example" }],
      [403, { "X-Forwarded-Host": "proxy.example, other.example" }],
    ];
    for (const [status, headers] of cases) {
      assert.equal((await runs(server, headers)).status, status, JSON.stringify(headers));
    }
  });

  test("needs only its token where there is one", async (t) => {
    const server = await startTeamServer(t);
    const headers = throughNginx("localhost");
    assert.equal((await runs(server, headers)).status, 401);
    const Authorization = `Bearer ${server.token}`;
    assert.equal((await runs(server, { ...headers, Authorization })).status, 200);
  });
});

describe("jupyter-server-proxy", () => {
  const PREFIX = "/proxy/8710";
  const MARKS = { "X-Forwarded-Context": PREFIX, "X-ProxyContextPath": PREFIX };

  test("lets the commands through with the lab's token beside their own", async (t) => {
    const server = await startTeamServer(t);
    // As 4.4 does: it takes its token from Authorization, and passes that header on.
    const lab = createServer((incoming, outgoing) => {
      if (incoming.headers.authorization === "token lab-secret") {
        relay(server, incoming, outgoing, {
          path: incoming.url.slice(PREFIX.length),
          headers: MARKS,
        });
      } else {
        outgoing
          .writeHead(
            incoming.method === "GET" ? 302 : 403,
            incoming.method === "GET" ? { Location: "/login" } : {},
          )
          .end();
      }
    });
    const url = `http://127.0.0.1:${await listen(t, lab)}${PREFIX}`;
    const env = { NPUSCOPE_TOKEN: server.token };
    for (const command of [push, check]) {
      assert.match((await command(url, env)).stderr, /set NPUSCOPE_PROXY_AUTHORIZATION/);
    }
    env.NPUSCOPE_PROXY_AUTHORIZATION = "token lab-secret";
    await assertPushes(url, env);
    const refused = await push(url, { ...env, NPUSCOPE_TOKEN: server.tokens.viewer });
    assert.match(refused.stderr, /needs the role editor/);
    const twoLines = await push(url, { NPUSCOPE_PROXY_AUTHORIZATION: "a\r\nHost: b" });
    assert.equal(twoLines.status, 2);
  });

  test("gets a word in the log for a reply that it would drop", async (t) => {
    const noise = Buffer.alloc(101 << 20, randomBytes(1 << 20)); // A zip cannot shrink it.
    const job = tempFolder({ "trace.json": traceOf(3), noise });
    const server = await startServer(t, { args: ["--allow-host", "127.0.0.1", job] });
    const [{ id }] = await server.list("/runs");
    const url = `${server.url}api/v1/runs/${id}/originals.zip`;
    const download = async (query) => (await fetch(url + query, { headers: MARKS })).arrayBuffer();
    await download("?path=trace.json");
    assert.ok((await download("")).byteLength > noise.length);
    await server.stop();
    assert.equal(server.output.stderr.match(/over 100 MiB.*with curl/g)?.length, 1);
  });
});
