// Pages that must agree with each other, on the synthetic demo. Its ranks from 8 on have a clock
// that is shifted, rank 2 has one long pause, and the link from 4 to 5 is slow.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { settled, useBrowser } from "../support/browser.js";
import { demoFolder } from "../support/program.js";
import { eventually, useServer } from "../support/server.js";
import { card, paramsOf } from "./locators.js";

const panelOf = (page) => page.getByRole("region", { name: "Selection" });
const metricsOf = async (page) => {
  await page.locator(".metrics").first().waitFor();
  return (await page.locator(".metrics").first().innerText()).replace(/\s+/g, " ");
};
const inMs = (text) =>
  Number.parseFloat(text.replaceAll(/[\s,]/g, "")) * (/\d\s?s/.test(text) ? 1000 : 1);

describe("pages agree", () => {
  const open = useBrowser();
  const server = useServer();
  let run;
  let hang;
  const rank = (number, of = run) => of.captures.find((capture) => capture.rank === number);
  const openAt = (t, view, of = run, options = {}) =>
    open(t, `${server.url}#${of.url}/${view}`, { reducedMotion: "reduce", ...options });

  before(async () => {
    run = await server.upload(await demoFolder());
    hang = await server.upload(await demoFolder("--ranks", 8, "--fault", "hang", "--seed", 3));
  });

  test("a gap of a shifted rank opens as that gap, with the same start", async (t) => {
    assert.notEqual(rank(8).clock_offset_ns, 0);
    const page = await openAt(t, `idle?capture=${rank(8).id}`);
    for (const place of [1, 5, 10]) {
      const row = card(page, "Gaps").getByRole("row").nth(place);
      await row.waitFor();
      const [start, duration] = (await row.getByRole("cell").allInnerTexts()).slice(-2);
      await row.getByRole("link").click();
      await panelOf(page).getByRole("heading", { level: 2, name: duration.trim() }).waitFor();
      const shown = await panelOf(page).locator("[title$=' ns']").first().innerText();
      assert.ok(Math.abs(inMs(shown) - inMs(start)) < 0.002, `${shown} and ${start}`);
      await page.goBack();
    }
  });

  test("every link of a shifted rank's pages selects what its row names", async (t) => {
    const page = await openAt(t, "overview");
    let followed = 0;
    for (const name of ["idle", "communication", "operators", "memory"]) {
      await page.goto(`${server.url}#${run.url}/${name}?capture=${rank(8).id}`);
      await settled(page);
      const links = page.locator("tbody tr:first-child a.row-link[href*='/timeline']");
      await links.first().waitFor();
      for (const href of await links.evaluateAll((all) => all.map((link) => link.href))) {
        await page.goto(href);
        await panelOf(page).getByRole("region", { name: "Time", exact: true }).waitFor();
        await panelOf(page).getByText("Rank 8").first().waitFor();
        followed++;
      }
    }
    assert.ok(followed >= 5);
  });

  test("the idle page leads with the finding's figure and cause", async (t) => {
    const page = await openAt(t, "overview");
    const said = await page.getByText(/Rank 2 was idle for/).innerText();
    const [, figure] = /was idle for (\d+ ms)/.exec(said);
    await page.getByRole("link", { name: "Idle time of rank 2" }).click();
    await card(page, "Gaps").waitFor();
    assert.match(
      await metricsOf(page),
      new RegExp(`^Device idle .*? Garbage collection ${figure}`),
    );

    await page.goto(`${server.url}#${hang.url}/idle?capture=${rank(5, hang).id}`);
    await page.getByText("Last wait").first().waitFor();
    assert.match(await metricsOf(page), /Data loading 6\.65 s/);
  });

  test("the cluster page leads to the rank that never arrived", async (t) => {
    const page = await openAt(t, "cluster", hang);
    await page.getByRole("link", { name: "See who never arrived" }).click();
    await page.getByText(/rank 5 never arrived/).waitFor();
    await settled(page);
    const cells = await page.getByRole("row").nth(1).getByRole("cell").allInnerTexts();
    const headings = await page.getByRole("columnheader").allInnerTexts();
    assert.equal(cells[headings.findIndex((text) => text.startsWith("Transfer"))].trim(), "–");
  });

  test("a slow transfer is headed by the rank and link at which its chain ends", async (t) => {
    const page = await openAt(t, "cluster?show=blame");
    const item = page.getByRole("listitem").filter({ hasText: "Rank 4 has a slow link to Rank 5" });
    await item.locator(".cause").getByText("Rank 4 → Rank 5 (HCCS)").click();
    await eventually(() => paramsOf(page).get("show") === "links");
    const first = page.getByRole("row").nth(1).getByRole("cell");
    await first.first().waitFor();
    assert.deepEqual(
      (await first.allInnerTexts()).slice(0, 2).map((text) => /\d+/.exec(text)[0]),
      ["4", "5"],
    );
  });

  test("the step picker filters the totals of communication", async (t) => {
    const page = await openAt(t, "communication");
    const count = async () => Number(/^Operators (\d+)/.exec(await metricsOf(page))[1]);
    const all = await count();
    await page.getByRole("combobox", { name: "Step" }).click();
    await page.getByRole("option", { name: "Step 11" }).click();
    await eventually(async () => (await count()) === all / 4, "a quarter of the operators");
  });

  test("an area is exported for its own rank, and never with the rows of the last", async (t) => {
    const start = BigInt(rank(0).first_ns) + 700_000_000n;
    const area = (ms) => `area=${start}_${start + BigInt(ms) * 1_000_000n}&over=${rank(7).id}`;
    const page = await openAt(t, `timeline?${area(50)}`);
    const link = page.getByRole("link", { name: "Export" });
    assert.match(await link.getAttribute("href"), new RegExp(`captures/${rank(7).id}/export`));
    assert.match(await link.getAttribute("download"), /^rank7_\d+\.\d+-\d+\.\d+ms\.json$/);

    const csv = panelOf(page).getByRole("button", { name: "CSV" });
    await csv.waitFor();
    const held = [];
    await page.route(/\/selection(\?|$)/, (route) => held.push(route));
    await page.goto(`${server.url}#${run.url}/timeline?${area(90)}`);
    await eventually(() => held.length);
    assert.ok(await csv.isDisabled());
    await held[0].continue();
    const [download] = await Promise.all([page.waitForEvent("download"), csv.click()]);
    const [from, to] = download
      .suggestedFilename()
      .match(/\d+\.\d+/g)
      .map(Number);
    assert.equal(Math.round(to - from), 90);
  });

  test("search forgives a space, keeps the filter, and can take kernels alone", async (t) => {
    const page = await openAt(t, "timeline?filter=python");
    const status = page.locator(".tl-toolbar output");
    const total = async (kind) =>
      (await server.get(`${run.url}/slices`, { q: "IndexPut", kind })).total.toLocaleString("en");
    await page.getByRole("searchbox").first().fill("IndexPut ");
    await status.getByText(`${await total(undefined)} matches`).waitFor();
    await page.getByLabel("Kernels only").check();
    await status.getByText(`${await total("kernel")} matches`).waitFor();
    await page.getByRole("button", { name: "Next match" }).click();
    await status.getByText(/^1 of/).waitFor();
    await panelOf(page).getByText("Kernel", { exact: true }).first().waitFor();
    await eventually(() => paramsOf(page).get("slice"));
    assert.equal(paramsOf(page).get("filter"), "python");

    await panelOf(page)
      .getByRole("region", { name: "Launch chain" })
      .getByRole("listitem")
      .first()
      .click();
    await status.getByText(/matches$/).waitFor();
  });

  test("SQL says what a slice's id needs to lead anywhere", async (t) => {
    const page = await openAt(t, "sql?sql=select id from slice limit 3");
    await page.getByText("Select capture too").waitFor();
    await page.goto(`${server.url}#${run.url}/sql?sql=select capture, id from slice limit 3`);
    await page.locator("a.row-link").first().click();
    await panelOf(page).getByRole("region", { name: "Time", exact: true }).waitFor();
  });

  test("failures read as for people, in their language", async (t) => {
    const expected = /404|422/;
    const view = `timeline?capture=${rank(0).id}&slice=99999999`;
    const chinese = await openAt(t, view, run, { locale: "zh-CN", expected });
    assert.doesNotMatch(await chinese.getByRole("alert").innerText(), /[a-z]{3}/);
    const english = await openAt(t, "compare?baseline=gone", run, { expected });
    await english.getByText(/there is no run/).waitFor();
    assert.doesNotMatch(await english.locator("body").innerText(), /GET |\/api\//);
  });

  test("the overview reads at 390 px", async (t) => {
    const page = await openAt(t, "overview", run, { viewport: { width: 390, height: 800 } });
    await page.getByRole("heading", { level: 1, name: /Rank 7/ }).waitFor();
    for (const part of [page.getByRole("heading", { level: 1 }), page.locator(".tabs")]) {
      assert.ok((await part.boundingBox()).width > 300);
    }
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  });
});
