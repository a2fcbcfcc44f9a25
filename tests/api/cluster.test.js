// Matching, waiting, clocks and blame on small jobs whose answers can be worked out by hand.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { useServer } from "../support/server.js";

const MS = 1e6;
const EPOCH_MS = 1e6;
const nameOf = (pid, tid, name) => ({
  ph: "M",
  name: tid === undefined ? "process_name" : "thread_name",
  pid,
  tid: tid ?? 0,
  args: { name },
});

/** Times are ms. Work is ["kernel", start, end] or [type, start, end, group, args]. */
function traceOf(work, clock = 0) {
  const groups = [...new Set(work.map((item) => item[3]).filter(Boolean))];
  const counts = {};
  const events = work.map(([name, start, end, group, args], id) => {
    const slice = { ph: "X", ts: (EPOCH_MS + clock + start) * 1000, dur: (end - start) * 1000 };
    if (!group) {
      const task = { "Task Type": "AI_CORE", connection_id: id, "Task Id": id };
      return { ...slice, name, pid: 1, tid: 0, args: task };
    }
    counts[group] = (counts[group] ?? -1) + 1;
    return {
      ...slice,
      name: `hcom_${name}__000_${counts[group]}_1`,
      pid: 2,
      tid: groups.indexOf(group),
      args: { connection_id: id, data_type: "FP32", count: 1e6, ...args },
    };
  });
  return JSON.stringify([
    nameOf(1, undefined, "Ascend Hardware"),
    nameOf(2, undefined, "Communication"),
    ...groups.map((group, tid) => nameOf(2, tid, `Group ${group} Communication`)),
    ...events,
  ]);
}

/** Captures are {rank, work, clock}; `members` is {group: ranks}, for the metadata. */
function jobOf(captures, members = {}) {
  const files = captures.flatMap(({ rank, work, clock }, index) => {
    const groups = Object.entries(members)
      .filter(([, ranks]) => ranks.includes(rank))
      .map(([name, ranks]) => [
        name,
        { group_name: name, group_rank: ranks.indexOf(rank), global_ranks: ranks },
      ]);
    const metadata = { parallel_group_info: Object.fromEntries(groups) };
    return [
      [`c${index}/ASCEND_PROFILER_OUTPUT/trace_view.json`, traceOf(work, clock)],
      [`c${index}/profiler_info.json`, JSON.stringify({ rank_id: rank ?? -1 })],
      [`c${index}/profiler_metadata.json`, JSON.stringify(metadata)],
    ];
  });
  return Object.fromEntries(files);
}

const pick = (rows, ...keys) => rows.map((row) => keys.map((key) => row[key]));

describe("across ranks", () => {
  const server = useServer();
  async function analyse(files) {
    const run = await server.upload(files);
    const list = (path, query) => server.list(`${run.url}/cluster/${path}`, query);
    const findings = (code) => server.list(`${run.url}/findings`, { code });
    return { ...run, list, findings };
  }

  test("waiting is followed through a victim to the rank that computed longer", async () => {
    const rank = (computed, group, met) => [
      ["matmul", 0, computed],
      ["allReduce", computed, met, group],
    ];
    const run = await analyse(
      jobOf(
        [
          { rank: 0, work: [...rank(30, "a", 31), ["allGather", 31, 33, "c"]] },
          { rank: 1, work: [...rank(10, "a", 31), ["allGather", 31, 33, "d"]] },
          { rank: 2, work: [...rank(10, "b", 11), ["allGather", 11, 33, "c"]] },
          { rank: 3, work: [...rank(10, "b", 11), ["allGather", 11, 33, "d"]] },
        ],
        { a: [0, 1], b: [2, 3], c: [0, 2], d: [1, 3] },
      ),
    );
    const [gather] = await run.list("collectives", { role: "d" });
    assert.deepEqual(
      pick([gather], "late_rank", "root_rank", "cause", "wait_ns", "transfer_ns", "size_bytes"),
      [[1, 0, "held_up", 20 * MS, 2 * MS, 8e6]],
    );
    assert.deepEqual([gather.algorithm_gb_per_s, gather.bus_gb_per_s], [4, 2]);

    const detail = await server.get(`${run.url}/cluster/collectives/${gather.id}`);
    assert.deepEqual(pick(detail.chain, "role", "waiting_rank", "late_rank", "cause"), [
      ["d", 3, 1, "held_up"],
      ["a", 1, 0, "computing"],
    ]);
    assert.deepEqual(pick(detail.participants, "rank", "wait_ns", "is_late"), [
      [1, 0, true],
      [3, 20 * MS, false],
    ]);
    const slices = `${run.captures[3].url}/slices`;
    assert.deepEqual(
      await server.get(`${slices}/${detail.participants[1].slice}/collective`),
      detail,
    );
    await server.expect(404, "GET", `${slices}/0/collective`);
    await server.expect(404, "GET", `${run.url}/cluster/collectives/4`);

    const blame = await run.list("blame");
    assert.deepEqual(pick(blame, "rank", "cause", "wait_ns", "name"), [
      [0, "computing", 60 * MS, "matmul"],
    ]);
    assert.deepEqual(pick(await run.list("ranks"), "caused_wait_ns", "blamed_wait_ns").flat(), [
      ...[40 * MS, 60 * MS],
      ...[20 * MS, 0, 0, 0, 0, 0],
    ]);
    const [slow, ...others] = await run.findings("slow_rank");
    assert.deepEqual([slow.subject.rank, slow.impact_ns, others], [0, 20 * MS, []]);
    assert.deepEqual(pick(await run.list("groups", { rank: 3 }), "role", "ranks"), [
      ["d", [1, 3]],
      ["b", [2, 3]],
    ]);
    assert.equal((await run.list("collectives", { rank: "2,3" })).length, 3);
  });

  test("a clock is reached through other ranks, and one that no collective ties is unknown", async () => {
    const calls = (...groups) =>
      groups.flatMap((group) =>
        [0, 10, 20].map((start) => {
          const at = start + (group === "b" ? 5 : 0);
          return ["allReduce", at, at + 1, group];
        }),
      );
    const run = await analyse(
      jobOf([
        { rank: 0, work: calls("a") },
        { rank: 1, work: calls("a", "b"), clock: 7 },
        { rank: 2, work: calls("b"), clock: -3 },
        { rank: 3, work: calls("a"), clock: 1 / 64 },
        { rank: 4, work: calls("c"), clock: 100 },
      ]),
    );
    assert.deepEqual(pick(await run.list("clocks"), "ranks", "offset_ns", "is_applied"), [
      [[0, 3], 0, false],
      [[1], 7 * MS, true],
      [[2], -3 * MS, true],
      [[4], null, false],
    ]);
    assert.deepEqual(pick(await run.list("clocks", { rank: "2,3,9" }), "ranks"), [[[0, 3]], [[2]]]);
    const [first] = await run.list("collectives", { rank: 2 });
    assert.deepEqual([first.start_ns, first.end_ns], ["1000005000000", "1000006000000"]);
    assert.deepEqual(
      (await run.findings("clock_offset")).map(({ subject }) => subject),
      [
        { ranks: [1], offset_ns: 7 * MS },
        { ranks: [2], offset_ns: -3 * MS },
      ],
    );
  });

  test("calls that differ in type, count or data type are flagged, and blame nobody", async () => {
    const work = (type, count, data_type) => [
      [type, 0, 1, "a"],
      ["allReduce", 2, 3, "a", { count }],
      ["allReduce", 4, 5, "a", { data_type }],
      ["alltoallv", 6, 7, "a", { count }],
    ];
    const usual = work("allReduce", 8, "FP16");
    const run = await analyse(
      jobOf([
        { rank: 0, work: work("broadcast", 9, "INT8") },
        { rank: 1, work: usual },
        { rank: 2, work: usual },
      ]),
    );
    assert.deepEqual(pick(await run.list("collectives"), "state", "wait_ns"), [
      ...Array(3).fill(["mismatched", null]),
      ["matched", 0],
    ]);
    assert.deepEqual((await run.findings("collective_mismatch"))[0].subject.ranks, [0]);
  });

  test("a rank that was not uploaded is not missed, and one that stops early is", async () => {
    const work = [0, 2].map((start) => ["allReduce", start, start + 1, "a"]);
    const run = await analyse(
      jobOf(
        [
          { rank: 0, work },
          { rank: 5, work: work.slice(0, 1) },
        ],
        { a: [0, 5, 6, 7] },
      ),
    );
    assert.deepEqual(pick(await run.list("collectives"), "state", "ranks", "includes_waiting"), [
      ["matched", 4, true],
      ["incomplete", 4, true],
    ]);
    assert.deepEqual((await run.findings("missing_collective"))[0].subject.ranks, [5]);
    assert.deepEqual(await run.findings("hung_job"), []);
  });

  test("kernels lost from a cut trace make no other rank slow", async () => {
    const work = (last) => [
      ["allReduce", 0, 1, "a"],
      ["matmul", 1, 11],
      ["allReduce", 25, 26, "a"],
      ["add", 11, last],
    ];
    async function slowRanks(last, cutAt) {
      const files = jobOf([
        { rank: 0, work: work(25) },
        { rank: 1, work: work(last) },
      ]);
      const path = "c1/ASCEND_PROFILER_OUTPUT/trace_view.json";
      files[path] = files[path].slice(0, files[path].lastIndexOf(cutAt));
      return (await (await analyse(files)).findings("slow_rank")).map(({ subject }) => [
        subject.rank,
        subject.cause,
      ]);
    }
    assert.deepEqual(await slowRanks(25, '"add"'), []);
    assert.deepEqual((await slowRanks(12, "]"))[0], [0, "computing"]);
  });

  test("a hang names the rank that nobody is waiting for in turn", async () => {
    const first = ["allReduce", 0, 1, "a"];
    const run = await analyse(
      jobOf(
        [
          { rank: 0, work: [first, ["allReduce", 1, 9000, "a"]] },
          { rank: 1, work: [first, ["allReduce", 2, 9000, "b"]] },
          { rank: 2, work: [first] },
        ],
        { a: [0, 1, 2], b: [1, 2] },
      ),
    );
    const [hang] = await run.findings("hung_job");
    assert.deepEqual([hang.subject.ranks, hang.subject.stuck_ranks], [[2], [0, 1]]);
    const detail = await server.get(`${run.url}/cluster/collectives/${hang.subject.collective}`);
    assert.deepEqual(detail.missing_ranks, [1, 2]);
    assert.deepEqual(pick(await run.list("ranks"), "last_collective_name", "is_stuck"), [
      ["hcom_allReduce__000_1_1", true],
      ["hcom_allReduce__000_0_1", true],
      ["hcom_allReduce__000_0_1", false],
    ]);
  });

  test("sends pair with receives in each direction, whatever their numbers", async () => {
    const run = await analyse(
      jobOf([
        {
          rank: 0,
          work: [
            ["send", 4, 5, "p"],
            ["send", 6, 7, "p"],
            ["receive", 7, 20, "p"],
          ],
        },
        {
          rank: 8,
          work: [
            ["receive", 0, 5, "p"],
            ["send", 19, 20, "p"],
            ["receive", 5, 7, "p"],
          ],
        },
      ]),
    );
    assert.deepEqual(pick(await run.list("collectives"), "type", "late_rank", "wait_ns"), [
      ["send", 0, 4 * MS],
      ["send", 0, MS],
      ["send", 8, 12 * MS],
    ]);
  });

  test("the windows of a rank are kept apart, and captures with no rank are matched", async () => {
    const window = (rank, start, end) => ({ rank, work: [["allReduce", start, end, "a"]] });
    const windows = await analyse(
      jobOf([window(0, 0, 5), window(0, 104, 105), window(1, 4, 5), window(1, 102, 105)]),
    );
    assert.deepEqual(pick(await windows.list("collectives"), "members", "late_rank", "wait_ns"), [
      [2, 1, 4 * MS],
      [2, 0, 2 * MS],
    ]);
    const unranked = await analyse(jobOf([window(undefined, 0, 5), window(undefined, 4, 5)]));
    assert.deepEqual(pick(await unranked.list("collectives"), "late_rank", "late_capture"), [
      [null, unranked.captures[1].id],
    ]);
    const groups = await server.get(`${unranked.url}/export/communication_group.json`);
    assert.deepEqual(groups.collective, [[0, 1]]);
  });

  test("NCCL kernels are matched by their order in the group", async () => {
    const args = {
      "Collective name": "_allgather_base",
      "In msg nelems": 500,
      "Out msg nelems": 1000,
      dtype: "Float",
      "Group size": 2,
      "Process Group Name": "0",
      "Process Group Ranks": "[0, 1]",
    };
    const kernel = ([ts, dur]) => {
      return {
        ph: "X",
        cat: "kernel",
        name: "ncclDevKernel_AllGather",
        pid: 0,
        tid: 7,
        ts,
        dur,
        args,
      };
    };
    const trace = (rank, ...times) =>
      JSON.stringify({ distributedInfo: { rank }, traceEvents: times.map(kernel) });
    const run = await analyse({
      "0.json": trace(0, [10, 9], [38, 2]),
      "1.json": trace(1, [18, 1], [30, 10]),
    });
    assert.deepEqual(
      pick(await run.list("collectives"), "type", "late_rank", "size_bytes", "bus_gb_per_s"),
      [
        ["allgather", 1, 4000, 2],
        ["allgather", 0, 4000, 1],
      ],
    );
  });

  test("a run with no communication has empty lists and exports", async () => {
    const run = await analyse(jobOf([{ rank: 0, work: [["matmul", 0, 1]] }]));
    for (const path of ["groups", "collectives", "participants", "links", "clocks", "blame"]) {
      assert.deepEqual(await run.list(path), [], path);
    }
    assert.deepEqual(await server.get(`${run.url}/export/cluster_communication.json`), {});
    assert.deepEqual(await server.get(`${run.url}/export/cluster_communication_matrix.json`), {});
  });
});
