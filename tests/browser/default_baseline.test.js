// Which run the Compare tab chooses, and that the choice holds.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { gpuJob } from "../api/gpu_job.js";
import { settled, useBrowser } from "../support/browser.js";
import { useServer } from "../support/server.js";

describe("the default baseline", () => {
  const open = useBrowser();
  const server = useServer();
  let main;
  let slow;

  before(async () => {
    const upload = (name, label, time) =>
      server.upload(gpuJob([time - 10, time, time + 10]), { name, label });
    main = await upload("monday", "branch=main", 9900);
    await upload("tuesday", "branch=try", 11600);
    slow = await upload("wednesday", "branch=try", 11600);
    await upload("thursday", "branch=try", 11600);
    await server.expect(200, "PUT", "/baselines/main", { json: { run: main.id } });
  });

  test("is the named one, marked as such, and both ids go in the URL", async (t) => {
    const page = await open(t, server.url);
    for (const path of [`${slow.url}/compare`, `${slow.url}/compare?baseline=main`]) {
      await page.goto(`${server.url}#${path}`);
      await settled(page);
      assert.equal(page.url(), `${server.url}#${slow.url}/compare?baseline=${main.id}`);
      assert.match(await page.locator(".compare-verdict h2").innerText(), /Regressed/);
    }
    await page.getByRole("combobox", { name: "Baseline" }).click();
    const choices = await page.getByRole("listbox").getByRole("option").allInnerTexts();
    assert.match(choices[0], /^Baseline main · monday/);
  });

  test("is never a later run, also from the trend", async (t) => {
    const page = await open(t, `${server.url}#/trend`);
    const link = await page.getByRole("link", { name: "monday" }).getAttribute("href");
    assert.equal(link, `#${main.url}/overview`);

    await page.goto(`${server.url}#${main.url}/compare`);
    await page.getByText("No earlier run").waitFor();
    await page.getByRole("combobox", { name: "Baseline" }).fill("wed");
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Improved" }).waitFor();
  });
});
