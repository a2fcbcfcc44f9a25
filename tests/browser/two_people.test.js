// Two people on one server, each in a browser context of their own.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { gpuJob } from "../api/gpu_job.js";
import { useBrowser } from "../support/browser.js";
import { useServer } from "../support/server.js";

const JOB = gpuJob([900, 1000, 1100]);
const expected = /status of 40[49]/;

const field = (page, name) => page.getByRole("dialog").getByRole("textbox", { name });
const press = (page, name) =>
  page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
const alert = (page) => page.getByRole("dialog").getByRole("alert").innerText();
const closed = (page) => page.getByRole("dialog").waitFor({ state: "detached" });

describe("two people", () => {
  const open = useBrowser();
  const server = useServer();

  async function view(t, run) {
    const page = await open(t, `${server.url}#${run.url}/overview`, { expected });
    page.setDefaultTimeout(15_000);
    return page;
  }

  async function startEditing(t, run) {
    const page = await view(t, run);
    await page.getByRole("button", { name: "Edit the run" }).click();
    await page.waitForLoadState("networkidle");
    return page;
  }

  async function save(page) {
    await press(page, "Save");
    await closed(page);
  }

  test("a label from a stale page leaves the other's name, label and Keep", async (t) => {
    const run = await server.upload(JOB, { name: "old" });
    const a = await startEditing(t, run);
    await field(a, "Labels").fill("mine=1");

    const b = await startEditing(t, run);
    await field(b, "Name").first().fill("new");
    await field(b, "Labels").fill("theirs=2");
    await b.getByRole("checkbox").check();
    await save(b);

    await save(a);
    const { name, kept, labels } = await server.get(run.url);
    assert.deepEqual([name, kept, labels], ["new", true, { mine: "1", theirs: "2" }]);
  });

  test("a change to what the other has changed is refused once, with their text", async (t) => {
    const run = await server.upload(JOB, { name: "old", label: "lr=1" });
    const [a, b] = [await startEditing(t, run), await startEditing(t, run)];
    await field(a, "Name").first().fill("by A");
    await field(a, "Labels").fill("lr=2");
    await field(b, "Name").first().fill("by B");
    await field(b, "Labels").fill("lr=3\nseed=7");
    await save(b);

    await press(a, "Save");
    assert.match(await alert(a), /Name is now “by B”.*lr=3, seed=7/);
    assert.equal((await server.get(run.url)).name, "by B");
    await save(a);
    const { name, labels } = await server.get(run.url);
    assert.deepEqual([name, labels], ["by A", { lr: "2", seed: "7" }]);
  });

  test("a baseline that has moved is neither deleted nor taken unseen", async (t) => {
    const upload = (name) => server.upload(JOB, { name });
    const [first, second, third] = [
      await upload("one"),
      await upload("two"),
      await upload("three"),
    ];
    await server.expect(200, "PUT", "/baselines/main", { json: { run: first.id } });
    const [remover, taker] = [await startEditing(t, first), await startEditing(t, third)];
    await field(remover, "Baselines").fill("");
    await field(taker, "Baselines").fill("main");

    const b = await startEditing(t, second);
    await field(b, "Baselines").fill("main");
    await save(b);

    for (const page of [remover, taker]) {
      await press(page, "Save");
      assert.match(await alert(page), /Somebody else has changed/);
      assert.equal((await server.get("/baselines/main")).run, second.id);
    }
    await taker.getByText("main moves here from “two”").waitFor();
    await save(taker);
    assert.equal((await server.get("/baselines/main")).run, third.id);
  });

  test("a run that the other has just kept is not deleted", async (t) => {
    const run = await server.upload(JOB, { name: "doomed" });
    const a = await open(t, server.url, { expected });
    await a.getByRole("row", { name: "doomed" }).getByRole("button", { name: "Delete" }).click();

    const b = await startEditing(t, run);
    await b.getByRole("checkbox").check();
    await save(b);

    await press(a, "Delete");
    await a.getByText("It is marked to be kept").waitFor({ timeout: 15_000 });
    await server.get(run.url);
    await press(a, "Delete");
    await closed(a);
    await server.expect(404, "GET", run.url);
  });

  test("a note is not overwritten or deleted unseen, and its editor's text survives", async (t) => {
    const run = await server.upload(JOB);
    const notes = `${run.url}/notes`;
    await server.expect(201, "POST", notes, { json: { text: "first" } });
    const texts = async () => (await server.list(notes)).map(({ text }) => text);
    const [a, b] = [await view(t, run), await view(t, run)];
    for (const page of [a, b]) await page.getByRole("button", { name: "Notes" }).click();
    const rewrite = async (page, text) => {
      await press(page, "Edit the note");
      await field(page, "Text of the note").fill(text);
    };
    await rewrite(a, "by A");
    await rewrite(b, "by B");
    await press(b, "Save");
    await b.getByText("edited").waitFor();

    await press(a, "Save");
    assert.match(await alert(a), /is now “by B”/);
    assert.deepEqual(await texts(), ["by B"]);
    await press(a, "Save");
    await rewrite(a, "by A, again");

    await press(b, "Delete the note");
    await press(b, "Delete for good");
    assert.match(await alert(b), /not deleted/);
    await b.getByText("by A").waitFor();
    await press(b, "Delete for good");
    await b.getByText("No notes yet").waitFor();

    await press(a, "Save");
    await a.getByText("No notes yet").waitFor();
    await press(a, "Add");
    await a.getByRole("dialog").getByRole("listitem").waitFor();
    assert.deepEqual(await texts(), ["by A, again"]);
  });

  test("a setting from a stale page leaves the other's", async (t) => {
    const run = await server.upload(JOB);
    const number = (await server.list("/settings")).find(({ type }) => type === "number");
    const [a, b] = [await view(t, run), await view(t, run)];
    for (const page of [a, b])
      await page.getByRole("button", { name: "Analysis settings" }).click();
    await a.locator(`#setting-${number.name}`).fill(`${number.default}`);
    await b.locator("#setting-step_pattern").fill("Profiler*");
    for (const page of [b, a]) {
      await press(page, "Analyse again");
      await closed(page);
    }
    assert.deepEqual((await server.settled(run.id)).settings, {
      step_pattern: "Profiler*",
      [number.name]: `${number.default}`,
    });
  });

  test("a run with a failed capture becomes a baseline only after a second question", async (t) => {
    const run = await server.upload({ ...JOB, "rank1.pt.trace.json": '{"traceEvents":[' });
    const page = await startEditing(t, run);
    await field(page, "Baselines").fill("broken");
    await press(page, "Save");
    assert.match(await alert(page), /incomplete/);
    await server.expect(404, "GET", "/baselines/broken");
    await page.getByRole("checkbox", { name: "all the same" }).check();
    await save(page);
    assert.equal((await server.get("/baselines/broken")).run, run.id);
  });
});
