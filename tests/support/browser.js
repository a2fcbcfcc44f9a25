// Drives the viewer in Chromium: the one named by CHROMIUM, else the system's, else Playwright's.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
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
    await (browser ? page.context() : used).close();
    assert.deepEqual(
      faults.filter((fault) => !expected?.test(fault)),
      [],
    );
  });
  return page;
}
