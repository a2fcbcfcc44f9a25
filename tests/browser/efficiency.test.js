// The Efficiency and Parallelism pages, on the synthetic training job.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { settled, useBrowser } from "../support/browser.js";
import { demoFolder } from "../support/program.js";
import { useServer } from "../support/server.js";
import { card, paramsOf } from "./locators.js";

describe("efficiency and parallelism", () => {
  const open = useBrowser();
  const server = useServer();
  let run;

  before(async () => {
    run = await server.upload(await demoFolder("--ranks", 4, "--steps", 2, "--fault", "none"));
  });

  async function assertOpensKernel(page, type) {
    await page.waitForURL(/timeline/);
    const params = paramsOf(page);
    const sql = `SELECT op_type FROM kernel WHERE capture = '${params.get("capture")}' AND slice = ${params.get("slice")}`;
    const { rows } = await server.expect(200, "POST", `${run.url}/sql`, { json: { sql } });
    assert.match(rows[0][0], type);
  }

  test("a point of the roofline opens its kernel", async (t) => {
    const page = await open(t, `${server.url}#${run.url}/efficiency`);
    await card(page, "From the step down to the peak").getByText("Pipeline bubble").waitFor();
    await settled(page);
    const point = await card(page, "Roofline")
      .locator("canvas")
      .evaluate((canvas) => {
        const { data, width } = canvas
          .getContext("2d")
          .getImageData(0, 0, canvas.width, canvas.height);
        const isBlue = (at) => data[4 * at + 2] > data[4 * at] + 100 && data[4 * at + 3] > 150;
        const at = Array.from({ length: data.length / 4 }).findIndex((_, i) => isBlue(i));
        return { x: (at % width) + 1, y: Math.floor(at / width) + 3 };
      });
    await card(page, "Roofline").locator("canvas").click({ position: point });
    await assertOpensKernel(page, /MatMul|Attention/);
  });

  test("the bubble's finding leads to the schedule, and a pass to its first kernel", async (t) => {
    const page = await open(t, `${server.url}#${run.url}/overview`);
    await page.getByRole("link", { name: "Stages and experts" }).first().click();
    await card(page, "Pipeline schedule")
      .getByRole("link", { name: /^Backward 1/ })
      .first()
      .click();
    await assertOpensKernel(page, /./);
  });
});
