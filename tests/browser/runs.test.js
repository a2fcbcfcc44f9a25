// Getting runs in and out through the page.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { dropFiles, useBrowser } from "../support/browser.js";
import { demoFolder, tempFolder } from "../support/program.js";
import { eventually, tarOf, useServer } from "../support/server.js";

const TRACE = JSON.stringify([{ ph: "X", name: "work", pid: 1, tid: 1, ts: 10, dur: 5 }]);
const twoTraces = () => join(tempFolder({ "job/a.json": TRACE, "job/b.json": TRACE }), "job");

describe("the runs page", () => {
  const open = useBrowser();

  // A base path shows up any URL that is not relative.
  const server = useServer({ basePath: "/tools/npuscope" });

  async function openRuns(t, options) {
    for (const { id } of await server.list("/runs"))
      await server.expect(204, "DELETE", `/runs/${id}`);
    const page = await open(t, server.url, options);
    await page.getByText("No runs yet").waitFor();
    return page;
  }

  test("a dropped folder leads to its overview", async (t) => {
    const page = await openRuns(t);
    await dropFiles(page, await demoFolder("--ranks", 2, "--steps", 2, "--layers", 1));
    await page.getByText("2 captures · 2 steps").waitFor();

    const [run] = await server.list("/runs");
    assert.equal(run.name, "demo");
    assert.equal(page.url(), `${server.url}#/runs/${run.id}/overview`);
    const { diagnosis } = await server.get(`/runs/${run.id}/findings`);
    await page.getByRole("heading", { level: 1, name: diagnosis }).waitFor();
  });

  test("the curl line is right and a picked archive opens", async (t) => {
    const page = await openRuns(t);
    assert.ok((await page.locator("pre").innerText()).includes(`'${server.url}api/v1/runs?`));

    const folder = tempFolder({ "job.tar": tarOf(twoTraces()) });
    const choosing = page.waitForEvent("filechooser");
    await page.getByRole("button", { name: "Choose files" }).click();
    await (await choosing).setFiles(join(folder, "job.tar"));
    await page.getByText("2 captures").first().waitFor();
    assert.equal(await page.title(), "Overview · job · npuscope");
  });

  test("what is no profile fails with the server's reason", async (t) => {
    const page = await openRuns(t);
    await dropFiles(page, join(tempFolder({ "notes/todo.txt": "buy milk" }), "notes"));
    await page.getByText("The run could not be analysed").waitFor();
    const [run] = await server.list("/runs");
    assert.equal(await page.getByRole("alert").innerText(), run.error.detail);
  });

  test("an upload goes on after a lost connection", async (t) => {
    const page = await openRuns(t, { expected: /ERR_CONNECTION_RESET/ });
    await page.route(/\/files\?/, (route) => route.abort("connectionreset"), { times: 1 });
    await dropFiles(page, twoTraces());
    await page.getByText("2 captures").first().waitFor();
  });

  test("a cancelled upload leaves no run", async (t) => {
    const page = await openRuns(t);
    const isHeld = new Promise((resolve) => page.route(/\/files\?/, resolve));
    await dropFiles(page, twoTraces());
    await isHeld;
    assert.equal((await server.list("/runs")).length, 1);
    await page
      .getByRole("list", { name: "Uploads" })
      .getByRole("button", { name: "Cancel" })
      .click();
    await eventually(async () => (await server.list("/runs")).length === 0);
    await page.getByText("No runs yet").waitFor();
  });

  test("runs can be searched, renamed, downloaded as CSV and deleted", async (t) => {
    const page = await openRuns(t);
    await server.upload(Buffer.from(TRACE), { name: "baseline" });
    await server.upload(Buffer.from(TRACE), { name: "tuned" });
    await page.reload();
    await page.getByRole("link", { name: "tuned" }).waitFor();

    await page.keyboard.press("/");
    await page.keyboard.type("base");
    await page.getByRole("link", { name: "tuned" }).waitFor({ state: "detached" });

    await page.getByRole("button", { name: "Edit" }).click();
    await page.keyboard.type("base 2");
    await page.keyboard.press("Enter");
    await page.getByRole("link", { name: "base 2" }).waitFor();

    const downloading = page.waitForEvent("download");
    await page.getByRole("link", { name: "CSV" }).click();
    const csv = readFileSync(await (await downloading).path(), "utf8");
    assert.match(csv, /base 2/);
    assert.doesNotMatch(csv, /tuned/);

    await page.getByRole("button", { name: "Delete" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
    await page.getByText("No row matches").waitFor();
    assert.deepEqual(
      (await server.list("/runs")).map((run) => run.name),
      ["tuned"],
    );
  });
});
