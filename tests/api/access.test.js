import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runPage } from "../support/manual.js";
import { listFiles, runProgram, tempFolder } from "../support/program.js";
import { eventually, startServer } from "../support/server.js";
import { createToken, ROLES, startTeamServer } from "../support/tokens.js";
import { openRequest, outcome, rawRequest } from "./raw_http.js";

const TRACE = { "trace.json": '[{"ph":"X","name":"a","pid":1,"tid":1,"ts":1,"dur":1}]' };
const LEVELS = ["public", ...ROLES];

/** Each operation of the OpenAPI document, with the least role that the document gives it. */
function documentedRoutes(server) {
  return Object.entries(server.contract.document.paths).flatMap(([path, item]) =>
    Object.entries(item)
      .filter(([, operation]) => operation.responses)
      .map(([verb, operation]) => ({
        method: verb.toUpperCase(),
        path,
        role: operation["x-role"] ?? (verb === "get" ? "viewer" : "editor"),
      })),
  );
}

async function signIn(server, token, headers) {
  const reply = await server.request("POST", "/session", { token: null, json: { token }, headers });
  assert.equal(reply.status, 200, reply.text);
  const [cookie, ...attributes] = reply.headers.get("set-cookie").split("; ");
  return { cookie, attributes };
}

const tokenCommand = (server, ...words) => runProgram(["token", ...words, "--data", server.data]);

test("the route table and the OpenAPI document agree, roles included", async (t) => {
  const server = await startServer(t);
  const line = (role, method, path) => `${method} ${path.replace(/\{\w+\}/g, "{}")} ${role}`;
  const served = (await runProgram(["routes"])).stdout.trim().split("\n");
  assert.deepEqual(
    served.map((route) => line(...route.split(/ +/))).sort(),
    documentedRoutes(server)
      .map(({ role, method, path }) => line(role, method, path))
      .sort(),
  );
});

test("every route gives the documented status to no token and to each role", async (t) => {
  const server = await startTeamServer(t);
  const routes = documentedRoutes(server);
  assert.deepEqual(
    routes.filter(({ role }) => role === "public").map(({ method, path }) => `${method} ${path}`),
    ["GET /session", "POST /session", "GET /health", "GET /openapi.json", "GET /openapi.yaml"],
  );
  for (const { method, path, role } of routes) {
    for (const [level, held] of LEVELS.entries()) {
      const token = server.tokens[held] ?? null;
      const reply = await server.request(method, path.replace(/\{\w+\}/g, "0"), { token });
      const what = `${method} ${path} as ${held}: ${reply.text}`;
      if (level >= LEVELS.indexOf(role)) {
        assert.ok(reply.status < 500 && !/^(unauthorized|forbidden)$/.test(reply.body?.code), what);
      } else {
        assert.equal(outcome(reply), token ? "403 forbidden" : "401 unauthorized", what);
        assert.equal(reply.headers.has("www-authenticate"), !token, what);
      }
    }
  }
});

test("an upload with too low a role is refused before its body", async (t) => {
  const server = await startTeamServer(t);
  const { sending, reply } = openRequest(server, "POST", "/api/v1/runs", {
    Authorization: `Bearer ${server.tokens.viewer}`,
    Expect: "100-continue",
    "Content-Length": 1000,
  });
  assert.equal(outcome(await reply), "403 forbidden");
  sending.destroy();
  assert.deepEqual(await server.list("/runs"), []);
});

test("revoking and expiry end a token and its sessions on a running server", async (t) => {
  const server = await startTeamServer(t);
  const token = await createToken(server.data, "张伟", "viewer", "--expires", "1d");
  const { cookie } = await signIn(server, token);
  const asBrowser = { token: null, headers: { cookie } };
  await server.expect(200, "GET", "/runs", { token });
  await server.expect(200, "GET", "/runs", asBrowser);

  assert.equal((await tokenCommand(server, "revoke", "--name", "张伟")).status, 0);
  assert.equal(outcome(await server.request("GET", "/runs", { token })), "401 bad_token");
  await createToken(server.data, "张伟", "admin");
  assert.equal(outcome(await server.request("GET", "/runs", asBrowser)), "401 unauthorized");

  const brief = await createToken(server.data, "brief", "viewer", "--expires", "1s");
  await eventually(async () =>
    /expired .* brief/.test((await tokenCommand(server, "list")).stdout),
  );
  assert.equal(outcome(await server.request("GET", "/runs", { token: brief })), "401 bad_token");
});

test("the token command refuses mistakes", async () => {
  const data = tempFolder();
  await createToken(data, "ci", "editor");
  const create = ["create", "--name", "x", "--role", "admin"];
  for (const [words, status, message] of [
    [["create", "--name", "ci", "--role", "admin"], 1, /named ci already/],
    [["create", "--name", "two words", "--role", "admin"], 2, /--name takes/],
    [["create", "--name", "x"], 2, /--role takes/],
    [[...create, "--expires", "90"], 2, /--expires takes/],
    [[...create, "--expires", "99999999999999999999d"], 2, /--expires takes/],
    [["revoke", "nobody"], 1, /no token named nobody/],
    [["list", "--data", join(data, "typo")], 1, /no data folder/],
  ]) {
    const result = await runProgram(["token", "--data", data, ...words]);
    assert.deepEqual([result.status, result.stdout], [status, ""], words.join(" "));
    assert.match(result.stderr, message);
  }
});

test("the cookie changes nothing from another site, and ends on signing out", async (t) => {
  const server = await startTeamServer(t, { args: ["--allow-host", "proxy.example"] });
  const { url } = await server.upload(TRACE);
  const { cookie, attributes } = await signIn(server, server.tokens.editor);
  assert.deepEqual(attributes, ["Max-Age=2592000", "HttpOnly", "SameSite=Strict"]);
  assert.ok(!cookie.includes(server.tokens.editor));
  const proxied = await signIn(server, server.tokens.editor, { Origin: "https://proxy.example" });
  assert.ok(proxied.attributes.includes("Secure"));

  const send = (method, path, headers) =>
    rawRequest(server, method, `/api/v1${path}`, { cookie, ...headers });
  for (const headers of [{}, { Origin: "null" }, { Origin: "http://127.0.0.1:1" }]) {
    assert.equal(outcome(await send("DELETE", url, headers)), "403 foreign_origin");
  }
  assert.equal((await send("GET", url, { Authorization: "token of-jupyter" })).status, 200);
  assert.equal((await send("DELETE", url, { Origin: server.origin })).status, 204);
  assert.equal((await send("DELETE", "/session", { Origin: server.origin })).status, 204);
  assert.equal(outcome(await send("GET", "/runs")), "401 unauthorized");
});

test("with tokens the server answers to any name", async (t) => {
  const server = await startTeamServer(t);
  const headers = { Host: "npu.example", Authorization: `bearer ${server.tokens.viewer}` };
  assert.equal((await rawRequest(server, "GET", "/api/v1/runs", headers)).status, 200);
});

test("wrong tokens are limited, and lock nobody out", async (t) => {
  const server = await startTeamServer(t);
  let attempts = 0;
  const limited = await eventually(async () => {
    const reply = await (attempts++ % 2
      ? server.request("GET", "/runs", { token: "wrong" })
      : server.request("POST", "/session", { json: { token: "wrong" } }));
    return reply.status !== 401 && reply;
  });
  assert.equal(outcome(limited), "429 too_many_attempts");
  assert.ok(attempts > 10 && attempts < 20, `${attempts} attempts`);
  assert.match(limited.headers.get("retry-after"), /^[1-6]$/);
  await server.get("/runs");
});

test("changes are recorded with who made them, and outlive the run", async (t) => {
  const server = await startTeamServer(t);
  const { id, url } = await server.upload(TRACE, { name: "first" });
  const token = server.tokens.editor;
  await server.expect(200, "POST", `${url}/sql`, { token, json: { sql: "SELECT 1" } });
  await server.expect(200, "PATCH", url, { token, json: { name: "second" } });
  await server.expect(204, "DELETE", url, { token });
  await server.expect(404, "DELETE", url, { token });

  const changes = await server.list("/changes");
  assert.deepEqual(
    changes.slice(0, 4).map((c) => [c.who, c.action, c.run, c.run_name, c.detail, c.status]),
    [
      ["the-editor", `DELETE ${url}`, null, null, null, 404],
      ["the-editor", `DELETE ${url}`, id, "second", null, 204],
      ["the-editor", `PATCH ${url}`, id, "first", '{"name":"second"}', 200],
      ["the-admin", "POST /runs", id, "first", null, 201],
    ],
  );
  assert.equal(changes[0].address, "127.0.0.1");
  assert.match(`${changes[4].who} ${changes[4].action}`, /^local:\S+ token create the-admin$/);
});

test("no secret reaches the log, the metrics or the data folder", async (t) => {
  const server = await startTeamServer(t, { args: ["--log-requests", "all"] });
  const { viewer } = server.tokens;
  const { cookie } = await signIn(server, viewer);
  await server.expect(200, "GET", "/runs", { token: null, headers: { cookie } });
  await server.expect(401, "GET", "/runs", { token: null, query: { token: viewer } });
  await server.expect(404, "GET", `/runs/${viewer}`);
  await server.expect(404, "GET", `/${viewer}`);
  const metrics = await server.get("/metrics");
  await server.stop();

  const { stderr } = server.output;
  assert.match(stderr, /who=the-viewer method=GET status=200 ms=\S+ code=- path=\/api\/v1\/runs\n/);
  assert.match(stderr, /address=127.0.0.1 who=- method=GET status=401 ms=\S+ code=unauthorized/);
  const files = listFiles(server.data).map((path) => readFileSync(join(server.data, path)));
  for (const secret of [...Object.values(server.tokens), cookie.split("=")[1]]) {
    assert.ok(![stderr, metrics, ...files].some((held) => held.includes(secret.slice(-32))));
  }
});

test("metrics count requests by route and runs by state", async (t) => {
  const server = await startServer(t);
  const { url } = await server.upload(TRACE);
  await server.get(url);
  await server.get(url);
  const series = 'method="GET",route="/runs/{run}",status="200"';
  const text = await eventually(async () => {
    const reply = await rawRequest(server, "GET", "/metrics");
    return reply.text.includes(`_seconds_count{${series}} 2\n`) && reply.text;
  });
  assert.ok(text.includes(`_seconds_bucket{${series},le="+Inf"} 2\n`));
  assert.match(text, /^npuscope_runs\{state="ready"\} 1$/m);
  for (const line of text.trimEnd().split("\n")) {
    assert.match(line, /^(# (HELP|TYPE) \w+ .+|\w+(\{(\w+="[^"]*",?)+\})? [0-9.]+)$/);
  }
});

test("TLS settings that cannot work stop the server at once", async () => {
  const file = join(tempFolder({ "a.pem": "not PEM" }), "a.pem");
  for (const [words, message] of [
    [["--tls-cert", file], /go together/],
    [["--tls-cert", file, "--tls-key", `${file}.gone`], /a\.pem\.gone/],
    [["--tls-cert", file, "--tls-key", file], /cannot start TLS/],
  ]) {
    const serve = ["serve", "--data", tempFolder(), "--listen", "127.0.0.1:0"];
    const { status, stderr } = await runProgram([...serve, ...words]);
    assert.equal(status, 1, stderr);
    assert.match(stderr, message);
  }
});

test("the commands of the team server's manual work, over TLS", async () => {
  const { stdout } = await runPage("team-server.md", {
    replace: { "0.0.0.0:8710": "127.0.0.1:0" },
  });
  assert.match(stdout, /"name":"ci","role":"editor"/);
  assert.match(stdout, /ci,127\.0\.0\.1,POST \/runs,/);
  assert.match(stdout, /npuscope_runs\{state="ready"\} 1/);
  assert.match(stdout, /"code":"bad_token"/);
});
