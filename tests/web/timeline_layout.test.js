// Which lanes there are, where they lie, what an area over them covers, and the view in a URL.
import assert from "node:assert/strict";
import { test } from "node:test";
import { importSource } from "../support/typescript.js";

const model = await importSource(
  ...["lanes", "layout", "hit", "area", "view_state"].map((name) => `timeline/model/${name}.ts`),
  "kit/query.ts",
);

const track = (id, name, more) => ({ id, name, kind: "slices", device: 0, rows: 1, ...more });
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

function captureOf(rank) {
  const planes = many(8, (i) => track(4 + i, `Plane ${i}`, { role: "plane_task" }));
  const counters = many(300, (i) => track(12 + i, `QoS ${i}`, { kind: "counter", rows: 0 }));
  return {
    capture: `c${rank}`,
    rank,
    clock_offset_ns: rank * 1000,
    processes: [
      { id: 0, name: "Python", tracks: [track(0, "Thread 7", { device: null, rows: 60 })] },
      { id: 1, name: "Ascend Hardware", tracks: [track(1, "Stream 2"), track(2, "Stream 20")] },
      { id: 2, name: "QoS", tracks: counters },
      { id: 3, name: "HCCL", tracks: [track(3, "Group 0 Communication"), ...planes] },
    ],
  };
}

function layoutOf(ranks, { open = [], ...options } = {}, height = 700) {
  const toggled = new Map(open.map((key) => [key, true]));
  const captures = many(ranks, captureOf);
  return model.layoutOf(captures, { toggled, filter: "", pinned: [], ...options }, height);
}

const keysOf = (placed) => placed.map(({ lane }) => lane.key);

test("the first view fits: counters are put away, planes share a lane, a deep track is squeezed", () => {
  const layout = layoutOf(2);
  const keys = ["c0", "c0.p0", "c0.0", "c0.p1", "c0.1", "c0.2", "c0.p3", "c0.3", "c0.b4", "c0.c"];
  assert.deepEqual(keysOf(layout.lanes), [...keys, "c1"]);
  assert.equal(layout.maxScroll, 0);
  const python = (of) => of.homes.get("c0.0").lane.height;
  assert.ok(python(layout) < 80);
  assert.ok(python(layoutOf(2, { open: ["c0.0"] })) >= 60 * model.ROW_PX);
});

test("at any scroll position, the lanes placed are exactly those that reach the stage", () => {
  const layout = layoutOf(3000, { open: ["c40", "c40.c", "c40.c2"], pinned: ["c1.1"] });
  for (let scroll = 0; scroll <= layout.maxScroll; scroll += 397) {
    const bottom = scroll + layout.bottom - layout.top;
    const expected = layout.lanes.filter(({ lane, y }) => y < bottom && y + lane.height > scroll);
    assert.deepEqual(keysOf(model.lanesInView(layout, scroll)), keysOf(expected));
  }
});

test("a rank's header stays at the top while its tracks scroll, and takes the clicks there", () => {
  const layout = layoutOf(2, { open: ["c0.0", "c1"] });
  const placed = model.place(layout, 300);
  assert.deepEqual([placed.at(-1).lane.key, placed.at(-1).y], ["c0", layout.top]);
  assert.equal(model.rowAt(placed, layout.top + 5).placed.lane.key, "c0");
});

test("every row is hit where it is drawn", () => {
  const layout = layoutOf(1, { open: ["c0.0"], pinned: ["c0.2"] }, 2000);
  const rows = [...many(60, (row) => [0, row]), ...many(11, (id) => [id + 1, 0])];
  for (const [id, row] of rows) {
    const { y, height, pinned } = model.placeOfRow(layout, 0, { capture: "c0", track: id, row });
    const hit = model.rowAt(model.place(layout, 0), y + height / 2);
    assert.deepEqual([hit.band.track.id, hit.row, pinned], [id, row, id === 2]);
  }
});

test("a row in a closed rank lies on its header, and a filtered one nowhere", () => {
  const row = { capture: "c1", track: 1, row: 0 };
  const layout = layoutOf(2);
  const { y, band } = model.placeOfRow(layout, 0, row);
  assert.equal(model.rowAt(model.place(layout, 0), y).placed.lane.key, "c1");
  assert.equal(band, undefined);
  assert.equal(model.placeOfRow(layoutOf(2, { filter: "python" }), 0, row), null);
});

test("pinned tracks leave room for the others", () => {
  const layout = layoutOf(4, { open: ["c0.0", "c1.0"], pinned: ["c0.0", "c1.0", "gone.3"] });
  assert.deepEqual(keysOf(layout.pinned), ["c0.0", "c1.0"]);
  assert.ok(layout.bottom - layout.top > 200);
});

test("the filter finds tracks on every rank and opens what hides them", () => {
  const found = (filter) =>
    keysOf(layoutOf(3, { filter }).lanes.filter(({ lane }) => lane.kind === "track"));
  assert.deepEqual(found("stream 2"), ["c0.1", "c1.1", "c2.1"]);
  assert.deepEqual(found("Rank 2  hardware, rank 1 plane 3"), ["c1.7", "c2.1", "c2.2"]);
  assert.deepEqual(found("rank 0 qos 299"), ["c0.311"]);
  assert.deepEqual(layoutOf(3, { filter: "(.*" }).lanes, []);
});

test("an area covers what closed groups hide, and nothing for an open header", () => {
  const lanes = layoutOf(2).lanes.map(({ lane }) => lane);
  const over = (...keys) => model.keysOver(lanes.filter(({ key }) => keys.includes(key)));
  assert.deepEqual(over("c0", "c0.p1", "c0.1"), ["c0.1"]);
  assert.deepEqual(over("c0.b4", "c1"), [...many(8, (i) => `c0.${4 + i}`), "c1"]);
  assert.deepEqual(over("c0.p1"), ["c0.1", "c0.2"]);
  const parts = model.partsOf(["c0.1", "c0.2", "c2"], many(3, captureOf));
  assert.deepEqual(
    parts.map(({ capture, tracks }) => [capture.capture, tracks]),
    [
      ["c0", ["1", "2"]],
      ["c2", undefined],
    ],
  );
});

test("a view comes back from its URL unchanged", () => {
  const captures = many(2, captureOf);
  const range = { start: 1736408883688177931n, end: 1736408883688177939n };
  const selections = [
    null,
    { kind: "slice", capture: "c1", slice: 0 },
    { kind: "gap", capture: "c1", track: 2, at: range.start },
    { kind: "area", range, keys: ["c0.1", "c1"] },
  ];
  for (const selection of selections) {
    const state = {
      selection,
      toggled: new Map([
        ["c1", true],
        ["c0.p0", false],
      ]),
      pinned: ["c1.3", "c0.1"],
      filter: "a&b=c, 流",
      query: "<img #?>",
      onlyKernels: true,
      byCategory: true,
      showsPath: true,
      revealed: null,
      linkKinds: ["node_task", "fwdbwd"],
      marks: [range, { start: -5n, end: -5n }],
      areaView: "flame",
      areaSort: "count",
      areaFilter: "aten::",
      flameFocus: [0, 2, 2],
    };
    const url = model.queryString(model.viewParams(state, range, 120, captures));
    const view = model.parseView(new URLSearchParams(url), captures);
    assert.deepEqual([view.state, view.range, view.scroll], [state, range, 120]);
  }
});

test("a link's times are on the clock of the capture it names, and nonsense is ignored", () => {
  const parse = (query) => model.parseView(new URLSearchParams(query), many(2, captureOf));
  assert.deepEqual(parse("capture=c1&start=5000&end=6000").range, { start: 4000n, end: 5000n });
  assert.deepEqual(parse("start=5000&end=6000").range, { start: 5000n, end: 6000n });
  assert.deepEqual(
    parse("capture=no&slice=1&start=9&end=1e3&scroll=-1&area=2_1&marks=x"),
    parse(""),
  );
});
