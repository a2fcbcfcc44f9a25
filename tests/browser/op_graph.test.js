// The pages of PyPTO's dumps, on synthetic ones.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { useBrowser } from "../support/browser.js";
import { chainOf, programOf, staticRun, topologyOf } from "../support/op_graph.js";
import { useServer } from "../support/server.js";

describe("the pages of operation graphs", () => {
  const open = useBrowser();
  const server = useServer();
  let run;
  let artifacts;

  before(async () => {
    run = await server.upload({
      ...staticRun(),
      "pass/Before_1_X.json": programOf(chainOf(12)),
      "pass/After_1_X.json": programOf(chainOf(11)),
      "other/run/topo.json": topologyOf([[1, 2], [3], [3], []]),
    });
    artifacts = await server.list(`${run.url}/artifacts`);
  });

  function openKind(t, kind, { path = "", ...options } = {}) {
    const { id } = artifacts.find((item) => item.kind === kind && item.path.endsWith(path));
    return open(t, `${server.url}#${run.url}/artifacts?artifact=${id}`, options);
  }

  const node = (page, name) => page.locator(".diagram").getByRole("button", { name });

  test("a graph opens at its colours, expands, folds and is searched", async (t) => {
    const page = await openKind(t, "op_graph", { path: "program.json" });
    await node(page, /^Colour 1/).click();
    await node(page, /#10011/).waitFor();
    assert.equal(await page.locator(".diagram .node").count(), 13);
    await node(page, "Fold Colour 1").press("Enter");
    await node(page, /^Colour 1/).waitFor();
    await page.getByRole("searchbox", { name: "Find an operation" }).fill("EXP");
    await page
      .getByRole("complementary", { name: "EXP #10003" })
      .getByText("model/attention.py:3")
      .waitFor();
  });

  test("the drawing and the table find the same operation by its number", async (t) => {
    const page = await openKind(t, "op_graph", { path: "program.json" });
    await page.getByRole("searchbox", { name: "Find an operation" }).fill("#10003");
    await page.getByRole("complementary", { name: "EXP #10003" }).waitFor();
    const rows = page.getByRole("table", { name: "Operations" }).locator("tbody tr");
    await rows.nth(1).waitFor({ state: "detached" });
    assert.match(await rows.innerText(), /^10003/);
  });

  test("the critical path is walked in order", async (t) => {
    const page = await openKind(t, "op_run");
    await page.locator("#tasks select").selectOption("true");
    await page.locator("#tasks th[aria-sort]").waitFor({ state: "detached" });
    await page.locator("#tasks table[aria-busy=false] a.row-link").first().click();
    await page.getByText(/^1 of \d+ on the critical path/).waitFor();
    assert.ok(await page.getByRole("button", { name: "Previous on the" }).isDisabled());
    await page.getByRole("button", { name: "Next on the critical path" }).click();
    await page.getByText(/^2 of \d+ on the critical path/).waitFor();
  });

  test("a task leads to its source line and its leaf graph", async (t) => {
    const page = await openKind(t, "op_run");
    await page.getByText("assumed", { exact: true }).waitFor();
    await node(page, /^Task 2/).click();
    await page.getByRole("complementary").getByText("model/mlp.py:42").waitFor();
    assert.equal(await page.locator("img[src=x]").count(), 0);
    await page.getByRole("link", { name: "Leaf graph" }).click();
    await node(page, /^EXP/).waitFor();
    assert.equal(await page.locator(".diagram .node").count(), 1);
  });

  test("a removed operation leads to the graph before the pass", async (t) => {
    const page = await openKind(t, "pass_diff");
    await page.getByText("12 → 11").first().waitFor();
    await page.getByRole("link", { name: /^EXP\[/ }).click();
    await page.getByRole("complementary", { name: "EXP #10011" }).waitFor();
  });

  test("a topology is drawn, in Chinese too", async (t) => {
    const page = await openKind(t, "op_topology", { locale: "zh-CN", colorScheme: "dark" });
    await page.getByRole("region", { name: "依赖关系" }).locator(".node").first().waitFor();
    assert.equal(await page.locator(".diagram .edge").count(), 4);
  });
});
