// The Model page and the timeline's categories, on the synthetic inference job.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { settled, useBrowser } from "../support/browser.js";
import { demoFolder } from "../support/program.js";
import { useServer } from "../support/server.js";
import { card, paramsOf } from "./locators.js";

describe("the model of a run", () => {
  const open = useBrowser();
  const server = useServer();
  let run;
  let layer;

  before(async () => {
    const folder = await demoFolder("--inference", "--steps", 2, "--fault", "slow_layer");
    run = await server.upload(folder);
    [{ layer }] = JSON.parse(readFileSync(join(folder, "planted.json"), "utf8")).faults;
  });

  test("the overview says what the job is, and leads down to one kernel", async (t) => {
    const page = await open(t, `${server.url}#${run.url}/overview`);
    await page.getByText(/22 decode iterations .* 2 dense and 14 MoE layers/).waitFor();
    await card(page, "Where a step goes").getByRole("link", { name: "Experts" }).click();

    const breakdown = card(page, "One iteration");
    await breakdown.getByRole("link", { name: `Layer ${layer}:` }).click();
    await breakdown.getByRole("link", { name: "GroupedMatmul" }).click();
    const sql = `SELECT op_type, layer FROM kernel WHERE slice = ${paramsOf(page).get("slice")}`;
    const { rows } = await server.expect(200, "POST", `${run.url}/sql`, { json: { sql } });
    assert.deepEqual(rows, [["GroupedMatmul", layer]]);
  });

  test("the timeline has the model's tracks, and keeps its colouring in the URL", async (t) => {
    const page = await open(t, `${server.url}#${run.url}/timeline`);
    await settled(page);
    await page.getByLabel("Colour by category").check();
    await page.getByRole("listitem").getByText("Experts").waitFor();
    await page.waitForURL(/color=category/);
    const [{ processes }] = await server.list(`${run.url}/tracks`);
    assert.deepEqual(
      processes.find(({ name }) => name === "Model").tracks.map(({ name }) => name),
      ["Iterations", "Layers"],
    );
  });
});
