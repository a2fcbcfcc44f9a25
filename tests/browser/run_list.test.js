// The list of runs when it is long, on a phone, and for those who may only read.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { settled, useBrowser } from "../support/browser.js";
import { eventually, startServer, useServer } from "../support/server.js";
import { startTeamServer } from "../support/tokens.js";

const TRACE = Buffer.from('[{"ph":"X","name":"work","pid":1,"tid":1,"ts":10,"dur":5}]');
const LONG_NAME = "qwen3-32b-tp8-pp4-sequence-parallel-recompute-attempt-17";

describe("the list of runs", () => {
  const open = useBrowser();
  const server = useServer();
  const names = (page) => page.locator("a.row-link").allInnerTexts();

  before(async () => {
    await server.upload(TRACE, { name: "oldest", label: "job=nightly" });
    for (let i = 0; i < 20; i++) {
      await server.expect(201, "POST", "/uploads", { json: { name: `later ${i}` } });
    }
    await server.upload(TRACE, { name: LONG_NAME, label: ["branch=main", "chip=Ascend910B3"] });
  });

  test("finds a label that is not on its first page, by filter and by search", async (t) => {
    const page = await open(t, server.url);
    await settled(page);
    assert.ok(!(await names(page)).includes("oldest"));
    const filter = page.getByRole("combobox", { name: "All labels" });
    await filter.selectOption("job=nightly", { timeout: 15_000 });
    await page.getByRole("link", { name: "oldest" }).waitFor();
    await filter.selectOption("");
    await page.getByRole("link", { name: LONG_NAME }).waitFor();
    await page.getByRole("searchbox").fill("job=nightly");
    await page.getByRole("link", { name: "oldest" }).waitFor();
    assert.deepEqual(await names(page), ["oldest"]);
  });

  for (const locale of ["en-US", "zh-CN"]) {
    test(`shows all of each run at 390 px (${locale})`, async (t) => {
      const page = await open(t, server.url, { locale, viewport: { width: 390, height: 800 } });
      await page.getByRole("link", { name: LONG_NAME }).waitFor();
      const hidden = await page.evaluate(() =>
        [...document.querySelectorAll("td, a, button, select, input, h2")]
          .filter((one) => !one.closest(".visually-hidden"))
          .filter(
            (one) =>
              one.getBoundingClientRect().right > innerWidth ||
              (one.matches("td") && one.scrollWidth > one.clientWidth),
          )
          .map((one) => one.outerHTML.slice(0, 80)),
      );
      assert.deepEqual(hidden, []);
    });
  }

  test("offers a viewer nothing that needs an editor", async (t) => {
    const team = await startTeamServer(t);
    const page = await open(t, team.url, { expected: /status of 401/ });
    await page.locator("input[type=password]").fill(team.tokens.viewer);
    await page.keyboard.press("Enter");
    await page.getByText("No runs yet").waitFor();
    assert.doesNotMatch(await page.locator("main").innerText(), /Drop|curl/);

    const failed = (await team.send({ "todo.txt": "buy milk" })).body;
    const receiving = await team.expect(201, "POST", "/uploads");
    const ready = await team.upload(TRACE);
    const forbidden = /Analyse again|Analysis settings|Cancel|Edit|Delete|Choose/;
    for (const path of ["/", ...[failed, receiving, ready].map(({ id }) => `/runs/${id}`)]) {
      await page.goto(`${team.url}#${path}`);
      await page.reload();
      await settled(page);
      assert.equal(await page.getByRole("button", { name: forbidden }).count(), 0, path);
    }
  });

  test("does not offer to analyse an upload whose files were dropped", async (t) => {
    const team = await startServer(t, { args: ["--upload-expiry-seconds", "1"] });
    const { id } = await team.expect(201, "POST", "/uploads");
    await eventually(async () => (await team.get(`/runs/${id}`)).state === "cancelled");
    const page = await open(t, `${team.url}#/runs/${id}`);
    await page.getByRole("alert").waitFor();
    assert.equal(await page.getByRole("button", { name: "Analyse again" }).count(), 0);
  });
});
