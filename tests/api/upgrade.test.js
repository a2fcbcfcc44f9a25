// The data folder of each release, from tests/upgrade/, opens and holds what it held then.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { projectRoot, runProgram, tempFolder } from "../support/program.js";
import { startServer } from "../support/server.js";
import { ROLES } from "../support/tokens.js";
import { readHoldings, SERVE_ARGS } from "../upgrade/holdings.js";
import { flipByte, outdateStores } from "./faults.js";

const fixtures = join(projectRoot, "tests/upgrade");
const versions = readdirSync(fixtures).filter((name) => /^\d/.test(name));

async function assertTokensWork(server, tokens) {
  for (const role of ROLES) {
    const session = await server.expect(200, "GET", "/session", { token: tokens[role] });
    assert.deepEqual([session.name, session.role], [`the-${role}`, role]);
  }
  await server.expect(401, "GET", "/runs", { token: tokens.revoked });
}

async function assertUploadGoesOn(server, { id, key, query, body, slices }) {
  assert.equal((await server.expect(200, "POST", "/uploads", { json: { key } })).id, id);
  await server.expect(200, "PUT", `/uploads/${id}/files`, { query, body });
  await server.expect(201, "POST", `/uploads/${id}/complete`, { query: { wait: true } });
  assert.equal((await server.list(`/runs/${id}/captures`))[0].slices, slices);
}

for (const version of versions) {
  for (const isOutdated of [false, true]) {
    test(`the folder of ${version}${isOutdated ? ", with every store rebuilt" : ""}`, async (t) => {
      const expected = JSON.parse(readFileSync(join(fixtures, version, "expected.json"), "utf8"));
      const data = tempFolder();
      execFileSync("tar", ["-xJf", join(fixtures, version, "data.tar.xz"), "-C", data]);
      if (isOutdated) {
        outdateStores(data);
      }
      const server = await startServer(t, { data, args: SERVE_ARGS, token: expected.tokens.admin });

      assert.deepEqual(await readHoldings(server), expected.holdings);
      for (const { id, state, revision } of await server.list("/runs")) {
        const rebuilds = revision - expected.revisions[id];
        assert.ok((state !== "ready" ? [0] : isOutdated ? [1] : [0, 1]).includes(rebuilds), id);
      }
      await assertTokensWork(server, expected.tokens);
      await assertUploadGoesOn(server, expected.missingPiece);
    });
  }
}

test("a folder of a later release is refused", async () => {
  const data = tempFolder();
  execFileSync("tar", ["-xJf", join(fixtures, versions[0], "data.tar.xz"), "-C", data]);
  flipByte(join(data, "catalog.db"), 60); // The high byte of SQLite's user_version.
  const { status, stderr } = await runProgram(["serve", "--listen", "127.0.0.1:0", "--data", data]);
  assert.equal(status, 1);
  assert.match(stderr, /a later version of npuscope/);
});
