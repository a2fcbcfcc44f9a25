import assert from "node:assert/strict";
import { test } from "node:test";
import { importSource } from "../support/typescript.js";

const web = await importSource(
  "chart/bar_groups.ts",
  "chart/zoom.ts",
  "components/Picker.tsx",
  "pages/cluster/layout.ts",
  "pages/overview/evidence.ts",
  "pages/runs/files.ts",
  "pages/shared/captures.ts",
  "pages/shared/rankNames.ts",
  "kit/lists.ts",
  "pages/shared/stepTerms.ts",
  "kit/i18n.ts",
);
web.language.set("en");

const range = (count) => Array.from({ length: count }, (_, index) => index);
const picture = (block) => block.cells.map(({ rank, row, column }) => [rank.rank, row, column]);

/** Megatron's order: tensor places change fastest, then data places, then stages. */
const placed = (rank, tp, dp) => ({
  rank,
  stage: null,
  tp_index: rank % tp,
  dp_index: Math.floor(rank / tp) % dp,
  pp_index: Math.floor(rank / (tp * dp)),
});

test("the heat map has a block per stage, a row per data and a column per tensor place", () => {
  const blocks = web.layOut(range(8).map((rank) => placed(rank, 2, 2)));
  assert.deepEqual(
    blocks.map((block) => block.stage),
    [0, 1],
  );
  assert.deepEqual(picture(blocks[1]), [
    [4, 0, 0],
    [5, 0, 1],
    [6, 1, 0],
    [7, 1, 1],
  ]);
});

test("ranks that were not uploaded leave holes, but no empty rows", () => {
  const [block] = web.layOut([0, 1, 101].map((rank) => placed(rank, 2, 64)));
  assert.deepEqual(block.rows, [0, 50]);
  assert.deepEqual(picture(block), [
    [0, 0, 0],
    [1, 0, 1],
    [101, 1, 1],
  ]);
});

test("no rank hides another, whatever the metadata says", () => {
  const unknown = { stage: null, tp_index: null, dp_index: null, pp_index: null };
  const jobs = [
    range(20).map((rank) => ({ rank, ...unknown })),
    range(20).map((rank) => placed(rank, 1, 20)),
    [0, 1, 1, 2].map((rank) => placed(rank, 2, 2)),
    range(1024).map((rank) => placed(rank, 8, 16)),
  ];
  for (const ranks of jobs) {
    const places = web
      .layOut(ranks)
      .flatMap(({ stage, cells }) => cells.map(({ row, column }) => `${stage} ${row} ${column}`));
    assert.equal(new Set(places).size, ranks.length);
  }
});

test("ranks are written as ranges", () => {
  assert.equal(web.rankRanges([0, 1, 2, 3, 8, 9, 12]), "0–3, 8, 9, 12");
  assert.equal(web.rankRanges([]), "");
  assert.equal(web.rankRanges(range(64).map((place) => 3 + 4 * place)), "3, 7, … 255");
  assert.equal(web.rankRanges([0, 2, 4, 5, 6, 50, 306, 562, 818]), "0, 2, 4–6, 50, 306, 562, 818");
});

test("typing a number finds that rank first among 1,024", () => {
  const choices = range(1024)
    .map((rank) => [`c${rank}`, `Rank ${rank}`])
    .reverse();
  assert.deepEqual(web.narrow(choices, "10")[0], ["c10", "Rank 10"]);
  assert.equal(web.narrow(choices, "102").length, 5);
});

test("captures of one rank, and captures of none, get names of their own", () => {
  const names = web.captureNames([
    { id: "a", rank: 0, path: "x" },
    { id: "b", rank: 0, path: "y" },
    { id: "c", rank: 1, path: "z" },
    { id: "d", rank: null, path: "traces/gpu.json" },
  ]);
  assert.deepEqual([...names.values()], ["Rank 0 #1", "Rank 0 #2", "Rank 1", "gpu.json"]);
});

test("a step is drawn as parts that add up to its time", () => {
  const step = {
    wall_ns: 107,
    duration_ns: 100,
    computing_ns: 60,
    overlapped_communication_ns: 15,
    exposed_communication_ns: 30,
    free_ns: 10,
    before_step_ns: 7,
  };
  const parts = (row) => web.stepParts([row]).map((part) => part.value(row));
  assert.deepEqual(parts(step), [7, 45, 15, 30, 10]);
  assert.deepEqual(parts({ ...step, wall_ns: 607 }), [7, 45, 15, 30, 10, 500]);
});

test("a sample is spread evenly", () => {
  assert.deepEqual(web.evenSample(range(100), 4), [12, 37, 62, 87]);
  assert.deepEqual(web.evenSample(range(3), 4), [0, 1, 2]);
});

test("an upload is named after what was dropped", () => {
  assert.equal(web.runNameOf(["job/rank0/a.json", "job/rank1/a.json"]), "job");
  assert.equal(web.runNameOf(["llama.v2.tar.gz"]), "llama.v2");
  assert.equal(web.runNameOf(["rank1/a", "rank0/a", "rank2/a"]), "rank0 +2");
  assert.equal(web.runNameOf([".json"]), ".json");
});

test("evidence opens the view of its kind", () => {
  const opened = (evidence) => web.evidenceHref("r", evidence);
  assert.equal(
    opened({ kind: "slices", capture: "c", slices: [0, 9], start_ns: "1", end_ns: "2" }),
    "#/runs/r/timeline?capture=c&slice=0",
  );
  assert.equal(
    opened({ kind: "range", capture: "c", start_ns: "1", end_ns: "2" }),
    "#/runs/r/timeline?capture=c&start=1&end=2",
  );
  assert.equal(
    opened({ kind: "link", src: 0, dst: 3 }),
    "#/runs/r/communication?show=links&src=0&dst=3",
  );
  assert.equal(opened({ kind: "idle", capture: "c" }), "#/runs/r/idle?capture=c");
  assert.equal(opened({ kind: "from a newer server" }), null);
});

test("bars cover every row once, however many there are, and a spike is never hidden", () => {
  for (const count of [0, 1, 128, 129, 1024, 4501]) {
    const spike = Math.floor(count * 0.7);
    const groups = web.barGroups(range(count), [0, count], 128, (row) => Number(row === spike));
    assert.ok(groups.length <= 128);
    assert.deepEqual(
      groups.flatMap(({ stretch }) => range(count).slice(...stretch)),
      range(count),
    );
    assert.equal(
      groups.some(({ row }) => row === spike),
      count > 0,
    );
  }
});

test("a chart's place in the URL is cut to its rows, and nonsense shows the whole", () => {
  assert.deepEqual(web.parseStretch("190-300", 200), [190, 200]);
  for (const text of [null, "9-3", "200-300", "-1-5", "x"])
    assert.deepEqual(web.parseStretch(text, 200), [0, 200]);
  assert.deepEqual(web.parseZoom("12.5_40"), { start: 12.5, end: 40 });
  for (const text of [null, "9_3", "0_101", "x_y"]) assert.ok(web.isWhole(web.parseZoom(text)));
});
