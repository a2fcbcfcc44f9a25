// The page of a SuperKernel dump and of an ACL graph dump.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { settled, useBrowser } from "../support/browser.js";
import { useServer } from "../support/server.js";
import { aclDump, graphJson, layeredTasks, superKernelDump } from "../support/task_graphs.js";
import { card } from "./locators.js";

const TAG = "<img src=x>";
const selection = (page, text) => card(page, "Task graph").getByRole("status").getByText(text);

describe("task graph pages", () => {
  const open = useBrowser();
  const server = useServer();
  async function openRun(t, files, path) {
    const run = await server.upload(files);
    const page = await open(t, `${server.url}#/runs/${run.id}/${path}`);
    await settled(page);
    return page;
  }

  test("a kernel leads to its reason, and options can be tried", async (t) => {
    const files = {
      ...superKernelDump(layeredTasks(4, TAG)),
      "model_7_1/sk_graph_updated.json": graphJson([[0, "sk_entry", { superKernel: 0 }]]),
    };
    const page = await openRun(t, files, "artifacts");
    await card(page, "Kernels that are not fused").getByRole("link", { name: TAG }).first().click();
    await selection(page, "no entry that a super kernel can call").waitFor();
    assert.equal(await page.locator("img[src=x]").count(), 0);

    await page.locator(".lanes canvas").press("ArrowLeft");
    await selection(page, "Waits for").waitFor();
    await page.reload();
    await selection(page, "Waits for").waitFor();

    await page.getByRole("button", { name: "After fusion" }).click();
    await settled(page);
    await page.locator(".lanes canvas").click({ position: { x: 130, y: 30 } });
    await selection(page, "sk_entry").waitFor();

    await page.getByLabel("Vector cores").fill("4");
    await page.keyboard.press("Enter");
    await page.getByRole("alert").getByText("more cores than the device has").waitFor();
  });

  test("the finding of a deadlock opens the wait that never passes", async (t) => {
    const streams = {
      1: ["EVENT_WAIT_2", "EVENT_RECORD_1"],
      2: ["EVENT_WAIT_1", "EVENT_RECORD_2"],
    };
    const page = await openRun(t, { "graph.json": aclDump(streams) }, "overview");
    await page.getByRole("link", { name: "The task graph" }).click();
    await selection(page, "It can never pass").waitFor();
  });
});
