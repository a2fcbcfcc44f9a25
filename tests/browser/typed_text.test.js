// What was typed stays until it is saved or given up.
import assert from "node:assert/strict";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { gpuJob } from "../api/gpu_job.js";
import { dropFiles, useBrowser } from "../support/browser.js";
import { tempFolder } from "../support/program.js";
import { useServer } from "../support/server.js";

const JOB = gpuJob([900, 1000, 1100]);
const box = (page, name) => page.getByRole("textbox", { name }).first();
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const tab = (page, name) => page.getByRole("navigation").getByRole("link", { name }).click();

describe("typed text", () => {
  const open = useBrowser();
  const server = useServer();
  let run;
  before(async () => {
    run = await server.upload(JOB, { name: "first" });
  });
  const view = (t, page, options) => open(t, `${server.url}#${run.url}/${page}`, options);

  test("stays in its dialog when an upload finishes", async (t) => {
    const page = await open(t, server.url);
    const held = new Promise((resolve) => page.route(/\/complete/, resolve));
    await page.getByRole("link", { name: "first" }).waitFor();
    await dropFiles(page, join(tempFolder({ "job/a.json": Object.values(JOB)[0] }), "job"));
    const completion = await held;
    await page.getByRole("row", { name: "first" }).getByRole("button", { name: "Edit" }).click();
    await box(page, "Labels").fill("half=typed");
    await completion.continue();
    await page.locator(".uploads").waitFor({ state: "detached" });
    assert.equal(new URL(page.url()).hash.includes("overview"), false);
    assert.equal(await box(page, "Labels").inputValue(), "half=typed");
  });

  test("stays in the SQL console past a tab, an example and a reload", async (t) => {
    const page = await view(t, "sql");
    const editor = box(page, "Query");
    await editor.fill("select 42 -- not run");
    await tab(page, "Overview");
    await tab(page, "Explore");
    assert.equal(await editor.inputValue(), "select 42 -- not run");
    await page.getByRole("combobox", { name: "Examples" }).selectOption({ index: 2 });
    await page.getByRole("heading", { name: "Result" }).waitFor();
    assert.doesNotMatch(await editor.inputValue(), /not run/);
    await page.goBack();
    await page.reload();
    assert.equal(await editor.inputValue(), "select 42 -- not run");
  });

  test("stays past Esc in every dialog, and goes with Cancel", async (t) => {
    const page = await view(t, "overview");
    for (const [button, name] of [
      ["Notes", "New note"],
      ["Analysis settings", "step_pattern"],
      ["Edit the run", "Labels"],
    ]) {
      await press(page, button);
      await box(page, name).fill("a=b");
      await page.keyboard.press("Escape");
      await page.getByRole("dialog").waitFor({ state: "detached" });
      await press(page, button);
      assert.equal(await box(page, name).inputValue(), "a=b", name);
      await press(page, "Close");
    }
    await press(page, "Edit the run");
    await page.getByText("your unsaved changes").waitFor();
    await press(page, "Cancel");
    await press(page, "Edit the run");
    assert.equal(await box(page, "Labels").inputValue(), "");
  });

  test("stays in its dialog past an outage and a new revision", async (t) => {
    const page = await open(t, server.url, { expected: /ERR_/ });
    const before = await server.get(run.url);
    let answer = (route) => route.fulfill({ json: { ...before, state: "running" } });
    await page.route(`**/api/v1${run.url}`, (route) => answer(route));
    await page.goto(`${server.url}#${run.url}/overview`);
    await press(page, "Analysis settings");
    await box(page, "step_pattern").fill("half");

    answer = (route) => route.abort("connectionrefused");
    await page.getByText("The server does not answer").waitFor();
    await server.expect(201, "POST", `${run.url}/analyses?wait=true`);
    answer = (route) => route.continue();
    await page.locator(".banner").waitFor({ state: "detached", timeout: 15_000 });
    await page.waitForTimeout(300); // The page would be mounted anew by now.
    assert.equal(await box(page, "step_pattern").inputValue(), "half");
  });
});
