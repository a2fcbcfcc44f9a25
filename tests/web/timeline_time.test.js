// The timeline's arithmetic of time: the viewport, the ruler and the steps.
import assert from "node:assert/strict";
import { test } from "node:test";
import { seededRandom } from "../support/random.js";
import { importSource } from "../support/typescript.js";

const time = await importSource(
  ...["viewport", "ticks", "steps", "tracks"].map((name) => `timeline/model/${name}.ts`),
);

const EPOCH = 1736408883688177930n;
const HOUR = 3_600_000_000_000n;
const bounds = { start: EPOCH, end: EPOCH + 10n * HOUR };

test("zooming from ten hours to 1 ns and back keeps the instant under the pointer", () => {
  const random = seededRandom(1).fraction;
  for (let round = 0; round < 50; round++) {
    const share = 0.1 + 0.8 * random();
    let view = time.viewportOf(bounds);
    const held = time.timeAt(view, share);
    for (const factor of [0.61, 1.7]) {
      for (let step = 0; step < (factor < 1 ? 70 : 55); step++) {
        view = time.zoomed(view, factor, share, bounds);
        const drift = time.timeAt(view, share) - held;
        assert.ok(drift >= -1n && drift <= 1n, `${drift} ns off at a span of ${view.spanNs}`);
      }
      if (factor < 1) assert.equal(view.spanNs, 1);
    }
  }
});

test("neighbouring nanoseconds of an epoch time lie apart on screen", () => {
  const view = time.viewportOf({ start: EPOCH + 1n, end: EPOCH + 5n });
  const shares = [1n, 2n, 3n, 5n].map((ns) => time.shareOf(view, EPOCH + ns));
  assert.deepEqual(shares, [0, 0.25, 0.5, 1]);
  assert.deepEqual(time.rangeOf(view), { start: EPOCH + 1n, end: EPOCH + 5n });
});

test("pans of less than a nanosecond add up", () => {
  let view = time.viewportOf({ start: EPOCH, end: EPOCH + 4n });
  for (let step = 0; step < 24; step++) view = time.panned(view, -0.125);
  assert.deepEqual(view, { start: EPOCH - 3n, fraction: 0, spanNs: 4 });
});

test("the view cannot leave the data", () => {
  const data = { start: EPOCH, end: EPOCH + 1000n };
  const kept = (start, end) =>
    time.rangeOf(time.clamped(time.viewportOf({ start: EPOCH + start, end: EPOCH + end }), data));
  assert.deepEqual(kept(-5000n, -4900n), { start: EPOCH - 20n, end: EPOCH + 80n });
  assert.deepEqual(kept(5000n, 5100n), { start: EPOCH + 920n, end: EPOCH + 1020n });
  assert.deepEqual(kept(-HOUR, HOUR), { start: EPOCH - 20n, end: EPOCH + 1020n });
  assert.deepEqual(kept(300n, 400n), { start: EPOCH + 300n, end: EPOCH + 400n });
});

test("revealing moves the view no more than it must", () => {
  const view = time.viewportOf({ start: 0n, end: 10_000n });
  const shown = (start, end) => time.rangeOf(time.revealing(view, { start, end }));
  assert.deepEqual(shown(100n, 600n), { start: 0n, end: 10_000n });
  assert.deepEqual(shown(20_000n, 21_000n), { start: 15_500n, end: 25_500n });
  assert.deepEqual(shown(0n, 20_000n), { start: -3000n, end: 23_000n });
  assert.deepEqual(shown(100n, 102n), { start: 60n, end: 142n });
});

test("a glide starts and ends where it should, and never loses sight of its goal", () => {
  const from = time.viewportOf(bounds);
  const to = time.viewportOf({ start: EPOCH + HOUR + 7n, end: EPOCH + HOUR + 17n });
  assert.deepEqual(time.rangeOf(time.between(from, to, 0)), bounds);
  assert.equal(time.between(from, to, 1), to);
  for (let progress = 0.05; progress < 1; progress += 0.05) {
    const share = time.shareOf(time.between(from, to, progress), to.start);
    assert.ok(share >= 0 && share <= 1, `at ${progress}`);
  }
});

test("offsets are written exactly, to the precision asked for", () => {
  const text = (...values) => time.formatOffset(...values).replaceAll("\u2009", "_");
  assert.equal(text(0n), "0 ns");
  assert.equal(text(1_000_001n), "1.000_001 ms");
  assert.equal(text(12_345_678_901n), "12.345_678_901 s");
  assert.equal(text(12_300_000n, 100_000n), "12.3 ms");
  assert.equal(text(-2_500n, 500n), "−2.5 µs");
  assert.equal(text(500_000n, 500_000n, 2_000_000n), "0.5 ms");
  assert.equal(text(2n * HOUR + 61_000_000_007n), "2:01:01.000_000_007");
});

test("at every zoom the ticks are distinct and leave room for their labels", () => {
  for (let span = 1; span < 4e13; span *= 1.9) {
    const view = { start: EPOCH + 3n * HOUR + 12_345n, fraction: 0.25, spanNs: span };
    const ticks = time.ticksOf(view, EPOCH, 1200);
    assert.ok(ticks.length >= 2 && ticks.length <= 18, `${ticks.length} ticks over ${span} ns`);
    assert.equal(new Set(ticks.map(({ label }) => label)).size, ticks.length);
    assert.ok((ticks[1].share - ticks[0].share) * 1200 > ticks[1].label.length * 6);
  }
});

test("the extent is on the aligned axis, and the first view leaves out early counters", () => {
  const capture = (offset, first, firstSlice, last) => ({
    clock_offset_ns: offset,
    first_ns: first,
    first_slice_ns: firstSlice,
    last_ns: last,
    last_slice_end_ns: firstSlice && last,
  });
  const captures = [capture(0, "10", "100", "200"), capture(1000, "1090", "1090", "1250")];
  assert.deepEqual(time.extentOf([...captures, capture(0, null, null, null)]), {
    bounds: { start: 10n, end: 250n },
    slices: { start: 90n, end: 250n },
    opening: { start: 90n, end: 250n },
  });
  const nextDay = time.extentOf([...captures, capture(0, "90000", "90000", "90100")]);
  assert.deepEqual([nextDay.opening.end, nextDay.slices.end], [250n, 90100n]);
  assert.equal(time.extentOf([capture(0, null, null, null)]), null);
});

test("step bands join devices, do not overlap, and skip a capture without step marks", () => {
  const row = (step, wall_start_ns, wall_end_ns) => ({ step, wall_start_ns, wall_end_ns });
  const rows = [
    row(1, "105", "170"),
    row(2, "170", "230"),
    row(1, "105", "175"),
    row(3, null, null),
    row(null, "100", "300"),
  ];
  const steps = time.stepsOf({ clock_offset_ns: 5 }, rows);
  assert.deepEqual(steps, [
    { step: 1, start: 100n, end: 170n },
    { step: 2, start: 170n, end: 225n },
  ]);
  assert.deepEqual(time.stepsWithin(steps, { start: 170n, end: 170n }), [steps[1]]);
});

test("work is framed only where it is a small part of its capture", () => {
  const capture = { clock_offset_ns: 100, first_slice_ns: "100", last_slice_end_ns: "10100" };
  const framed = (...ranges) =>
    time.briefWork(
      capture,
      ranges.map(([work_start_ns, work_end_ns]) => ({ work_start_ns, work_end_ns })),
    );
  assert.deepEqual(framed(["1100", "1200"], ["2000", "2100"]), { start: 900n, end: 2100n });
  assert.equal(framed(["1100", "9000"]), undefined);
  assert.equal(framed([null, null]), undefined);
});
