// Drives the viewer in Chromium: the one named by CHROMIUM, else the system's, else Playwright's.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before } from "node:test";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.CHROMIUM || candidates.find((path) => existsSync(path));
}

export function launchBrowser() {
  return chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/**
 * Opens `url` in a new profile. `faults` gathers each console error, uncaught exception and
 * request to another origin; such a request is never sent. `options` are Playwright's for a
 * context, such as `colorScheme` and `locale`.
 */
export async function watchPage(browser, url, options = {}) {
  const { origin } = new URL(url);
  const faults = [];
  const context = await browser.newContext({
    viewport: { width: 1440, height: 900 },
    locale: "en-US",
    ...options,
  });
  await context.route(
    (target) => target.origin !== origin,
    (route) => {
      faults.push(`request to ${route.request().url()}`);
      return route.abort();
    },
  );
  context.on("weberror", (event) => faults.push(event.error().stack));
  context.on("console", (message) => {
    if (message.type() === "error") faults.push(`${message.text()} (${message.location().url})`);
  });
  const page = await context.newPage();
  await page.goto(url);
  return { page, faults };
}

/**
 * Opens `url` for the test `t`, which fails if the page had a fault. `expected` matches the faults
 * that the test provokes. Given a `browser`, it is used and left open; that is much quicker.
 */
export async function openPage(t, url, { browser, expected, ...options } = {}) {
  const used = browser ?? (await launchBrowser());
  const { page, faults } = await watchPage(used, url, options).catch(async (error) => {
    if (!browser) await used.close();
    throw error;
  });
  t.after(async () => {
    if (process.env.NPUSCOPE_SHOTS && !page.isClosed()) {
      const path = join(process.env.NPUSCOPE_SHOTS, `${t.name.replace(/\W+/g, "-")}.png`);
      await page.screenshot({ path });
    }
    await (browser ? page.context() : used).close();
    assert.deepEqual(
      faults.filter((fault) => !expected?.test(fault)),
      [],
    );
  });
  return page;
}

/** One Chromium for all tests of the describe() that calls this. Gives openPage for it. */
export function useBrowser() {
  let browser;
  before(async () => {
    browser = await launchBrowser();
  });
  after(() => browser?.close());
  return (t, url, options) => openPage(t, url, { ...options, browser });
}

/** Waits until nothing on the page is loading and each chart has been drawn. */
export async function settled(page) {
  const isSettled = () =>
    document.querySelector("main > *") &&
    !document.querySelector(".loading, [aria-busy=true], .chart > div:empty");
  // An answer can start further requests, so the calm must last.
  do {
    await page.waitForFunction(isSettled);
    await page.waitForTimeout(100);
  } while (!(await page.evaluate(isSettled)));
}

/** Drags files or folders from the disk into the window and drops them, as a file manager does. */
export async function dropFiles(page, ...files) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 400, y: 300, data });
  }
  await session.detach();
}
