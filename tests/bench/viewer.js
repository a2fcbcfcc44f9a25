// Measures the timeline in Chromium: how soon it is drawn, what a frame of panning and zooming costs
// in script, and how large the heap grows.
//
//   node tests/bench/viewer.js [TRACE] [--ranks N]
//
// It measures TRACE, if given, and a synthetic job of N ranks (256; 0 leaves it out).
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { launchBrowser } from "../support/browser.js";
import { demoFolder, median, percentile, printMachine, report, withServer } from "./harness.js";

const SCREEN = { width: 1920, height: 1080 };

/** In the page: notes when the timeline is first complete. */
function watchDrawing() {
  new MutationObserver(() => {
    if (document.querySelector("canvas[aria-busy=false]")) globalThis.drawnMs ??= performance.now();
  }).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
}

async function hold(page, key, ms) {
  await page.keyboard.down(key);
  await sleep(ms);
  await page.keyboard.up(key);
}

async function turnWheel(page, times, dx, dy) {
  for (let turn = 0; turn < times; turn++) await page.mouse.wheel(dx, dy);
}

/** From the whole run down to single kernels and back, by keyboard and by wheel, with scrolling. */
async function explore(page) {
  await page.mouse.move(SCREEN.width * 0.55, SCREEN.height / 2);
  for (const [key, ms] of [
    ["w", 600],
    ["d", 900],
    ["w", 900],
    ["a", 900],
    ["w", 900],
    ["d", 900],
    ["s", 2600],
  ]) {
    await hold(page, key, ms);
  }
  await page.keyboard.down("Control");
  await turnWheel(page, 30, 0, -20);
  await page.keyboard.up("Control");
  await turnWheel(page, 40, 40, 0);
  await turnWheel(page, 40, 0, 200);
  await turnWheel(page, 40, 0, -200);
}

const SCRIPT_EVENTS = [
  "FunctionCall",
  "EventDispatch",
  "FireAnimationFrame",
  "TimerFire",
  "RunMicrotasks",
];

/** All the script that ran from one frame to the next: drawing, components and handlers. */
function scriptMsByFrame(events) {
  const frames = events.filter(({ name }) => name === "FireAnimationFrame");
  const own = events.filter(({ pid, tid }) => pid === frames[0].pid && tid === frames[0].tid);
  const costs = [];
  let [cost, reach, drew] = [0, 0, false];
  for (const { name, ts, dur = 0, tdur = dur } of own.sort(
    (a, b) => a.ts - b.ts || b.dur - a.dur,
  )) {
    drew ||= name === "FireAnimationFrame";
    if (name === "Commit" && drew) {
      costs.push(cost / 1000);
      [cost, drew] = [0, false];
    } else if (SCRIPT_EVENTS.includes(name) && ts >= reach) {
      // The thread's own time, so that other work on the machine does not count.
      cost += tdur;
      reach = ts + dur;
    }
  }
  return costs;
}

async function measure(browser, url) {
  const page = await browser.newPage({ viewport: SCREEN, locale: "en-US" });
  const session = await page.context().newCDPSession(page);
  await page.addInitScript(watchDrawing);
  await page.goto(url);
  await page.locator("canvas[aria-busy=false]").waitFor();
  const drawnMs = await page.evaluate(() => globalThis.drawnMs);

  let heapBytes = 0;
  const sampler = setInterval(async () => {
    const heap = await session.send("Runtime.getHeapUsage").catch(() => ({ usedSize: 0 }));
    heapBytes = Math.max(heapBytes, heap.usedSize + (heap.backingStorageSize ?? 0));
  }, 200);
  await browser.startTracing(page, {
    categories: ["devtools.timeline", "disabled-by-default-devtools.timeline", "v8.execute"],
  });
  await explore(page);
  const frames = scriptMsByFrame(JSON.parse(await browser.stopTracing()).traceEvents);
  clearInterval(sampler);
  await page.close();
  report("  drawn after opening", drawnMs, "ms", 1000);
  report(`  script a frame, median of ${frames.length}`, median(frames), "ms");
  report("  script a frame, p95", percentile(frames, 0.95), "ms", 16);
  report("  largest heap", heapBytes / 1e6, "MB", 200);
}

function measureInput(browser, title, path) {
  const use = async (server) => {
    let run;
    while (!run || ["receiving", "queued", "running"].includes(run.state)) {
      await sleep(500);
      [run] = await server.list("/runs");
    }
    if (run.state !== "ready") throw new Error(`${path}: ${run.error?.detail ?? run.state}`);
    console.log(title);
    await measure(browser, `${server.url}#/runs/${run.id}/timeline`);
  };
  return withServer(use, { args: [path] });
}

const { values, positionals } = parseArgs({
  options: { ranks: { type: "string" } },
  allowPositionals: true,
});
const ranks = Number(values.ranks ?? 256);
printMachine();
const browser = await launchBrowser();
try {
  for (const path of positionals) await measureInput(browser, path, path);
  if (ranks > 0) {
    await measureInput(browser, `${ranks} synthetic ranks`, await demoFolder("--ranks", ranks));
  }
} finally {
  await browser.close();
}
