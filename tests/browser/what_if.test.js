// The plan, the What if page and the critical path in the timeline.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { dataParallelJob } from "../api/gpu_job.js";
import { settled, useBrowser } from "../support/browser.js";
import { useServer } from "../support/server.js";
import { card, paramsOf } from "./locators.js";

describe("what if", () => {
  const open = useBrowser();
  const server = useServer();
  let run;

  before(async () => {
    run = await server.upload(
      dataParallelJob(3, (rank) => [["aten::mm", "gemm", rank === 2 ? 20_000 : 10_000]]),
    );
  });

  test("the plan opens as a scenario, which a slider changes and the URL holds", async (t) => {
    const page = await open(t, `${server.url}#${run.url}/overview`);
    await card(page, "Plan")
      .getByRole("link", { name: /^1. Rank 2 computes/ })
      .click();
    await page.locator(".metrics").getByText("11.1 ms").waitFor();
    await card(page, "What limits it next").getByRole("link", { name: "gemm" }).click();
    await page.locator(".metrics").getByText("6.10 ms").waitFor();
    await page.getByRole("slider").fill("0.2");
    await page.locator(".metrics").getByText("3.10 ms").waitFor();
    assert.equal(JSON.parse(paramsOf(page).get("changes"))[1].factor, 0.2);
  });

  test("P steps along the path, which lies on the slow rank", async (t) => {
    const page = await open(t, `${server.url}#${run.url}/timeline`);
    await settled(page);
    const path = await server.list(`${run.url}/critical-path`, {
      cause: "host,computing,communication",
    });
    for (const { capture, slice } of path.filter((segment) => segment.slice !== null).slice(0, 3)) {
      await page.keyboard.press("p");
      await page.waitForURL((url) => url.hash.includes(`capture=${capture}&slice=${slice}&`));
    }
    assert.equal(paramsOf(page).get("path"), "critical");
    assert.equal(path.find(({ name }) => name === "gemm").rank, 2);
  });
});
