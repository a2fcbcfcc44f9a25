// Signing in and roles, also behind a proxy, and the API reference.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { describe, test } from "node:test";
import { settled, useBrowser } from "../support/browser.js";
import { runProgram } from "../support/program.js";
import { startTeamServer } from "../support/tokens.js";

const TRACE = { "trace.json": '[{"ph":"X","name":"a","pid":1,"tid":1,"ts":1,"dur":1}]' };
const expected = /status of 401/;

/** As JupyterLab's does, it strips a prefix that the server knows nothing of. Gives the URL. */
async function startProxy(t, server) {
  const prefix = "/user/someone/proxy/8710";
  const proxy = createServer((incoming, outgoing) => {
    const { url, method, headers } = incoming;
    if (!url.startsWith(`${prefix}/`)) return outgoing.writeHead(404).end();
    const passed = request(server.origin + url.slice(prefix.length), { method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(passed.on("error", () => outgoing.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    proxy.close();
    proxy.closeAllConnections();
  });
  return `http://127.0.0.1:${proxy.address().port}${prefix}/`;
}

async function signIn(page, token) {
  await page.getByLabel("Access token").fill(token);
  await page.getByRole("button", { name: "Sign in" }).click();
}

describe("a server that asks for tokens", () => {
  const open = useBrowser();

  test("behind a proxy, an admin signs in, renames a run, sees the record and signs out", async (t) => {
    const server = await startTeamServer(t);
    await server.upload(TRACE, { name: "first" });
    const url = await startProxy(t, server);
    const page = await open(t, url, { expected });
    await signIn(page, "wrong");
    assert.match(await page.getByRole("alert").textContent(), /wrong, has expired/);
    await signIn(page, server.tokens.admin);

    await page.getByRole("button", { name: "Edit" }).click();
    await page.getByRole("textbox", { name: "Name" }).fill("second");
    await page.keyboard.press("Enter");
    await page.getByRole("link", { name: "second" }).waitFor();
    const [cookie] = await page.context().cookies();
    assert.deepEqual([cookie.path, cookie.httpOnly], [`${new URL(url).pathname}api/v1`, true]);

    await page.reload();
    await page.getByRole("button", { name: "the-admin" }).click();
    await page.getByRole("link", { name: "Record of changes" }).click();
    await page.getByRole("row", { name: /the-admin.*PATCH.*first.*second/ }).waitFor();

    await page.getByRole("button", { name: "the-admin" }).click();
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByLabel("Access token").waitFor();
    assert.deepEqual(await page.context().cookies(), []);
  });

  test("under a base path, a viewer follows a link, can change nothing and is revoked", async (t) => {
    const server = await startTeamServer(t, { basePath: "/npuscope" });
    const { id } = await server.upload(TRACE, { name: "shared" });
    const page = await open(t, `${server.url}#/runs/${id}/overview`, { expected });
    await signIn(page, ` ${server.tokens.viewer} `);
    await page.locator(".run-name", { hasText: "shared" }).waitFor();
    await page.locator(".brand").click();
    await page.getByRole("link", { name: "shared" }).waitFor();
    assert.equal(await page.getByRole("button", { name: /Edit|Delete|Choose/ }).count(), 0);

    await runProgram(["token", "revoke", "the-viewer", "--data", server.data]);
    await page.evaluate((run) => location.assign(`#/runs/${run}/overview`), id);
    await page.getByLabel("Access token").waitFor();
    await page.close(); // Before the server stops: Chromium may still ask it for the icon.
  });

  test("the API reference needs no token, and opens every route", async (t) => {
    const server = await startTeamServer(t);
    const page = await open(t, `${server.url}#/api`);
    await settled(page);
    const count = (await runProgram(["routes"])).stdout.trim().split("\n").length;
    await page.locator(".api-routes > details").evaluateAll((routes) => {
      for (const route of routes) route.open = true;
    });
    await page.waitForFunction(
      (n) => document.querySelectorAll(".api-details").length === n,
      count,
    );

    await page.getByRole("searchbox").fill("GET /changes");
    await page.waitForFunction(() => document.querySelectorAll(".api-route").length === 1);
    const text = await page.locator(".api-routes").textContent();
    assert.match(text, /admin.*limitinteger = 1000.*run_namestring \| null/s);
    // Chromium fetches the icon again for each change of the URL, and the server stops first.
    await page.close();
  });
});
