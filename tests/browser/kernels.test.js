// The kernel registry and the page of each kind of kernel artifact, on synthetic dumps.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import {
  companionOf,
  launchConfig,
  objectOf,
  opProfile,
  SYMBOL,
  simulatedTrace,
} from "../api/kernel_dumps.js";
import { settled, useBrowser } from "../support/browser.js";
import { demoFolder, listFiles } from "../support/program.js";
import { useServer } from "../support/server.js";

const TAG = "<img src=x>";
const NAMES = [`${SYMBOL}_1`, TAG];

describe("the kernel pages", () => {
  const open = useBrowser();
  const server = useServer();
  let run;

  before(async () => {
    const folder = await demoFolder(
      "--ranks",
      2,
      "--write-ranks",
      1,
      "--steps",
      2,
      "--layers",
      1,
      "--fault",
      "none",
    );
    // The dumps are of an operator called Gather.
    const renamed = (path) =>
      readFileSync(join(folder, path), "utf8").replaceAll("GatherV2", "Gather");
    const object = objectOf(NAMES);
    run = await server.upload({
      ...Object.fromEntries(listFiles(folder).map((path) => [path, renamed(path)])),
      [`build/${SYMBOL}.o`]: object,
      [`build/${SYMBOL}.json`]: companionOf(NAMES, object),
      "cut.o": object.subarray(0, 300),
      "dumpData_1_7/kernel_config.bin": launchConfig({ kernel_name: TAG }),
      ...opProfile("starved", [96, 96, 1, 1]),
      ...opProfile("even", [48, 48, 48, 48]),
      "simulator/core0.veccore0/trace.json": JSON.stringify(simulatedTrace("core0.veccore0")),
      "simulator/core0.veccore0/core0.veccore0_code_exe.csv": `code,call_count,cycles,running_time(us)\nsrc/${TAG}.cpp:9,1,50,1\n`,
    });
  });

  test("each kind opens from the list, and names stay text", async (t) => {
    const page = await open(t, `${server.url}#${run.url}/artifacts`);
    const shown = [
      [`build/${SYMBOL}.o`, TAG],
      [`build/${SYMBOL}.json`, "Matches the object"],
      ["cut.o", "cut or damaged"],
      ["dumpData_1_7", TAG],
      ["starved", "Starved blocks: 2"],
      ["simulator", `${TAG}.cpp:9`],
    ];
    for (const [name, text] of shown) {
      await page.getByRole("link", { name, exact: true }).click();
      await page.getByRole("link", { name: "All artifacts" }).waitFor();
      await page.getByText(text).first().waitFor();
      await settled(page);
      await page.goBack();
    }
  });

  test("two profiles stand side by side", async (t) => {
    const page = await open(t, `${server.url}#${run.url}/artifacts`);
    await page.getByRole("link", { name: "even", exact: true }).click();
    await page.getByRole("combobox", { name: "Compare with" }).click();
    await page.getByRole("option", { name: "starved" }).click();
    const cells = page.getByRole("row", { name: /Longest block/ }).getByRole("cell");
    await cells.first().waitFor();
    assert.deepEqual((await cells.allInnerTexts()).slice(1), ["48.0 µs", "96.0 µs", "-50.0%"]);
  });

  test("so do two profiles that were uploaded as two runs", async (t) => {
    await server.upload(opProfile("before", [96, 96, 96, 96]), { name: "monday" });
    const { url } = await server.upload(opProfile("after", [72, 72, 72, 72]));
    const page = await open(t, `${server.url}#${url}/artifacts`);
    await page.getByRole("combobox", { name: "Compare with" }).click();
    await page.getByRole("option", { name: "monday" }).click();
    await page.reload();
    await page.getByRole("heading", { name: "The other: monday · before" }).waitFor();
    const cells = page.getByRole("row", { name: /Longest block/ }).getByRole("cell");
    assert.deepEqual((await cells.allInnerTexts()).slice(1), ["72.0 µs", "96.0 µs", "-25.0%"]);
  });

  test("a kernel's slice leads to its object, its profile and its registry entry", async (t) => {
    const [capture] = run.captures;
    const [entry] = await server.list(`${capture.url}/kernels/entries`, { type: "Gather" });
    const page = await open(
      t,
      `${server.url}#${run.url}/timeline?capture=${capture.id}&slice=${entry.slice}`,
    );
    for (const name of ["Kernel object", "Operator profile"]) {
      await page.getByRole("link", { name }).click();
      await page.getByRole("heading", { level: 1, name }).waitFor();
      await page.goBack();
    }
    await page.getByRole("link", { name: "Launch registry" }).click();
    await page.getByRole("region", { name: entry.name }).getByText("Longest launch").waitFor();

    await page.getByRole("combobox", { name: "Chip" }).click();
    await page.keyboard.type("Ascend910B3");
    await page.keyboard.press("Enter");
    await page.getByText("20 cube, 40 vector").waitFor();
  });
});
