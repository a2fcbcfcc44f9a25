// What the pages say of real captures. The figures are the vendor's.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { settled, useBrowser } from "../support/browser.js";
import { needsReference, referencePath } from "../support/reference.js";
import { eventually, useServer } from "../support/server.js";
import { card } from "./locators.js";

describe("the pages of real captures", needsReference, () => {
  const open = useBrowser();
  const server = useServer();
  const upload = (...path) => server.upload(referencePath(...path, "input"));
  const openAt = (t, run, view) => open(t, `${server.url}#${run.url}/${view}`);
  let level1;

  before(async () => {
    level1 = await upload("captures", "torch_npu_text_level1");
  });

  test("a collective has its bandwidth, and waiting for absent ranks is no transfer", async (t) => {
    const page = await openAt(t, level1, "communication");
    await page.getByRole("row", { name: /586_0_1.*15\.8 GB\/s/ }).waitFor();
    await page.getByRole("button", { name: "Across ranks" }).click();
    await page.getByText(/The run has 2 of its 8 ranks/).waitFor();
  });

  test("a backward kernel shows the stack of its forward operator", async (t) => {
    const [capture] = level1.captures;
    const [kernel] = await server.list(`${capture.url}/slices`, {
      q: "Conv2DBackpropFilter",
      kind: "kernel",
    });
    const page = await openAt(t, level1, `timeline?capture=${capture.id}&slice=${kernel.id}`);
    await card(page, "Python stack of the forward operator")
      .getByText("alexnet.py")
      .first()
      .waitFor();
  });

  test("live blocks explain the whole peak, and belong to their pool", async (t) => {
    const page = await openAt(t, level1, "memory");
    await page
      .getByText(/hold 560 MiB of the 1\.23 GiB peak\. The other \d+ MiB was allocated before/)
      .waitFor();
    await page
      .getByRole("combobox", { name: "Component" })
      .selectOption({ label: "APP · Device 0" });
    await card(page, "Live at the peak of APP")
      .getByText(/records blocks only for PTA/)
      .waitFor();
  });

  test("a type has one total, and narrows to itself alone", async (t) => {
    const run = await upload("structure", "ascend-qwen3-train");
    const page = await openAt(t, run, "operators?operators.q=mul");
    const names = () => page.locator("tbody td.name:first-child").allInnerTexts();
    await eventually(async () => (await names()).includes("Mul"));
    assert.equal(new Set(await names()).size, (await names()).length);
    assert.equal(await page.getByText(/A row opens/).count(), 0, "it has no timeline");

    await page.getByRole("searchbox").fill("mul ");
    const types = await server.list(`${run.captures[0].url}/operators`, {
      by: "op_type",
      q: "mul",
    });
    const place = types.findIndex(({ name }) => name === "Mul");
    await settled(page);
    const box = await page.locator("canvas, .chart svg").first().boundingBox();
    await page.mouse.click(
      box.x + box.width / 2,
      box.y + ((box.height - 30) * (place + 0.5)) / types.length,
    );
    await page.getByRole("button", { name: "Only Mul" }).waitFor();
    await eventually(async () => (await names()).every((name) => name === "Mul"), "only Mul");
  });

  test("a GPU run offers no Ascend chip", async (t) => {
    const page = await openAt(t, await upload("captures", "kineto_amd"), "kernels");
    await card(page, "Launch registry").waitFor();
    assert.equal(await page.getByText(/chip to see|Chip: from/).count(), 0);
    assert.equal(await page.getByRole("combobox", { name: "Chip" }).count(), 0);
  });
});
