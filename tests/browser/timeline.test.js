// The timeline, with a real mouse and keyboard.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { gpuTrace } from "../api/gpu_job.js";
import { useBrowser } from "../support/browser.js";
import { staticRun } from "../support/op_graph.js";
import { demoFolder } from "../support/program.js";
import { eventually, useServer } from "../support/server.js";
import { paramsOf } from "./locators.js";
import { HTML_NAME, instant, jobFiles } from "./timeline_input.js";

const panelOf = (page) => page.getByRole("region", { name: "Selection" });
const sectionOf = (page, name) => panelOf(page).getByRole("region", { name });
const selected = (page, name) =>
  panelOf(page).getByRole("heading", { name, exact: true, level: 2 }).waitFor();
const laneOf = (page, name) => page.locator(".tl-lane", { hasText: name });
const drawn = (page) => page.locator("canvas[aria-busy=false]").waitFor();
const pictureOf = (page) => page.locator("canvas").evaluate((canvas) => canvas.toDataURL());
const linesOf = async (locator) =>
  (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());

/** The time range in the URL, once it is what `holds` asks for. */
function rangeOf(page, holds = () => true) {
  return eventually(() => {
    const [start, end] = ["start", "end"].map((key) => BigInt(paramsOf(page).get(key) ?? 0));
    const range = { start, end, span: Number(end - start) };
    return start > 0n && holds(range) && range;
  }, "another range in the URL");
}

/** The point of the page at `us` in a row of the first lane called `lane`. */
async function pointAt(page, lane, us, row = 0) {
  const { start, span } = await rangeOf(page);
  const canvas = await page.locator("canvas").boundingBox();
  const { y } = await laneOf(page, lane).first().boundingBox();
  return [canvas.x + (Number(instant(us) - start) / span) * canvas.width, y + 9 + 16 * row];
}

async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 3 });
  await page.mouse.up();
}

describe("the timeline", () => {
  const server = useServer();
  const openPage = useBrowser();
  let job;

  const urlOf = (run, query = "") => `${server.url}#/runs/${run.id}/timeline${query}`;
  async function open(t, { run, query, url, ...options } = {}) {
    job ??= await server.upload(jobFiles(2));
    const page = await openPage(t, url ?? urlOf(run ?? job, query), {
      reducedMotion: "reduce",
      ...options,
    });
    await drawn(page);
    return page;
  }

  test("a click on a kernel shows its chain and its Python stack", async (t) => {
    const page = await open(t);
    await page.mouse.click(...(await pointAt(page, "Stream 2", 260)));
    await selected(page, "MatMulV2");
    const hops = sectionOf(page, "Launch chain").getByRole("listitem");
    assert.deepEqual(await linesOf(hops), [
      "Operator aten::op1",
      "Enqueue Enqueue@MatMulV2 nested +10.0 µs",
      "Dequeue Dequeue@MatMulV2 derived +25.0 µs",
      "CANN call Node@launch nested +7.00 µs",
      "Kernel MatMulV2 recorded +58.0 µs",
    ]);
    const frames = await linesOf(sectionOf(page, "Python stack").getByRole("listitem"));
    assert.deepEqual(frames, ["forward layers.py(1) model/", HTML_NAME, "main train.py(40)"]);

    // Between the launch and the kernel lies the header of the device's tracks: only an arrow crosses it.
    const [[left, y], [right]] = [
      await pointAt(page, "Ascend Hardware", 140),
      await pointAt(page, "Stream 2", 200),
    ];
    const darkest = await page.locator("canvas").evaluate(
      (canvas, [x, y, width]) => {
        const box = canvas.getBoundingClientRect();
        return Math.min(
          ...canvas.getContext("2d").getImageData(x - box.x, y - box.y, width, 1).data,
        );
      },
      [left, y, right - left],
    );
    assert.ok(darkest < 100, `no arrow: the darkest value is ${darkest}`);

    await page.keyboard.press("[");
    await selected(page, "Node@launch");
    await hops.first().click();
    await selected(page, "aten::op1");
    await sectionOf(page, "Arguments").getByText("64,128").waitFor();
    await page.keyboard.press(".");
    await selected(page, "aten::op2");
    const [second] = await server.list(`${job.captures[0].url}/slices`, { q: "aten::op2" });
    await eventually(() => paramsOf(page).get("slice") === String(second.id), "the URL to follow");
    await page.goBack();
    await selected(page, "aten::op1");
    await page.keyboard.press("Escape");
    await panelOf(page).waitFor({ state: "detached" });
  });

  test("keys and the wheel move the view, down to one nanosecond", async (t) => {
    const page = await open(t);
    const whole = await rangeOf(page);
    assert.deepEqual([whole.start, whole.end], [instant(-10), instant(1010)]);
    await page.mouse.move(...(await pointAt(page, "Stream 2", 500)));
    await page.keyboard.press("w");
    // How far a key moves depends on how long it was down, so only directions are checked.
    const closer = await rangeOf(page, ({ start, end }) => start > whole.start && end < whole.end);
    await page.keyboard.press("d");
    await rangeOf(page, ({ start, end }) => start + end > closer.start + closer.end + 9n);
    await page.mouse.wheel(-5000, 0);
    const left = await rangeOf(page, ({ start }) => start < closer.start);
    await page.keyboard.down("Control");
    await page.mouse.wheel(0, -120);
    await page.keyboard.up("Control");
    await rangeOf(page, ({ span }) => span < left.span * 0.8);

    await page.keyboard.press("/");
    await page.keyboard.type("tick\n");
    await selected(page, "tick");
    await page.keyboard.press("Escape");
    await page.keyboard.press("f");
    const fitted = await rangeOf(page, ({ span }) => span === 1);
    assert.equal(fitted.start, instant(900.001));
    await page.keyboard.press("m");
    await eventually(
      () => paramsOf(page).get("marks") === `${fitted.start}_${fitted.end}`,
      "the mark",
    );
    await page.keyboard.press("0");
    await rangeOf(page, ({ span }) => span === whole.span);
    await page.keyboard.press("?");
    await page.getByRole("dialog", { name: "Keyboard and mouse" }).waitFor();
  });

  test("the minimap, a step and a drag with Shift move the view", async (t) => {
    const page = await open(t);
    const { x, y, width } = await page.locator("canvas").boundingBox();
    const near = (time, us) => Math.abs(Number(time - instant(us))) < 2000;
    const shows = (from, to) =>
      rangeOf(page, ({ start, end }) => near(start, from) && near(end, to));
    const at = (share, down) => [x + width * share, y + down];
    await drag(page, at(0.2, 15), at(0.4, 15));
    await shows(200, 400);
    await drag(page, at(0.3, 15), at(0.6, 15));
    await shows(500, 700);
    await page.keyboard.down("Shift");
    await drag(page, at(0.25, 200), at(0.75, 200));
    await page.keyboard.up("Shift");
    await shows(400, 600);
    await page.mouse.click(...at(0.5, 60));
    await shows(-18.4, 938.4); // The step ends with its last kernel, at 920.
    await page.goBack();
    await page
      .getByTitle("The time in view")
      .getByText(/^(199|20[01]) µs$/)
      .waitFor();
  });

  test("search goes through the matches of all ranks in both directions, and wraps", async (t) => {
    const page = await open(t);
    await page.keyboard.press("/");
    await page.keyboard.type("enqueue@matmul");
    await page.getByText("4 matches").waitFor();
    const visits = [
      ["Enter", 1, "Enqueue@MatMulV2", 0],
      ["Enter", 2, "Enqueue@MatMulV2", 1],
      ["Enter", 3, "Enqueue@MatMulV3", 0],
      ["Shift+Enter", 2, "Enqueue@MatMulV2", 1],
      ["Shift+Enter", 1, "Enqueue@MatMulV2", 0],
      ["Shift+Enter", 4, "Enqueue@MatMulV3", 1],
      ["Enter", 1, "Enqueue@MatMulV2", 0],
    ];
    for (const [key, place, name, rank] of visits) {
      await page.keyboard.press(key);
      await page.getByText(`${place} of 4`).waitFor();
      await selected(page, name);
      await panelOf(page).getByText(`Rank ${rank} › Python`).waitFor();
    }
    await page.keyboard.type("x");
    await page.getByText("No match").waitFor();
  });

  test("a dragged area gives totals by name and a flame graph, without computed tracks", async (t) => {
    const page = await open(t, { query: `?filter=rank 0 stream 2, rank 0 overlap` });
    await drag(page, await pointAt(page, "Stream 2", 180), await pointAt(page, "Computing", 680));
    const rows = panelOf(page).locator("tbody tr");
    await rows.first().waitFor();
    assert.deepEqual((await linesOf(rows)).sort(), [
      "MatMulV2 1 120 µs 120 µs 120 µs",
      "Softmax 1 120 µs 120 µs 120 µs",
    ]);

    const downloading = page.waitForEvent("download");
    await page.getByRole("button", { name: "CSV" }).click();
    assert.match(
      readFileSync(await (await downloading).path(), "utf8"),
      /"Softmax",1,120000,120000/,
    );

    // On the ruler, a drag takes every track of every rank.
    const ruler = (await page.locator("canvas").boundingBox()).y + 42;
    const onRuler = async (us) => [(await pointAt(page, "Stream 2", us))[0], ruler];
    await drag(page, await onRuler(90), await onRuler(350));
    await panelOf(page).getByText("aten::op1").waitFor();
    assert.deepEqual(await linesOf(rows.filter({ hasText: "aten::op1" })), [
      "aten::op1 2 100 µs 60.0 µs 50.0 µs",
    ]);
    await page.getByRole("button", { name: "Flame graph" }).click();
    await panelOf(page).getByRole("button", { name: "Enqueue@MatMulV2 · 40.0 µs" }).dblclick();
    await selected(page, "Enqueue@MatMulV2");
  });

  test("a flame graph's zoom is in the URL, and Back undoes it", async (t) => {
    const page = await open(t, { query: `?area=${instant(90)}_${instant(350)}&show=flame` });
    const box = (of, name) => of.locator(".tl-flame").getByRole("button", { name });
    await rangeOf(page);
    await box(page, "aten::op1").click();
    await eventually(() => paramsOf(page).has("focus"), "the zoom in the URL");
    const copy = await open(t, { url: page.url() });
    await box(copy, "aten::op1").waitFor();
    assert.equal(await box(copy, "Dequeue").count(), 0);
    await page.goBack();
    await box(page, "Dequeue").waitFor();
  });

  test("the first view frames work that a profiler's own span dwarfs", async (t) => {
    const trace = JSON.parse(gpuTrace([[["aten::mm", "gemm", 900]]]));
    trace.traceEvents.push({ ph: "X", name: "PyTorch Profiler", pid: 1, tid: 1, ts: 0, dur: 3e6 });
    const page = await open(t, { run: await server.upload({ "a.json": JSON.stringify(trace) }) });
    const { start, end, span } = await rangeOf(page);
    assert.ok(start < 1_000_000_000n && end > 1_001_000_000n && span < 1_500_000);
  });

  test("a click on an idle gap gives its cause", async (t) => {
    const page = await open(t);
    await page.mouse.click(...(await pointAt(page, "Stream 2", 400)));
    await selected(page, "Idle for 180 µs");
    await sectionOf(page, "Why the device was idle").getByText("Late launch").first().waitFor();
    await panelOf(page).getByRole("button", { name: "Softmax", exact: true }).click();
    await selected(page, "Softmax");
  });

  test("a copied URL gives the same view, to the pixel", async (t) => {
    const viewport = { width: 1100, height: 700 };
    const page = await open(t, { query: `?start=${instant(50)}&end=${instant(700)}`, viewport });
    await laneOf(page, "Rank 1").click();
    await laneOf(page, "Counters").first().click();
    await page.getByRole("button", { name: "Pin Stream 2" }).first().click();
    await page.getByText("Links", { exact: true }).click();
    await page.getByLabel("Enqueue → dequeue").check();
    await page.keyboard.press("Escape");
    await page.mouse.click(...(await pointAt(page, "Stream 2", 560)));
    await selected(page, "Softmax");
    await page.keyboard.press("m");
    await page.keyboard.press("ArrowDown");
    await page.mouse.move(0, 0);
    await eventually(() => paramsOf(page).get("scroll") === "48", "the scroll position");

    const copy = await open(t, { url: page.url(), viewport });
    await selected(copy, "Softmax");
    await eventually(
      async () => (await pictureOf(copy)) === (await pictureOf(page)),
      "the same picture",
    );
    assert.deepEqual(
      await linesOf(copy.locator(".tl-lane")),
      await linesOf(page.locator(".tl-lane")),
    );
    assert.equal(copy.url(), page.url());
  });

  test("a link from another page opens, selects and fits a slice of a closed rank", async (t) => {
    const run = await server.upload(jobFiles(20));
    const capture = run.captures[19];
    const [{ id }] = await server.list(`${capture.url}/slices`, { q: "Softmax", kind: "kernel" });
    const page = await open(t, { run, query: `?capture=${capture.id}&slice=${id}` });
    await selected(page, "Softmax");
    const range = await rangeOf(page, ({ span }) => span < 200_000);
    assert.ok(range.start < instant(500) && range.end > instant(620));
    await drawn(page);
    await page.mouse.move(...(await pointAt(page, "Stream 2", 560)));
    await page.getByRole("tooltip").getByText("Softmax").waitFor();
  });

  test("an artifact's timeline takes the place of the ranks, and Back brings them back", async (t) => {
    const run = await server.upload({ ...jobFiles(1), ...staticRun() });
    const { id } = (await server.list(`${run.url}/artifacts`)).find((one) => one.has_timeline);
    const [slice] = await server.list(`${run.url}/captures/${id}/slices`);
    const page = await open(t, { run });
    await rangeOf(page);
    await page.goto(urlOf(run, `?capture=${id}&slice=${slice.id}`));
    await selected(page, slice.name);
    await laneOf(page, "tilefwk_prof_data.json").waitFor();
    await drawn(page);
    assert.equal(await laneOf(page, "Rank 0").count(), 0);
    await eventually(() => paramsOf(page).get("artifact") === id, "the artifact in the URL");
    await page.goBack();
    await laneOf(page, "Stream 2").waitFor();
  });

  test("a name like an HTML tag is text everywhere", async (t) => {
    const page = await open(t);
    await page.mouse.click(...(await pointAt(page, HTML_NAME, 260)));
    await selected(page, HTML_NAME);
    await page.getByRole("tooltip").getByText(HTML_NAME).waitFor();
    assert.equal(await sectionOf(page, "Arguments").getByText(HTML_NAME).count(), 2);
    assert.equal(await page.locator("main img").count(), 0);
    await drag(page, await pointAt(page, HTML_NAME, 100), await pointAt(page, HTML_NAME, 400));
    await panelOf(page).getByRole("cell", { name: HTML_NAME }).waitFor();
    await page.getByRole("button", { name: "Flame graph" }).click();
    await page.locator(".tl-flame").getByText(HTML_NAME).waitFor();
    assert.equal(await page.locator("main img").count(), 0);
  });

  test("the old picture stays while the server does not answer, and a retry goes on", async (t) => {
    const page = await open(t, { expected: /ERR_FAILED/ });
    await page.route("**/timeline?*", (route) => route.abort());
    await page.getByRole("button", { name: "Zoom in" }).click();
    await page.getByRole("alert").waitFor();
    await rangeOf(page, ({ span }) => span < 500_000);
    await page.mouse.move(...(await pointAt(page, "Stream 2", 560)));
    await page.getByRole("tooltip").getByText("Softmax").waitFor();
    await page.unroute("**/timeline?*");
    await page.getByRole("button", { name: "Try again" }).click();
    await drawn(page);
  });

  test("a collective is shown on every rank, with the late one marked", async (t) => {
    const run = await server.upload(
      await demoFolder("--ranks", 4, "--steps", 2, "--layers", 1, "--micro-batches", 2),
    );
    const query = { sort: "-wait_ns", state: "matched", limit: 1 };
    const [{ id, late_rank: lateRank }] = (
      await server.get(`${run.url}/cluster/collectives`, query)
    ).items;
    const { participants } = await server.get(`${run.url}/cluster/collectives/${id}`);
    const { capture, slice } = participants.find(({ rank }) => rank !== lateRank);
    const page = await open(t, { run, query: `?capture=${capture}&slice=${slice}` });
    const ranks = sectionOf(page, `On all ${participants.length} ranks`).locator(".tl-members li");
    const late = ranks.filter({ hasText: "late" });
    assert.match(await late.innerText(), new RegExp(`^Rank ${lateRank} late`));
    assert.equal(await ranks.count(), participants.length);
    await late.click();
    await panelOf(page).getByText(`Rank ${lateRank} ›`).waitFor();
  });
});
