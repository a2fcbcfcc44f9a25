import assert from "node:assert/strict";
import { test } from "node:test";
import { importSource } from "../support/typescript.js";

const kit = await importSource(
  "kit/api.ts",
  "kit/format.ts",
  "kit/i18n.ts",
  "kit/links.ts",
  "kit/router.ts",
);

test("a duration takes the unit that suits it", () => {
  const cases = [
    [0, "0"],
    [1, "1 ns"],
    [999, "999 ns"],
    [1000, "1.00 µs"],
    [12_345, "12.3 µs"],
    [99_960, "100 µs"],
    [999_400, "999 µs"],
    [999_700, "1.00 ms"],
    [-8_499_000, "-8.50 ms"],
    [132_233_522, "132 ms"],
    [59e9, "59.0 s"],
    [90e9, "1.50 min"],
    [7200e9, "2.00 h"],
  ];
  for (const [ns, text] of cases) assert.equal(kit.formatDuration(ns), text);
});

test("sizes, shares and differences", () => {
  assert.equal(kit.formatBytes(0), "0 B");
  assert.equal(kit.formatBytes(1023), "1,023 B");
  assert.equal(kit.formatBytes(1536), "1.50 KiB");
  assert.equal(kit.formatBytes(5 * 2 ** 30), "5.00 GiB");
  assert.equal(kit.formatPercent(0.1234), "12.3%");
  assert.equal(kit.formatPercent(0.00001), "<0.1%");
  assert.equal(kit.formatPercent(1), "100%");
  assert.equal(kit.signed(kit.formatBytes)(2048), "+2.00 KiB");
  assert.equal(kit.signed(kit.formatBytes)(-2048), "-2.00 KiB");
});

test("what is unknown shows as a dash, not as NaN", () => {
  for (const format of [kit.formatDuration, kit.formatBytes, kit.formatPercent, kit.formatCount]) {
    for (const value of [null, undefined, Number.NaN, 1 / 0]) assert.equal(format(value), "–");
  }
});

test("axis labels lose only the zeros after the point", () => {
  const trimmed = ["2.00 ms", "2.50 ms", "20.0 ms", "200 ms", "1,000 B", "2.05 s"].map(
    kit.trimZeros,
  );
  assert.deepEqual(trimmed, ["2 ms", "2.5 ms", "20 ms", "200 ms", "1,000 B", "2.05 s"]);
});

test("instants past 2^53 keep their last digit", () => {
  assert.equal(kit.elapsedNs("1736405443863674401", "1736405443863674402"), 1);
  assert.equal(kit.addNs("1736405443863674401", -2), "1736405443863674399");
});

test("any name survives a trip through the URL", () => {
  for (const name of ["a/b", "50%", "a&b=c", "#?", "<img>", "算子 +1", "a,b", "%2C"]) {
    const { path, params } = kit.parseRoute(kit.href(["runs", name], { q: name }));
    assert.deepEqual(path, ["runs", name]);
    assert.equal(params.get("q"), name);
  }
});

test("a mistyped URL still gives a route", () => {
  assert.deepEqual(kit.parseRoute("").path, []);
  assert.deepEqual(kit.parseRoute("#//runs/%E0%/").path, ["runs", "%E0%"]);
});

test("a link to the timeline keeps slice 0 and drops what is unknown", () => {
  assert.equal(
    kit.timelineHref("r", { capture: "c", slice: 0, start: null }),
    "#/runs/r/timeline?capture=c&slice=0",
  );
});

test("words follow the language, and an unknown code shows as it is", () => {
  const t = kit.defineText({ states: { ready: "Ready" } }, { states: { ready: "已就绪" } });
  kit.setLanguage("zh");
  assert.equal(kit.wordsFor(t.states, "ready"), "已就绪");
  kit.setLanguage("en");
  assert.equal(kit.wordsFor(t.states, "ready"), "Ready");
  assert.equal(kit.wordsFor(t.states, "on_hold"), "on hold");
  assert.equal(kit.wordsFor(t.states, "constructor"), "constructor");
});

test("a refusal keeps the server's words, and a proxy's page is not shown", () => {
  const refusal = kit.ApiError.fromReply(413, '{"code":"too_large","detail":"Over 100 GB."}');
  assert.deepEqual([refusal.code, refusal.message], ["too_large", "Over 100 GB."]);
  assert.equal(
    kit.ApiError.fromReply(502, "<html>Bad gateway</html>").message,
    "The server answered with status 502.",
  );
});
