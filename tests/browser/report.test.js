// The report as one file, and the viewer of a private server or behind a sign-in proxy.
import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { settled, useBrowser } from "../support/browser.js";
import { PASSWORD, PROXY_ADDRESS, startSignInProxy } from "../support/nginx.js";
import { demoFolder, runProgram, tempFolder } from "../support/program.js";
import { useServer } from "../support/server.js";
import { startTeamServer } from "../support/tokens.js";

const job = () => demoFolder("--ranks", 4, "--steps", 3, "--layers", 1, "--fault", "ai_cpu");

describe("the report", () => {
  const open = useBrowser();
  const server = useServer();

  test("opens with no server, and has the verdict, plan, findings and charts", async (t) => {
    const path = join(tempFolder(), "report.html");
    const { stdout } = await runProgram(["analyze", await job(), "--json", "--html", path]);
    assert.ok(statSync(path).size < 2e6);
    const page = await open(t, pathToFileURL(path).href, { offline: true });
    await settled(page);
    assert.ok(JSON.parse(stdout).verdict.includes(await page.locator("h1").innerText()));
    await page.locator(".plan").getByText("AI CPU").waitFor();
    await page.locator(".finding h3").getByText("AI CPU").waitFor();
    assert.equal(await page.locator(".chart canvas, .chart svg").count(), 2);
    assert.equal(await page.locator("a[href]").count(), 0);
    const pdf = (await page.pdf({ height: "300px" })).toString("latin1");
    assert.ok(pdf.match(/\/Type \/Page\b/g).length > 2, "on paper it goes on past a page");
    await page.getByRole("button", { name: "中文" }).click();
    assert.match(await page.locator("h1").innerText(), /\p{Script=Han}/u);
  });

  test("is a download, keeps names as text, and works in a notebook's frame", async (t) => {
    const name = "</script><img src=x onerror=alert(1)><!--";
    const run = await server.upload(await job(), { name });
    const viewer = await open(t, `${server.url}#${run.url}/overview`);
    const [download] = await Promise.all([
      viewer.waitForEvent("download"),
      viewer.getByRole("link", { name: "Report" }).click(),
    ]);
    const html = readFileSync(await download.path(), "utf8");
    const quoted = html.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
    const path = join(tempFolder(), "notebook.html");
    const frame = `<iframe sandbox="allow-scripts" width="1200" height="800" srcdoc="${quoted}">`;
    writeFileSync(path, `<meta charset="utf-8">${frame}</iframe>`);
    const report = (await open(t, pathToFileURL(path).href)).frameLocator("iframe");
    assert.equal(await report.locator(".brand").innerText(), name);
    await report.locator(".finding").first().waitFor();
  });
});

describe("signing in with no form", () => {
  const open = useBrowser();

  test("a link's token signs in, and leaves the address", async (t) => {
    const server = await startTeamServer(t);
    const page = await open(t, `${server.url}#/runs?token=${server.tokens.editor}`);
    await page.getByRole("button", { name: "the-editor" }).waitFor();
    assert.ok(!page.url().includes("token"));
  });

  test("the proxy's user is named, and one with no role is told so", async (t) => {
    const args = ["--sign-in-proxy", PROXY_ADDRESS, "--sign-in-role", "staff=viewer"];
    const server = await startTeamServer(t, { args });
    const proxy = await startSignInProxy(t, server, { reader: "staff", guest: "" });
    const visit = (username) =>
      open(t, proxy, { httpCredentials: { username, password: PASSWORD } });
    const page = await visit("reader");
    await page.getByRole("button", { name: "reader" }).click();
    await page.getByText("sign out there").waitFor();
    await (await visit("guest")).getByText("None of your groups has a role").waitFor();
  });
});
