// Labels, baselines, keeping, notes and downloads, through the page.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { useBrowser } from "../support/browser.js";
import { useServer } from "../support/server.js";

const TRACE = Buffer.from('[{"ph":"X","name":"work","pid":1,"tid":1,"ts":10,"dur":5}]');

describe("organising runs", () => {
  const open = useBrowser();
  const server = useServer({ basePath: "/tools/npuscope" });

  test("a run is labelled, kept, made a baseline, found by label and downloaded", async (t) => {
    const other = await server.upload(TRACE, { name: "other" });
    await server.expect(200, "PUT", "/baselines/main", { json: { run: other.id } });
    const run = await server.upload(TRACE, { name: "tuned", label: ["old=1", "chip=910B"] });
    await server.expect(200, "PUT", "/baselines/v1", { json: { run: run.id } });
    const page = await open(t, server.url);
    const row = page.getByRole("row", { name: "tuned" });

    await row.getByRole("button", { name: "Edit" }).click();
    await page.getByRole("textbox", { name: "Labels" }).fill("chip=910B\n flags = a=b \n");
    await page.getByRole("textbox", { name: "Baselines" }).fill("main");
    await page.getByRole("checkbox").check();
    await page.getByRole("button", { name: "Save" }).click();
    await page.getByRole("dialog").waitFor({ state: "detached" });
    const saved = await server.get(run.url);
    assert.deepEqual(
      [saved.labels, saved.baselines, saved.kept],
      [{ chip: "910B", flags: "a=b" }, ["main"], true],
    );
    await row.getByText("Baseline main").waitFor();

    await row.getByRole("link", { name: "flags=a=b" }).click();
    await page.getByRole("link", { name: "other" }).waitFor({ state: "detached" });
    const downloading = page.waitForEvent("download");
    await row.getByRole("link", { name: "Download" }).click();
    assert.equal((await downloading).suggestedFilename(), "tuned.zip");

    await row.getByRole("button", { name: "Delete" }).click();
    await page.getByRole("dialog").getByText("baseline main").waitFor();
  });

  test("a note is text, leads back to its view, and can be changed and deleted", async (t) => {
    const run = await server.upload(TRACE);
    const view = `${server.url}#/runs/${run.id}/operators?mark=1`;
    const page = await open(t, view);
    const text = "<img src=x> 很慢";
    await page.getByRole("button", { name: "Notes" }).click();
    await page.getByRole("textbox", { name: "New note" }).fill(text);
    await page.keyboard.press("Control+Enter");
    await page.getByRole("listitem").getByText(text).waitFor();
    assert.equal(await page.getByRole("textbox", { name: "New note" }).inputValue(), "");
    await page.keyboard.press("Escape");

    await page.getByRole("link", { name: "Overview" }).click();
    await page.getByRole("button", { name: "Notes (1)" }).click();
    await page.getByRole("link", { name: "Open the view: Operators" }).click();
    await page.waitForURL(view);

    await page.getByRole("button", { name: "Notes (1)" }).click();
    await page.getByRole("button", { name: "Edit the note" }).click();
    await page.getByRole("textbox", { name: "Text of the note" }).fill("fixed");
    await page.getByRole("button", { name: "Save" }).click();
    await page.getByText("edited").waitFor();
    assert.equal((await server.list(`${run.url}/notes`))[0].text, "fixed");
    await page.getByRole("button", { name: "Delete the note" }).click();
    await page.getByRole("button", { name: "Delete for good" }).click();
    await page.getByText("No notes yet").waitFor();
  });
});
