import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { seededRandom } from "../support/random.js";
import { useServer } from "../support/server.js";

const BASE_US = 1750000000000000n;
const at = (us) => `${(BASE_US + BigInt(us)) * 1000n}`;
const event = (ph, name, pid, tid, us, rest) => ({
  ph,
  name,
  pid,
  tid,
  ts: `${BASE_US + BigInt(us)}.000`,
  ...rest,
});
const slice = (name, pid, tid, us, dur, cat, args) =>
  event("X", name, pid, tid, us, { dur, cat, args });
const process = (pid, name) => ({ ph: "M", name: "process_name", pid, args: { name } });

/** Two steps of one launch each, 1,000 µs apart, with no flow event. */
function launch(step) {
  const t = step * 1000;
  const queue = { correlation_id: step };
  return [
    slice(`ProfilerStep#${step}`, 1, 1, t, 500, "cpu_op"),
    slice("aten::linear", 1, 1, t + 10, 60, "cpu_op"),
    slice("aten::mm", 1, 1, t + 20, 30, "cpu_op", {
      "Call stack": "net.py(4): forward;\r\nrun.py(9): main",
    }),
    slice("Enqueue", 1, 1, t + 30, 5, "enqueue", queue),
    slice("Dequeue@mm", 1, 2, t + 100, 50, "dequeue", queue),
    slice("Node@launch", 2, 2, t + 110, 10, undefined, { level: "node", connection_id: step }),
    slice("MatMul", 3, 7, t + 600, 100, undefined, { "Task Type": "AI_CORE", connection_id: step }),
  ];
}

const trace = JSON.stringify([
  process(1, "Python"),
  process(2, "CANN"),
  process(3, "Ascend Hardware"),
  ...launch(1),
  ...launch(2),
  slice("=crossing()", 1, 1, 1400, 200),
  ...[5, 90, 7].map((MHz, i) => event("C", "Freq", 4, 0, 1000 + i, { args: { MHz } })),
]);

describe("the timeline", () => {
  const server = useServer();
  let run;
  let url;
  const find = async (q) => (await server.get(`${url}/slices`, { q })).items;
  const names = (items) => items.map((item) => item.name);
  const trackOf = async (q) => (await find(q))[0].track;

  before(async () => {
    run = await server.upload({ "a/trace_view.json": trace, "b/trace_view.json": trace });
    url = run.captures[0].url;
  });

  test("a kernel's chain leads back to its operator, and an outer operator's to the kernel", async () => {
    const [kernel] = await find("matmul");
    const detail = await server.get(`${url}/slices/${kernel.id}`);
    assert.deepEqual(
      detail.chain.map((hop) => [hop.name, hop.latency_ns]),
      [
        ["aten::mm", null],
        ["Enqueue", 10000],
        ["Dequeue@mm", 70000],
        ["Node@launch", 10000],
        ["MatMul", 490000],
      ],
    );
    assert.deepEqual(detail.links.map((link) => link.kind).sort(), [
      "node_task",
      "task_queue",
      "torch_npu",
    ]);
    assert.deepEqual(detail.stack, ["net.py(4): forward", "run.py(9): main"]);
    assert.equal(detail.kernel.core_type, "AI_CORE");

    const outer = await server.get(`${url}/slices/${(await find("linear"))[0].id}`);
    assert.deepEqual(names(outer.chain), ["aten::linear", ...names(detail.chain)]);
    assert.deepEqual([names(outer.parents), outer.self_ns], [["ProfilerStep#1"], 30000]);
  });

  test("slices are found by name, window, track, role and step, and come in pages", async () => {
    const list = async (query) =>
      (await server.list(`${url}/slices`, query)).map((s) => s.start_ns);
    assert.deepEqual(await list({ q: "ATEN::", limit: 1 }), [1010, 1020, 2010, 2020].map(at));
    assert.deepEqual(
      await list({ q: "aten::", start_ns: at(1060), end_ns: at(2020) }),
      [1010, 2010].map(at),
    );
    assert.deepEqual(await list({ track: await trackOf("dequeue") }), [1100, 2100].map(at));
    assert.deepEqual(await list({ kind: "kernel,call", step: 2 }), [2110, 2600].map(at));
    assert.deepEqual(
      await list({ q: "aten::", order: "desc", from_ns: at(2010) }),
      [2010, 1020, 1010].map(at),
    );
    assert.equal((await server.csv(`${url}/slices`, { q: "crossing" }))[0].name, "'=crossing()");

    const everywhere = await server.list(`${run.url}/slices`, { q: "matmul" });
    const ids = run.captures.map((capture) => capture.id);
    assert.deepEqual(
      everywhere.map((item) => item.capture),
      [...ids, ...ids],
    );
  });

  test("links are found by kind, window and step", async () => {
    const list = async (query) =>
      (await server.list(`${url}/links`, query)).map((l) => [l.kind, l.latency_ns]);
    assert.deepEqual(await list({ kind: "task_queue", step: 1 }), [["task_queue", 70000]]);
    assert.deepEqual(await list({ start_ns: at(1300), end_ns: at(1301) }), [
      ["torch_npu", 580000],
      ["node_task", 490000],
    ]);
  });

  test("a window finds every arrow that crosses it, whichever way it points", async () => {
    const random = seededRandom(1);
    const arrows = Array.from({ length: 60 }, (_, id) => {
      const from = random.between(500, 5000);
      return { id, from, to: from + random.between(-400, 900) };
    });
    const events = arrows.flatMap(({ id, from, to }) => [
      slice(`${id}`, 1, id, from, 1),
      slice(`${id}`, 2, id, to, 1),
      event("s", "flow", 1, id, from, { id }),
      event("f", "flow", 2, id, to, { id, bp: "e" }),
    ]);
    const { captures } = await server.upload({ "trace_view.json": JSON.stringify(events) });
    for (const edge of arrows.flatMap(({ from, to }) => [from, to])) {
      const found = await server.list(`${captures[0].url}/links`, {
        start_ns: at(edge),
        end_ns: at(edge + 1),
      });
      const crossing = arrows.filter(
        (a) => Math.min(a.from, a.to) <= edge && edge <= Math.max(a.from, a.to),
      );
      assert.deepEqual(
        new Set(found.map((link) => Number(link.src_name))),
        new Set(crossing.map((a) => a.id)),
      );
    }
  });

  test("narrow slices merge, and a counter keeps its peak", async () => {
    const tracks = await server.list(`${url}/tracks`);
    const counter = tracks.find((track) => track.name === "Freq (MHz)").id;
    const window = {
      start_ns: at(1000),
      end_ns: at(3000),
      tracks: `${await trackOf("matmul")},${counter}`,
    };
    const fine = await server.get(`${url}/timeline`, { ...window, width: 2000 });
    assert.deepEqual(fine.tracks[0].rows[0].start_ns, [600000, 1600000]);
    const coarse = await server.get(`${url}/timeline`, { ...window, width: 1 });
    const [
      {
        rows: [block],
      },
      points,
    ] = coarse.tracks;
    assert.deepEqual([block.count, block.busy_ns, block.duration_ns], [[2], [200000], [1100000]]);
    assert.equal(coarse.names[block.name[0]], "MatMul");
    assert.deepEqual([points.min, points.max, points.value], [[5], [90], [7]]);
  });

  test("a run's timeline gives the tracks and activity that are asked for", async () => {
    const [a, b] = run.captures;
    const { captures } = await server.get(`${run.url}/timeline`, {
      start_ns: at(1500),
      end_ns: at(1900),
      width: 2,
      tracks: `${a.id}:${await trackOf("matmul")}`,
      activity: b.id,
    });
    assert.deepEqual(
      captures.map((capture) => capture.tracks.length),
      [1, 0],
    );
    assert.deepEqual(captures[1].activity[0].computing, [50, 0]);
    const [{ processes }] = await server.list(`${run.url}/tracks`, { capture: b.id });
    assert.ok(names(processes).includes("Ascend Hardware"));
  });

  test("an area leaves the computed overlap tracks out", async () => {
    const area = { start_ns: at(1650), end_ns: at(1900) };
    const rows = await server.list(`${url}/selection`, area);
    assert.deepEqual(
      rows.map((row) => [row.name, row.total_ns]),
      [["MatMul", 50000]],
    );
    const flame = await server.list(`${url}/selection/flame`, {
      start_ns: at(1000),
      end_ns: at(1025),
    });
    assert.deepEqual(
      flame.map((node) => [node.depth, node.self_ns]),
      [
        [0, 10000],
        [1, 10000],
        [2, 5000],
      ],
    );
  });

  test("the export nests on every thread, and reads back as the same slices and links", async () => {
    const { text, body } = await server.request("GET", `${url}/export/trace.json`);
    const events = (ph) => body.traceEvents.filter((item) => item.ph === ph);
    assert.ok(events("X").every(({ ts }) => ts >= 0 && ts < 2000));
    assert.ok(events("s").every(({ id }) => id <= 6));
    const tid = (name) => events("X").find((item) => item.name === name).tid;
    assert.notEqual(tid("=crossing()"), tid("ProfilerStep#1"));

    const copy = (await server.upload(Buffer.from(text))).captures[0].url;
    const describeAll = async (capture) => [
      (await server.list(`${capture}/slices`))
        .map((s) => `${s.name} ${s.start_ns} ${s.duration_ns}`)
        .sort(),
      (await server.list(`${capture}/links`)).map(
        (l) => `${l.kind} ${l.src_name} ${l.src_ts_ns} ${l.dst_ts_ns}`,
      ),
    ];
    assert.deepEqual(await describeAll(copy), await describeAll(url));

    const part = await server.get(`${url}/export/trace.json`, {
      start_ns: at(2000),
      end_ns: at(2105),
    });
    assert.deepEqual(names(part.traceEvents.filter((item) => item.ph === "f")), ["task_queue"]);
  });

  test("bad parameters are refused by name", async () => {
    for (const [path, query, pattern] of [
      [`${url}/timeline`, { width: 0 }, /width/],
      [`${url}/timeline`, { tracks: 999 }, /no track 999/],
      [`${url}/timeline`, { format: 2 }, /format/],
      [`${run.url}/timeline`, { tracks: "nothing:1" }, /nothing:1/],
      [`${url}/slices`, { kind: "wrong" }, /wrong/],
    ]) {
      assert.match((await server.expect(400, "GET", path, { query })).detail, pattern);
    }
    await server.expect(404, "GET", `${url}/slices/999`);
    const edge = "4000000000000000000";
    await server.get(`${run.url}/timeline`, { start_ns: `-${edge}`, end_ns: edge, width: 1 });
  });
});
