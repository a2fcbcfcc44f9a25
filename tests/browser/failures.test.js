// Snapshots on the Memory page, and the Hang page.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { useBrowser } from "../support/browser.js";
import { flightOf, framesOf, MIB, pickle, snapshotOf } from "../support/pickle.js";
import { useServer } from "../support/server.js";
import { card } from "./locators.js";

describe("failures", () => {
  const open = useBrowser();
  const server = useServer();

  test("running out leads from the verdict to the lines, as text", async (t) => {
    const blocks = [
      [40, framesOf("<b>.py:5:attend", "train.py:9:main")],
      [20, framesOf("loss.py:3:loss", "train.py:9:main")],
    ];
    const oom = { action: "oom", size: 60 * MIB, device_free: 0 };
    const run = await server.upload({ a: pickle(snapshotOf(100, blocks, [oom])) });
    const page = await open(t, `${server.url}#${run.url}/overview`);
    await page.getByRole("link", { name: "The snapshot of device 0" }).click();
    await card(page, "Allocated by line").getByText("<b>.py(5): attend").waitFor();
    await card(page, "Segments").getByText("The largest gap is 40.0 MiB.").waitFor();
    const frames = card(page, "Allocated by stack").getByRole("button");
    await frames.filter({ hasText: "loss.py(3)" }).click();
    assert.deepEqual(await frames.allTextContents(), ["loss.py(3): loss · 20.0 MiB"]);
  });

  test("the graph leads from the victims to the culprit's stack", async (t) => {
    const record = (state) => pickle(flightOf({ g: [0, 1, 2] }, [["g", 1, "completed"], ...state]));
    const waiting = record([["g", 2, "scheduled", { frames: framesOf("sync.py:4:reduce") }]]);
    const run = await server.upload({ r0: waiting, r1: waiting, r2: record([]) });
    const page = await open(t, `${server.url}#${run.url}/overview`);
    await page.getByRole("link", { name: "Who waits for whom" }).click();
    await card(page, "Stack, outermost first").getByText("train.py(7): step").waitFor();
    const nodes = card(page, "Who waits for whom").getByRole("link");
    assert.match(
      (await nodes.allTextContents()).join("|"),
      /^Rank 2Waits for nobody\|Rank 0.+all_reduce #2/,
    );
    await nodes.last().click();
    await card(page, "Stack, outermost first").getByText("sync.py(4): reduce").waitFor();
  });
});
