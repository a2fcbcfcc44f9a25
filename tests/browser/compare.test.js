// The Compare tab and the trend, on synthetic jobs.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { GATE_CASES, pathsOf, uploadPair } from "../api/gate_cases.js";
import { gpuJob, gpuTrace } from "../api/gpu_job.js";
import { settled, useBrowser } from "../support/browser.js";
import { useServer } from "../support/server.js";

const KERNEL = "<img src=x>gemm";

describe("comparing runs in the viewer", () => {
  const open = useBrowser();
  const server = useServer();
  let first;
  let second;

  before(async () => {
    const upload = (name, label, time) =>
      server.upload(gpuJob([time - 10, time, time + 10], { kernel: KERNEL }), { name, label });
    first = await upload("<b>monday", "job=nightly", 9900);
    await upload("unrelated", "job=other", 4900);
    second = await upload("tuesday", "job=nightly", 10700);
  });

  const verdict = (page, name) => page.getByRole("status").getByRole("heading", { name }).waitFor();

  test("the list leads to a verdict that names the kernel, and the URL holds it", async (t) => {
    const page = await open(t, server.url);
    await page.getByRole("row", { name: "tuesday" }).getByRole("link", { name: "Compare" }).click();
    await verdict(page, "Regressed");
    assert.match(await page.locator(".compare-verdict").innerText(), /<img src=x>gemm · \+800 µs/);
    const row = page.getByRole("table", { name: "Differences" }).getByRole("row", { name: KERNEL });
    assert.match(await row.innerText(), /\+8\.1%.*Slower/s);

    await page.getByRole("combobox", { name: "Threshold" }).selectOption("0.1");
    await page.reload();
    await verdict(page, "Unchanged");
    await page.goBack();
    await verdict(page, "Regressed");
    await page.getByRole("link", { name: "Swap" }).click();
    await verdict(page, "Improved");
    await page.getByRole("button", { name: "中文" }).click();
    await verdict(page, "性能提升");
  });

  test("communication that moved behind computing is not slower", async (t) => {
    // Each step computes for 8 ms. Its all-reduce follows that, or begins `early` and lasts longer.
    const job = (early, time) => {
      const work = [
        ["aten::mm", "gemm", 8000],
        ["nccl:all_reduce", "ncclDevKernel_AllReduce_Sum_f32_RING_LL", time - early],
      ];
      const trace = JSON.parse(gpuTrace(Array(4).fill(work)));
      for (const event of trace.traceEvents.filter(({ name }) => name.startsWith("ncclDev"))) {
        Object.assign(event, { tid: 8, ts: event.ts - early, dur: time });
        event.args.stream = 8;
      }
      return server.upload({ "a.json": JSON.stringify(trace) });
    };
    const baseline = await job(500, 4000);
    const run = await job(4000, 5000);
    const query = `baseline=${baseline.id}&kind=communication`;
    const page = await open(t, `${server.url}#${run.url}/compare?${query}`);
    await verdict(page, "Improved");
    await settled(page);
    const row = (name) => page.getByRole("row", { name }).innerText();
    assert.match(await row(/Exposed/), /-2\.50? ms.*Faster/s);
    assert.match(await row(/Overlapped/), /\+3\.50? ms.*Larger/s);
    assert.match(await row(/all.?reduce/i), /\+1(\.00)? ms.*Larger/s);
    assert.equal(await page.locator("main .danger").count(), 0);
  });

  test("each case of the gate reads the same here and in the trend", async (t) => {
    const page = await open(t, server.url);
    for (const [name, expected] of GATE_CASES) {
      const { baseline, run, label } = await uploadPair(server, await pathsOf(expected));
      await page.goto(`${server.url}#/runs/${run}/compare?baseline=${baseline}`);
      await verdict(page, expected.heading);
      if (name.startsWith("1 of 8")) await page.getByText("Rank 6 slowed down most").waitFor();
      await page.goto(`${server.url}#/trend?label=${label}`);
      await page.getByRole("row", { name: expected.heading }).first().waitFor();
      for (const id of [baseline, run]) await server.request("DELETE", `/runs/${id}`);
    }
  });

  test("the trend shows one label, and a point leads to the comparison", async (t) => {
    const page = await open(t, server.url);
    await page.getByRole("link", { name: "Trend" }).click();
    await page.getByRole("combobox", { name: "Label" }).selectOption("job=nightly");
    await settled(page);
    const names = await page.getByRole("table").getByRole("link").allInnerTexts();
    assert.deepEqual(names, ["tuesday", "<b>monday"]);
    await page.getByRole("img", { name: "Step time" }).click({ position: { x: 1000, y: 100 } });
    await verdict(page, "Regressed");
    assert.ok(page.url().endsWith(`#/runs/${second.id}/compare?baseline=${first.id}`));
  });
});
