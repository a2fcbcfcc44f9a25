// The pages of a run, on the synthetic demo. What was planted in it says what they must show.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { settled, useBrowser } from "../support/browser.js";
import { demoFolder, listFiles } from "../support/program.js";
import { eventually, useServer } from "../support/server.js";
import { importSource } from "../support/typescript.js";
import { card, paramsOf } from "./locators.js";

const SMALL = ["--ranks", 4, "--steps", 3, "--layers", 1, "--micro-batches", 2];
const TAG = "<img src=x>";

const tab = (page, name) => page.getByRole("navigation").getByRole("link", { name }).first();

/** The demo's files, with a tag in the names of kernels, operators, collectives and groups. */
function withTags(folder) {
  const tagged = (path) =>
    readFileSync(join(folder, path), "utf8")
      .replace(/MatMulV2|aten::|hcom_[a-zA-Z]+(?=__)/g, `$&${TAG}`)
      .replace(/("group_name": ?")([a-z_]+)"/g, `$1$2${TAG}"`);
  return Object.fromEntries(listFiles(folder).map((path) => [`${TAG}/${path}`, tagged(path)]));
}

describe("the pages of a run", () => {
  const open = useBrowser();
  const server = useServer();
  let folder;
  let run;
  let slow;

  before(async () => {
    folder = await demoFolder(...SMALL, "--fault", "slow_compute");
    run = await server.upload(folder);
    const [{ rank }] = JSON.parse(readFileSync(join(folder, "planted.json"), "utf8")).faults;
    slow = run.captures.find((capture) => capture.rank === rank);
  });

  test("a trace with no device work is not said to have been busy", async (t) => {
    const event = {
      ph: "X",
      cat: "cpu_op",
      name: "ProfilerStep#1",
      pid: 1,
      tid: 1,
      ts: 1,
      dur: 90,
    };
    const { url } = await server.upload({ "host.json": JSON.stringify([event]) });
    const page = await open(t, `${server.url}#${url}/idle`);
    await page.getByText(/No work on a device was recorded/).waitFor();
  });

  async function openAt(t, view, options) {
    const page = await open(t, `${server.url}#${run.url}/${view}`, options);
    await settled(page);
    return page;
  }

  test("a slow-rank finding leads to the late rank's slices, and Back returns", async (t) => {
    const page = await openAt(t, "overview");
    const finding = card(page, "Findings").getByRole("listitem").first();
    assert.match(
      await finding.getByRole("heading").innerText(),
      new RegExp(`Rank ${slow.rank}\\b`),
    );

    await finding.locator("a[href*='slice=']").first().click();
    assert.equal(paramsOf(page).get("capture"), slow.id);
    const slice = await server.get(`${slow.url}/slices/${paramsOf(page).get("slice")}`);
    await page.getByRole("heading", { name: slice.name }).waitFor();

    await page.goBack();
    await finding.waitFor();
  });

  test("the cluster page marks the slow rank and ends the blame chain at it", async (t) => {
    const page = await openAt(t, "cluster");
    const marked = await page.locator(".heat-map .marked strong").allInnerTexts();
    assert.deepEqual(marked, [`${slow.rank}`]);
    assert.equal(await page.locator(".chain .cause").first().innerText(), `Rank ${slow.rank}`);

    await page.locator(".chain").first().getByRole("link").last().click();
    await page.getByRole("link", { name: `Rank ${slow.rank} in the timeline` }).waitFor();
  });

  test("a copied URL gives the same view, and Back and Forward step through views", async (t) => {
    const page = await openAt(t, "communication");
    const text = async (of) => {
      await of.keyboard.press("Escape"); // Closes an explanation.
      await settled(of);
      return of.locator("main").innerText();
    };
    await page.getByRole("combobox", { name: "Rank" }).click();
    await page.keyboard.type("2");
    await page.keyboard.press("Enter");
    assert.equal(paramsOf(page).get("capture"), run.captures.find(({ rank }) => rank === 2).id);
    await page.getByRole("button", { name: "Master plane" }).click();
    await page.getByRole("columnheader", { name: "Wait" }).getByRole("button").click();
    const firstPage = await text(page);
    await page.getByRole("button", { name: "Next page" }).click();
    const secondPage = await text(page);
    assert.notEqual(secondPage, firstPage);

    assert.equal(await text(await open(t, page.url())), secondPage);
    await page.goBack();
    assert.equal(await text(page), firstPage);
    await page.goForward();
    assert.equal(await text(page), secondPage);
  });

  test("the keyboard alone goes from a tab through a table to the timeline", async (t) => {
    const page = await openAt(t, `idle?capture=${slow.id}`);
    await page.keyboard.press("3");
    await tab(page, "Operators").press("Enter");
    await card(page, "All operators").getByRole("table").waitFor();
    await page.keyboard.press("/");
    // Past the CSV link to the first heading that has an explanation.
    for (let presses = 0; presses < 3; presses++) await page.keyboard.press("Tab");
    assert.match(await page.getByRole("tooltip").innerText(), /kind of core/);

    while (!(await page.locator(".row-link:focus").count())) await page.keyboard.press("Tab");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    const [, second] = await server.list(`${slow.url}/operators`, {
      by: "type",
      sort: "-total_ns",
    });
    assert.match(page.url(), /\/timeline\?/);
    assert.equal(paramsOf(page).get("capture"), slow.id);
    assert.equal(paramsOf(page).get("slice"), `${second.slice}`);
  });

  test("a click on a bar goes from a rank's mean to its steps, then to the timeline", async (t) => {
    const page = await openAt(t, "overview");
    const clickFirstBar = async () => {
      await settled(page);
      await card(page, "Step time")
        .locator("canvas")
        .click({ position: { x: 150, y: 17 } });
    };
    const first = run.captures.find(({ rank }) => rank === 0);
    await clickFirstBar();
    assert.equal(paramsOf(page).get("capture"), first.id);
    await clickFirstBar();
    const [step] = await server.list(`${first.url}/steps`);
    assert.equal(paramsOf(page).get("start"), step.wall_start_ns);
  });

  test("a chart's zoom is in the URL, and brings the detail of its stretch", async (t) => {
    const page = await openAt(t, "memory");
    const picture = (of) => of.locator("canvas").evaluate((canvas) => canvas.toDataURL());
    const whole = await picture(page);
    const detail = page.waitForResponse(/memory\/curves\?start_ns=/);
    await page.locator("canvas").hover();
    await page.keyboard.down("Control");
    await page.mouse.wheel(0, -400);
    await page.keyboard.up("Control");
    await page.mouse.move(0, 0);
    await detail;
    const copy = await open(t, page.url());
    await settled(copy);
    assert.notEqual(await picture(copy), whole);
    const plotOf = async (of) =>
      await of
        .locator("canvas")
        .evaluate((canvas) =>
          canvas.getContext("2d").getImageData(0, 0, canvas.width, 200).data.join(),
        );
    await eventually(async () => (await plotOf(copy)) === (await plotOf(page)), "the same curve");
  });

  test("language and theme follow the browser, can be changed, and are remembered", async (t) => {
    const page = await openAt(t, "overview", { locale: "zh-CN", colorScheme: "dark" });
    const verdict = async (lang) => {
      const name = (await server.get(`${run.url}/findings`, { lang })).diagnosis;
      await page.getByRole("heading", { level: 1, name }).waitFor();
    };
    await verdict("zh");
    await tab(page, "概览").waitFor();
    await page.getByRole("button", { name: "English" }).click();
    await verdict("en");
    await page.getByRole("button", { name: "Use the light theme" }).click();
    await page.reload();
    await tab(page, "Overview").waitFor();
    assert.equal(await page.locator("html").getAttribute("data-theme"), "light");
  });

  test("SQL: each example runs, a mistake is shown in place, and a slice leads on", async (t) => {
    const page = await openAt(t, "sql", { expected: /status of 422/ });
    const { EXAMPLES } = await importSource("pages/sql/examples.ts");
    for (const sql of Object.values(EXAMPLES)) {
      const { rows } = await server.expect(200, "POST", `${run.url}/sql`, { json: { sql } });
      assert.ok(rows.length > 0, sql);
    }
    const submit = async (sql) => {
      await page.getByRole("textbox", { name: "Query" }).fill(sql);
      await page.keyboard.press("Control+Enter");
    };
    await submit("SELECT nothing_here FROM slice");
    assert.match(await page.getByRole("alert").innerText(), /nothing_here/);

    await submit(
      `SELECT '${TAG}' AS tag, capture, id AS slice FROM slice WHERE id = 7 AND rank = ${slow.rank}`,
    );
    const downloading = page.waitForEvent("download");
    await page.getByRole("link", { name: TAG }).waitFor();
    await page.getByRole("button", { name: "CSV" }).click();
    assert.ok(readFileSync(await (await downloading).path(), "utf8").includes(`${slow.id},7`));
    await page.getByRole("link", { name: TAG }).click();
    assert.deepEqual([paramsOf(page).get("capture"), paramsOf(page).get("slice")], [slow.id, "7"]);
  });

  test("every setting of the server is described in Chinese", async () => {
    const { SETTINGS_IN_CHINESE } = await importSource("pages/overview/settingsText.ts");
    const names = (await server.list("/settings")).map(({ name }) => name);
    assert.deepEqual(Object.keys(SETTINGS_IN_CHINESE).sort(), names.sort());
  });

  test("an empty view names the setting, and other settings give other results", async (t) => {
    const { path } = run.captures.find(({ rank }) => rank === 0);
    const trace = readFileSync(join(folder, path, "ASCEND_PROFILER_OUTPUT/trace_view.json"));
    const bare = await server.upload(trace);
    const page = await open(t, `${server.url}#${bare.url}/memory`);
    await page.getByText("profile_memory=True").waitFor();
    await tab(page, "Waiting").click();
    await tab(page, "Communication").waitFor();
    assert.equal(await tab(page, "Cluster").count(), 0);

    await tab(page, "Overview").click();
    await page.getByText("1 capture · 3 steps").waitFor();
    await page.getByRole("button", { name: "Analysis settings" }).click();
    await page.getByLabel("step_pattern").fill("aten::embedding");
    await page.keyboard.press("Enter");
    await page.getByText("1 capture · 6 steps").waitFor();
  });

  test("tables with no rank are named by their folder, and ask for the timeline", async (t) => {
    const tables = listFiles(folder).filter((path) => path.endsWith("kernel_details.csv"));
    const bare = await server.upload(
      Object.fromEntries(
        tables.map((path, i) => [`card${i}/kernel_details.csv`, readFileSync(join(folder, path))]),
      ),
    );
    const page = await open(t, `${server.url}#${bare.url}/cluster`);
    await card(page, "All ranks").getByText("card0").waitFor();
    await settled(page);
    assert.doesNotMatch(await page.locator("main").innerText(), /Rank \?|\s0 of waiting/);

    await tab(page, "Idle time").click();
    await card(page, "Gaps").getByText("There are only tables").waitFor();
  });

  test("a name like an HTML tag is text in every view", async (t) => {
    const tagged = await server.upload(withTags(folder), { name: TAG, label: `kind=${TAG}` });
    const page = await open(t, server.url);
    const views = [
      "overview",
      "cluster",
      "cluster?show=groups",
      "communication",
      "communication?show=collectives",
      "idle",
      "operators",
      "operators?by=shape",
      "operators?by=operator",
      "memory",
    ];
    for (const hash of ["/", ...views.map((view) => `${tagged.url}/${view}`)]) {
      await page.goto(`${server.url}#${hash}`);
      await settled(page);
      assert.match(await page.locator("main").innerText(), new RegExp(TAG));
      assert.equal(await page.locator("img[src=x]").count(), 0, hash);
    }

    for (const view of ["communication", "operators", "cluster?show=groups"]) {
      await page.goto(`${server.url}#${tagged.url}/${view}`);
      await settled(page);
      const chart = page.locator("canvas").first();
      await chart.hover({ position: { x: 400, y: 14 } });
      await page.locator(".chart-tip", { hasText: TAG }).waitFor();
    }
  });
});
