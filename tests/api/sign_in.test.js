// Company sign-in, behind a real nginx.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PASSWORD, PROXY_ADDRESS, startSignInProxy } from "../support/nginx.js";
import { demoFolder, runProgram, tempFolder } from "../support/program.js";
import { startTeamServer } from "../support/tokens.js";

const ROLES = ["--sign-in-role", "staff=viewer", "--sign-in-role", "cn=perf team=editor"];
const GROUPS = { reader: "staff", "用户 one": "staff, cn=perf team", guest: "visitors" };
const basic = (user) => `Basic ${Buffer.from(`${user}:${PASSWORD}`).toString("base64")}`;
const CLAIM = { "X-Forwarded-User": "reader", "X-Forwarded-Groups": "cn=perf team" };

async function ask(origin, user, method, path, { json, headers } = {}) {
  const response = await fetch(`${origin}/api/v1${path}`, {
    method,
    headers: { Authorization: basic(user), ...headers },
    body: json && JSON.stringify(json),
  });
  return { status: response.status, ...(await response.json()) };
}

test("groups give roles, and the user's name is on notes and changes", async (t) => {
  const server = await startTeamServer(t, { args: ["--sign-in-proxy", PROXY_ADDRESS, ...ROLES] });
  const proxy = await startSignInProxy(t, server, GROUPS);
  const roleOf = async (user) => (await ask(proxy, user, "GET", "/session")).role;
  assert.deepEqual(await Promise.all(Object.keys(GROUPS).map(roleOf)), ["viewer", "editor", null]);

  const job = await demoFolder("--ranks", 1, "--steps", 1, "--layers", 1);
  const env = { NPUSCOPE_PROXY_AUTHORIZATION: basic("用户 one") };
  const pushed = await runProgram(["push", job, "--server", proxy], { env });
  assert.equal(pushed.status, 0, pushed.stderr);
  const notes = `/runs/${pushed.stdout.trim().split("/").pop()}/notes`;
  const json = { text: "Look here" };
  assert.equal((await ask(proxy, "用户 one", "POST", notes, { json })).author, "用户 one");
  const changes = (await server.list("/changes")).filter(({ action }) => !/^token/.test(action));
  assert.deepEqual([...new Set(changes.map(({ who }) => who))], ["用户 one"]);
  assert.match(server.output.stderr, / who=用户\+one method=POST /);

  // Claims that a client adds are the proxy's to replace.
  const asReader = await ask(proxy, "reader", "POST", notes, { json, headers: CLAIM });
  assert.equal(asReader.code, "forbidden");
  assert.match(
    (await ask(proxy, "guest", "GET", "/runs")).detail,
    /guest has no group with a role/,
  );
  for (const headers of [{ Cookie: "sso=1" }, { Origin: "http://other.example" }]) {
    const forged = await ask(proxy, "用户 one", "POST", notes, { json, headers });
    assert.equal(forged.code, "foreign_origin");
  }
  const headers = { "Npuscope-Token": server.tokens.admin };
  assert.equal((await ask(proxy, "guest", "GET", "/session", { headers })).name, "the-admin");
});

test("headers count only from the named address, and by default from none", async (t) => {
  for (const [args, status] of [
    [[], 401],
    [["--sign-in-proxy", PROXY_ADDRESS, ...ROLES], 401],
    [["--sign-in-proxy", "127.0.0.2/31", ...ROLES], 401],
    [["--sign-in-proxy", "127.0.0.0/31", ...ROLES], 200],
    [["--sign-in-proxy", "127.0.0.1", ...ROLES, "--sign-in-user-header", "X-Email"], 401],
    [["--sign-in-proxy", "127.0.0.1", "--sign-in-role", "*=viewer"], 200],
  ]) {
    const server = await startTeamServer(t, { args });
    await server.expect(status, "GET", "/runs", { token: null, headers: CLAIM });
    await server.expect(401, "GET", "/runs", { token: null });
    await server.stop();
  }
});

test("a mistake in the options stops the server", async () => {
  for (const [args, message] of [
    [["--sign-in-proxy", "proxy.example", ...ROLES], /takes an address/],
    [["--sign-in-proxy", "0.0.0.0/0", ...ROLES], /takes an address/],
    [["--sign-in-proxy", "::1", "--sign-in-role", "staff=owner"], /GROUP=ROLE/],
    [["--sign-in-proxy", "::1"], /need each other/],
    [ROLES, /need each other/],
  ]) {
    const words = ["serve", "--listen", "127.0.0.1:0", "--data", tempFolder(), ...args];
    const { status, stderr } = await runProgram(words);
    assert.notEqual(status, 0);
    assert.match(stderr, message);
  }
});
