// A SuperKernel dump of 100,000 nodes: the time and memory to analyse it, and what its page costs.
import { join } from "node:path";
import { launchBrowser, watchPage } from "../support/browser.js";
import { graphJson, layeredTasks, superKernelDump } from "../support/task_graphs.js";
import {
  percentile,
  printMachine,
  replyMs,
  report,
  run,
  seconds,
  tempFolder,
  uploadFile,
  watchMemory,
  withServer,
} from "./harness.js";

const tasks = layeredTasks(Math.ceil(100000 / 12));
const folder = tempFolder({
  ...superKernelDump(tasks),
  "model_7_1/sk_graph_updated.json": graphJson(tasks.filter((_, index) => index % 2 === 0)),
});
const archive = join(tempFolder(), "dump.tar");
await run("tar", ["-cf", archive, "-C", folder, "."]);

/** Milliseconds for each key, with the painting that follows it. */
async function pressKeys(keys) {
  const times = [];
  for (const key of keys) {
    const start = performance.now();
    const press = new KeyboardEvent("keydown", { key });
    document.querySelector(".lanes canvas").dispatchEvent(press);
    await new Promise((done) => setTimeout(done));
    times.push(performance.now() - start);
    await new Promise(requestAnimationFrame);
  }
  return times;
}

async function timePage(url) {
  const browser = await launchBrowser();
  try {
    const { page } = await watchPage(browser, url);
    report("page drawn", await seconds(() => page.locator(".lanes canvas").waitFor()), "s");
    const times = await page.evaluate(pressKeys, [..."s".repeat(20), ..."wd".repeat(20)]);
    report("pan or zoom, p95", percentile(times, 0.95), "ms", 50);
  } finally {
    await browser.close();
  }
}

printMachine();
await withServer(async (server) => {
  const peaks = watchMemory(server);
  let ready;
  const taken = await seconds(async () => {
    ready = await uploadFile(server, archive);
  });
  const [{ id, summary }] = await server.list(`/runs/${ready.id}/artifacts`);
  console.log(summary);
  report("from upload to ready", taken, "s", 2);
  for (const part of ["", "/task-graph/drawing", "/task-graph/unfused-kernels"]) {
    report(
      part || "analysis",
      await replyMs(server, `/runs/${ready.id}/artifacts/${id}${part}`),
      "ms",
    );
  }
  report("largest process", peaks().resident, "MiB", 512);
  await timePage(`${server.url}#/runs/${ready.id}/artifacts`);
});
