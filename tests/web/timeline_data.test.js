// The timeline's cache, what is painted from it and hit in it, and the sums over an area.
import assert from "node:assert/strict";
import { test } from "node:test";
import { seededRandom } from "../support/random.js";
import { importSource } from "../support/typescript.js";

const model = await importSource(
  ...["viewport", "tiles", "hit", "totals", "overlay"].map((name) => `timeline/model/${name}.ts`),
  ...["strips", "colors"].map((name) => `timeline/draw/${name}.ts`),
  "kit/label_fitter.ts",
);

const EPOCH = 1736408883688177930n;
const WIDTH = 1000;
const at = (start, end) => ({ start: EPOCH + BigInt(start), end: EPOCH + BigInt(end) });
const viewOf = (start, end) => model.viewportOf(at(start, end));
const bounds = at(0, 1e9);
const tileOf = (start, end, more) => ({ ...at(start, end), width: WIDTH, names: [], ...more });

/** Each block is [start, duration, count, busy]; its name and slice are its index. */
function rowOf(blocks) {
  const column = (read) => blocks.map(read);
  return {
    row: 0,
    start_ns: column(([start]) => start),
    duration_ns: column(([, duration]) => duration),
    name: column((_, index) => index),
    slice: column((_, index) => index),
    count: column(([, , count = 1]) => count),
    busy_ns: column(([, duration, , busy = duration]) => busy),
  };
}

function piecesOf(view, width, ...tiles) {
  const cache = new model.TileCache();
  for (const tile of tiles) cache.add("key", tile);
  return cache.pieces("key", view, width);
}

test("whatever the view, what is fetched for it is enough, so nothing is asked for twice", () => {
  const random = seededRandom(2).fraction;
  for (let round = 0; round < 3000; round++) {
    const data = at(0, Math.floor(10 ** (random() * 13)) - 1);
    const wanted = { start: EPOCH, fraction: 0, spanNs: 10 ** (random() * 13) };
    const moved = model.panned(wanted, (random() * 1.4 - 0.2) * model.lengthNs(data));
    const view = model.clamped(moved, data);
    const width = 1 + Math.floor(random() * 7000);
    const window = model.windowFor(view, width, data);
    const cache = new model.TileCache();
    cache.add("key", { ...window, names: [] });
    assert.ok(window.end > window.start && window.width >= 1 && window.width <= 16384);
    assert.ok(cache.satisfies("key", model.neededFor(view, width, data)), `round ${round}`);
  }
});

test("a small pan needs nothing new; a long one or a zoom in does", () => {
  const cache = new model.TileCache();
  cache.add("key", { ...model.windowFor(viewOf(5e6, 6e6), WIDTH, bounds), names: [] });
  const serves = (...range) =>
    cache.satisfies("key", model.neededFor(viewOf(...range), WIDTH, bounds));
  assert.deepEqual(
    [serves(5.2e6, 6.2e6), serves(5.6e6, 6.6e6), serves(5e6, 5.5e6)],
    [true, false, false],
  );
});

test("while new data loads, the view is pieced together from old tiles, the sharpest first", () => {
  const [wide, sharp] = [tileOf(0, 1e9), tileOf(4e6, 5e6)];
  const pieces = piecesOf(viewOf(3e6, 7e6), WIDTH, wide, sharp);
  assert.deepEqual(
    pieces.map(({ tile, fromNs, toNs }) => [tile === sharp, fromNs, toNs]),
    [
      [true, 1e6, 2e6],
      [false, 0, 1e6],
      [false, 2e6, 4e6],
    ],
  );
});

test("a long pan keeps the widest tile, and the cache forgets the keys used longest ago", () => {
  const wide = tileOf(0, 1e9);
  const passed = Array.from({ length: 30 }, (_, index) => tileOf(index * 1e6, (index + 1) * 1e6));
  const pieces = piecesOf(viewOf(0, 1e6), WIDTH, wide, ...passed);
  assert.deepEqual(
    pieces.map(({ tile }) => tile),
    [wide],
  );

  const cache = new model.TileCache(10_000);
  const heavy = tileOf(0, 1e9, { activity: { busy: Array(1000).fill(0) } });
  for (const key of ["a", "b", "c"]) cache.add(key, heavy);
  cache.satisfies("a", heavy);
  cache.add("d", heavy);
  assert.deepEqual(
    ["a", "b", "c", "d"].filter((key) => cache.satisfies(key, heavy)),
    ["a", "c", "d"],
  );
});

test("blocks are painted at their place, however far the tile is stretched", () => {
  const row = rowOf([
    [-1e12, 1e12 + 102],
    [103, 0],
    [105, 6],
    [111, 2],
    [115, 4, 9, 0],
    [500, 1],
  ]);
  const colors = Int32Array.from([1, 2, 3, 4, 5, 6], (name) => name | (0xff << 24));
  const [piece] = piecesOf(viewOf(100, 120), 20, tileOf(0, 1000, { rows: [row] }));
  const line = new Int32Array(20);
  model.paintBlocks(line, row, piece, { pxPerNs: 1, leastPx: 1, colors });
  assert.equal([...line].map((pixel) => pixel & 0xff || ".").join(""), "1..2.33333.44..5555.");
  assert.ok(line[15] >>> 24 < 200, "a sparse merged block is faint");
});

test("activity is stretched to the view, and idle pixels stay clear", () => {
  const busy = [100, 0, 50, 100];
  const [piece] = piecesOf(viewOf(10, 40), 6, tileOf(0, 40, { width: 4, activity: { busy } }));
  const line = new Int32Array(6);
  model.paintActivity(line, busy, piece, 0.2, 0);
  assert.deepEqual(
    [...line].map((pixel) => pixel >>> 24),
    [0, 0, 150, 150, 255, 255],
  );
});

test("a click finds the block under it, or a narrow one within reach, exactly", () => {
  const rows = [
    rowOf([
      [10, 20],
      [33, 0],
      [90, 5],
    ]),
  ];
  const pieces = piecesOf(viewOf(5, 105), 100, tileOf(0, 1000, { rows, names: ["a", "b", "c"] }));
  const hit = (ns, row = 0) => model.blockAt(pieces, row, ns - 5, 3)?.name;
  const names = [6, 8, 29, 32, 35, 60, 97, 99].map((ns) => hit(ns) ?? ".");
  assert.equal(names.join(""), ".aabb.c.");
  assert.equal(hit(20, 1), undefined);
  assert.deepEqual(model.blockAt(pieces, 0, 86, 3), {
    ...at(90, 95),
    name: "c",
    slice: 2,
    count: 1,
  });
});

test("a label is cut between characters, or left out", () => {
  const labels = new model.LabelFitter(() => 10);
  const fitted = [70, 60, 30, 25].map((room) => labels.fit("MatMul2", room));
  assert.deepEqual(fitted, ["MatMul2", "MatMu…", "Ma…", ""]);
  assert.equal(labels.fit("a😀😀😀", 30), "a😀…");
});

test("names that miss the search are faint", () => {
  const pixels = new model.NamePixels("light", "MUL").of(["MatMul", "Add"]);
  assert.deepEqual([...pixels].map(model.isFaint), [false, true]);
});

const item = (id, parent, name, total_ns, self_ns) => ({
  id,
  parent,
  name,
  count: 1,
  total_ns,
  self_ns,
  slice: id,
});
const paths = [
  item(7, null, "step", 200, 40),
  item(3, 7, "mm", 140, 140),
  item(2, 7, "add", 20, 20),
];

test("totals as CSV keep any name in one cell, as text", () => {
  const csv = model.totalsCsv([item(0, null, '=A1,"x"', 5, 3)]);
  assert.equal(csv, `name,count,total_ns,self_ns\r\n"'=A1,""x""",1,5,3\r\n`);
});

test("a flame graph's boxes lie within their parents", () => {
  const boxes = (root, least) =>
    model
      .flameBoxes(root, least)
      .map(({ node, left, width }) => [node.name, node.depth, +left.toFixed(6), +width.toFixed(6)]);
  const root = model.flameTree(paths);
  assert.deepEqual(boxes(root, 0), [
    ["", 0, 0, 1],
    ["step", 1, 0, 1],
    ["mm", 2, 0, 0.7],
    ["add", 2, 0.7, 0.1],
  ]);
  assert.equal(boxes(root, 0.2).length, 3);
  const parallel = [item(0, null, "op", 10, 0), item(1, 0, "x", 10, 10), item(2, 0, "y", 10, 10)];
  assert.deepEqual(boxes(model.flameTree(parallel), 0).at(-1), ["y", 2, 0.5, 0.5]);
});

test("a chain's arrows tell recorded links from derived ones and from nesting", () => {
  const hop = (id) => ({
    id,
    name: `s${id}`,
    track: id,
    row: 0,
    start_ns: `${100 + id}`,
    duration_ns: 1,
  });
  const link = (from, to, origin) => ({
    origin,
    ...{ src_slice: from, src_ts_ns: `${100 + from}`, src_track: from, src_row: 0 },
    ...{ dst_slice: to, dst_ts_ns: `${100 + to}`, dst_track: to, dst_row: 0 },
  });
  const links = [link(1, 2, "both"), link(2, 3, "derived")];
  const slice = { ...hop(3), chain: [0, 1, 2, 3].map(hop), links };
  const { arrows, highlights } = model.overlayOf({
    capture: { capture: "a", clock_offset_ns: 100 },
    slice,
  });
  assert.deepEqual(
    arrows.map(({ from, to, style }) => [from.start, to.start, style]),
    [
      [1n, 1n, "nested"],
      [1n, 2n, "recorded"],
      [2n, 3n, "derived"],
    ],
  );
  assert.deepEqual(
    highlights.map(({ name, selected }) => (selected ? `[${name}]` : name)),
    ["[s3]", "s0", "s1", "s2"],
  );
});
