// Runs with more steps or ranks than a page can show at once, on synthetic jobs.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { gpuJob } from "../api/gpu_job.js";
import { settled, useBrowser } from "../support/browser.js";
import { eventually, useServer } from "../support/server.js";
import { card, paramsOf } from "./locators.js";
import { jobFiles } from "./timeline_input.js";

const STEPS = 5200;
const SPIKE = 2540;

describe("large runs", () => {
  const open = useBrowser();
  const server = useServer();
  let long;

  before(async () => {
    const times = Array.from({ length: STEPS }, (_, step) => (step === SPIKE ? 9900 : 900));
    long = await server.upload(gpuJob(times));
  });

  /** `lengths` gathers the number of items in each reply from a route that matches `list`. */
  async function openCounting(t, hash, list) {
    const page = await open(t, server.url);
    const lengths = [];
    await page.route(list, async (route) => {
      const response = await route.fetch();
      lengths.push((await response.json()).items.length);
      await route.fulfill({ response });
    });
    await page.goto(`${server.url}#${hash}`);
    await settled(page);
    return { page, count: () => lengths.reduce((total, length) => total + length, 0) };
  }

  test("one slow step among thousands is two clicks away, and the last ones are a page on", async (t) => {
    const page = await open(t, `${server.url}#${long.url}/overview`);
    const chart = card(page, "Step time");
    await page.getByText("1 capture · 5,200 steps").waitFor();
    await settled(page);
    const { x, y, width } = await chart.locator("canvas").boundingBox();
    const pointAtSpike = async () => {
      for (let across = width / 2 - 20; across < width - 20; across += 2) {
        await page.mouse.move(x + across, y + 100);
        const [tip = ""] = await page.locator(".chart-tip").allInnerTexts();
        if (tip.startsWith(`Step ${SPIKE}`)) {
          const from = page.url();
          await page.mouse.click(x + across, y + 100);
          return page.waitForURL((url) => url.href !== from);
        }
      }
      assert.fail("no bar shows the slow step");
    };
    await pointAtSpike();
    assert.equal(paramsOf(page).get("bars"), "2520-2560");
    await chart.getByRole("button", { name: "Show all 5,000 bars" }).waitFor();
    await settled(page);
    await pointAtSpike();
    const [step] = await server.list(`${long.url}/steps`, { step: SPIKE });
    assert.equal(paramsOf(page).get("start"), step.wall_start_ns);

    await page.goBack();
    await chart.getByRole("button", { name: "Next page" }).click();
    await chart.getByText("5,001–5,200 of 5,200").waitFor();
    await chart.getByText("the tallest of 2 neighbours").waitFor();
  });

  test("a picker knows every step without reading them, and totals are of all", async (t) => {
    const { page, count } = await openCounting(t, `${long.url}/idle`, /\/steps\?/);
    // Each step follows a pause of 100 µs.
    assert.match(await page.locator(".metrics").innerText(), /Device idle\s+520 ms/);
    await page.getByRole("combobox", { name: "Step" }).click();
    await page.keyboard.type(`${STEPS - 1}\n`);
    assert.equal(paramsOf(page).get("step"), `${STEPS - 1}`);
    assert.ok(count() < 200, `${count()} rows`);
  });

  test("the timeline loads the steps around its view", async (t) => {
    const { page, count } = await openCounting(t, `${long.url}/timeline`, /\/steps\?/);
    await page.getByText("Steps: zoom in to see them").waitFor();
    const [{ start_ns, end_ns }] = await server.list(`${long.url}/steps`, { step: 5100 });
    await page.goto(`${server.url}#${long.url}/timeline?start=${start_ns}&end=${end_ns}`);
    await page.getByText("Steps", { exact: true }).waitFor();
    await page.locator("canvas").hover({ position: { x: 500, y: 60 } });
    await page.getByRole("tooltip").getByText("Step 5100").waitFor();
    assert.ok(count() < 1000, `${count()} rows`);
  });

  test("a filter loads the tracks of only as many ranks as it takes to fill the view", async (t) => {
    const run = await server.upload(jobFiles(70));
    const { page, count } = await openCounting(
      t,
      `${run.url}/timeline?filter=stream 2`,
      /\/tracks\?capture=/,
    );
    const lane = (name) => page.locator(".tl-lane", { hasText: name }).first();
    await lane("Stream 2").waitFor();
    assert.equal(count(), 64);
    await page.getByRole("searchbox", { name: "Filter tracks" }).fill("rank 69 python");
    await lane("Thread 11").waitFor();
    await eventually(
      async () =>
        (await page.locator(".tl-lane.capture").allInnerTexts()).join().trim() === "Rank 69",
      "one rank",
    );
  });
});
