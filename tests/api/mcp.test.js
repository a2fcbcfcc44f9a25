// npuscope mcp, through the protocol's official client.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { assertNoSanitizerReport, binary, demoFolder, tempFolder } from "../support/program.js";
import { eventually } from "../support/server.js";
import { startTeamServer } from "../support/tokens.js";

const job = (fault) => demoFolder("--ranks", 2, "--steps", 4, "--layers", 1, "--fault", fault);

async function connect(t, args, env) {
  const transport = new StdioClientTransport({
    command: binary,
    args: ["mcp", ...args],
    env,
    stderr: "pipe",
  });
  let said = "";
  transport.stderr.on("data", (text) => {
    said += text;
  });
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  t.after(() => client.close().then(() => assertNoSanitizerReport(said)));
  const call = async (name, input, isError = false) => {
    const result = await client.callTool({ name, arguments: input });
    assert.equal(result.isError, isError, result.content[0].text);
    return result.content[0].text;
  };
  const names = (await client.listTools()).tools.map(({ name }) => name);
  return { client, transport, call, names };
}

const TOOLS = ["runs", "findings", "plan", "table", "sql", "what_if", "compare"];

test("an assistant reads a profile, predicts a fix, and checks the gain", async (t) => {
  const { client, call, names } = await connect(t, [await job("ai_cpu")]);
  assert.deepEqual(names, ["open", ...TOOLS]);
  const lines = (await call("findings", {})).split("\n").filter((line) => line.startsWith("{"));
  const finding = lines.map(JSON.parse).find(({ code }) => code === "ai_cpu_fallback");
  assert.match(finding.detail, /IndexPut/);
  assert.match(await call("plan", {}), /AI CPU/);
  assert.match(await call("what_if", { changes: finding.changes }), /^A step should go from/);

  assert.match(await call("table", {}), /^kernel_name: /m);
  assert.match(await call("table", { name: "step_time", limit: 2 }), /wall_ns: .*There are more/s);
  const sql = "SELECT rank, count(*) AS steps FROM step GROUP BY 1 ORDER BY 1 DESC;";
  assert.equal(await call("sql", { sql }), '["rank","steps"]\n[1,4]\n[0,4]\n');
  const wide = await call("sql", { sql: "SELECT *, hex(zeroblob(999)) FROM slice", limit: 9999 });
  assert.ok(wide.length < 25_000 && wide.includes("The rest is left out"));

  const { id: baseline } = JSON.parse(await call("runs", {}));
  await call("open", { path: await job("none") });
  assert.match(await call("compare", { baseline }), /Gone: .* AI CPU .* gained 16 ms/);

  assert.match(await call("sql", { sql: "SELECT colour" }, true), /no such column/);
  assert.match(await call("sql", {}, true), /sql needs `sql`/);
  assert.match(await call("sql", { sql: 1 }, true), /`sql` must be of the type string/);
  assert.match(await call("compare", { baseline: "nothing" }, true), /the tool `runs`/);
  assert.match(
    await call("findings", { rnu: baseline }, true),
    /no argument `rnu`; it takes `run`, `limit`/,
  );
  assert.match(await call("table", { name: 'step" --' }, true), /no table/);
  assert.match(await call("open", { path: "/no/such/folder" }, true), /cannot read/);
  await assert.rejects(client.callTool({ name: "delete" }), /no tool named delete/);
});

test("with --server, a viewer's token is enough, and no file can be opened", async (t) => {
  const server = await startTeamServer(t);
  const run = await server.upload(await job("ai_cpu"), { name: "nightly" });
  const env = { NPUSCOPE_TOKEN: server.tokens.viewer };
  const { call, names } = await connect(t, ["--server", server.url], env);
  assert.deepEqual(names, TOOLS);
  assert.equal(JSON.parse(await call("runs", { search: "night" })).id, run.id);
  assert.match(await call("findings", { run: run.id }), /IndexPut/);
  assert.match(await call("findings", {}, true), /give `run`/);
});

test("killed, it leaves no server and no data", async (t) => {
  const folder = tempFolder();
  const { transport } = await connect(t, [], { TMPDIR: folder });
  assert.equal(readdirSync(folder).length, 1);
  process.kill(transport.pid, "SIGKILL");
  await eventually(() => readdirSync(folder).length === 0, "the data to go");
});

test("a line that is no request gets an error, and the next an answer", () => {
  const input =
    '{"id":\n{"method":"notifications/x"}\n{"id":1,"method":"x"}\n{"id":"a","method":"ping"}';
  const { stdout, status } = spawnSync(binary, ["mcp"], { input, encoding: "utf8" });
  const replies = stdout.trim().split("\n").map(JSON.parse);
  assert.equal(status, 0);
  assert.deepEqual(
    replies.map(({ id, error, result }) => [id, error?.code ?? result]),
    [
      [null, -32700],
      [1, -32601],
      ["a", {}],
    ],
  );
});
