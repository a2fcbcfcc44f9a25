// Allocator snapshots and flight records, on synthetic dumps whose answers are worked by hand.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { flightOf, framesOf, MIB, pickle, snapshotOf } from "../support/pickle.js";
import { demoFolder, listFiles, runProgram } from "../support/program.js";
import { seededRandom } from "../support/random.js";
import { useServer } from "../support/server.js";
import { gpuJob } from "./gpu_job.js";
import { rankFiles } from "./small_job.js";

const server = useServer();
const at = (line) =>
  framesOf("/env/site-packages/torch/nn/x.py:1:f", `/job/model.py:${line}:forward`);
const site = (line) => `/job/model.py(${line}): forward`;
const snapshotUrl = async ({ url }, place = 0) =>
  `${url}/artifacts/${(await server.list(`${url}/artifacts`))[place].id}/snapshot`;
const recordsOf = (records) =>
  Object.fromEntries(records.flatMap((one, rank) => (one ? [[`dump_${rank}`, pickle(one)]] : [])));

describe("pickles", () => {
  const head = "\x80\x04\x8c\x08segments";
  for (const [what, bytes, code, message] of [
    ["a global", `${head}cos\nsystem\n.`, "unsafe_pickle", /opcode 0x63 at byte 12/],
    ["a call", `${head})R.`, "unsafe_pickle", /opcode 0x52 at byte 13/],
    ["no stop", head, "truncated", /after 12 bytes/],
    ["a length past the end", `${head}X\x00\x00\x10\x00abc`, "truncated", /ends early/],
    ["an unknown memo number", `${head}h\x07.`, "damaged_file", /reference to nothing at byte 12/],
    ["a missing mark", `${head}e.`, "damaged_file", /no mark/],
    ["an empty stack", `${head}\x86.`, "damaged_file", /too few values/],
    ["other data", `${head}.`, "inconsistent_dump", /no allocator snapshot/],
  ]) {
    test(`${what} is refused by name`, async () => {
      const { url } = await server.upload({ "a.pkl": Buffer.from(bytes, "latin1") });
      const [{ error }] = await server.list(`${url}/artifacts`);
      assert.equal(error.code, code);
      assert.match(error.detail, /^a\.pkl: /);
      assert.match(error.detail, message);
    });
  }

  test("a cycle does no harm, and gzip changes nothing", async () => {
    const dump = snapshotOf(8, [[2, at(5)]]);
    dump.device_traces[0][1].frames.push(dump, dump.device_traces[0][1].frames);
    const run = await server.upload({ "a.pickle.gz": gzipSync(pickle(dump)) });
    assert.deepEqual(await server.list(`${await snapshotUrl(run)}/sites`), [
      { call_site: site(5), live_bytes: 2 * MIB, block_count: 1 },
    ]);
  });

  test("a small file that repeats a large value is refused", async () => {
    const segment = { total_size: 1, blocks: Array(20_000).fill({ size: 0, state: "inactive" }) };
    const { url } = await server.upload({ a: pickle({ segments: Array(20_000).fill(segment) }) });
    assert.equal((await server.list(`${url}/artifacts`))[0].error.code, "too_large");
  });

  test("a checkpoint beside a profile is left alone", async () => {
    const checkpoint = Buffer.from("\x80\x02ccollections\nOrderedDict\n)R.", "latin1");
    const index = pickle({ metadata: { total_size: 123 } });
    const { url } = await server.upload({ ...rankFiles(0), "model.pkl": checkpoint, index });
    assert.deepEqual(await server.list(`${url}/artifacts`), []);
  });
});

describe("snapshots", () => {
  for (const [cause, request, free, advice] of [
    ["limit", 50, 50, /set_per_process_memory_fraction/],
    ["fragmentation", 50, 10, /expandable_segments:True/],
    ["demand", 60, 10, /Shed at least 10 MiB/],
  ]) {
    test(`out of memory by ${cause}`, async () => {
      const oom = { action: "oom", size: request * MIB, device_free: free * MIB, frames: at(9) };
      const { url } = await server.upload({ a: pickle(snapshotOf(100, [[60, at(5)]], [oom])) });
      const { items, verdict } = await server.get(`${url}/findings`);
      assert.deepEqual([items[0].code, items[0].subject.cause], ["out_of_memory", cause]);
      assert.match(items[0].action, advice);
      assert.match(items[0].detail, /60 MiB was held by \/job\/model.py\(5\)/);
      assert.match(verdict, /^Device 0 ran out of memory/);
    });
  }

  test("the fullest rank is named with its cause, and two compare by line", async () => {
    const usual = pickle(snapshotOf(100, [[60, at(5)]]));
    const full = pickle(
      snapshotOf(100, [
        [50, at(5)],
        [30, at(6)],
      ]),
    );
    const run = await server.upload({ rank0: usual, rank1: full, rank2: usual });
    const [first] = await server.list(`${run.url}/snapshots`);
    assert.deepEqual(
      [first.path, first.peak_live_bytes, first.excess_call_site, first.excess_bytes],
      ["rank1", 80 * MIB, site(6), 30 * MIB],
    );
    const other = await server.upload({ usual });
    const [{ id }] = await server.list(`${other.url}/artifacts`);
    const url = await snapshotUrl(run, 1);
    const changes = await server.list(`${url}/changes`, { baseline_run: other.id, baseline: id });
    assert.deepEqual(
      changes.map((row) => [row.call_site, row.change_bytes / MIB]),
      [
        [site(6), 30],
        [site(5), -10],
      ],
    );
    assert.deepEqual((await server.list(`${url}/segments`))[0].pieces, [80 * MIB, 20 * MIB]);
    await server.expect(404, "GET", `${url}/sites`, { query: { device: 3 } });
    await server.expect(404, "GET", `${run.url}/hang`);
  });

  test("a line that an edit has shifted is no reason", async () => {
    const run = await server.upload({
      edited: pickle(
        snapshotOf(100, [
          [60, at(8)],
          [7, at(5)],
        ]),
      ),
      first: pickle(snapshotOf(100, [[60, at(5)]])),
    });
    const [fullest] = await server.list(`${run.url}/snapshots`);
    assert.deepEqual([fullest.excess_call_site, fullest.excess_bytes], [site(5), 7 * MIB]);
  });

  test("a leak in every third micro-batch is found, and is why memory ran out", async () => {
    const inModel = framesOf(
      "/job/model.py:5:forward",
      "/env/site-packages/torch/m.py:1:_call_impl",
      "/job/train.py:9:main",
    );
    const dump = snapshotOf(100, Array(7).fill([10, at(7)]), []);
    const [first, ...kept] = dump.device_traces[0];
    const batch = { addr: 90 * MIB, size: MIB };
    const microBatch = [
      { action: "alloc", ...batch, frames: inModel },
      { action: "free_completed", ...batch },
      { action: "alloc", ...batch, frames: at(6) },
      { action: "free_completed", ...batch },
    ];
    const oom = { action: "oom", size: 40 * MIB, device_free: 0 };
    dump.device_traces[0] = [
      first,
      ...kept.flatMap((leak) => [...microBatch, ...microBatch, ...microBatch, leak]),
      oom,
    ];
    const { url } = await server.upload({ a: pickle(dump) });
    const [out, growth] = await server.list(`${url}/findings`);
    assert.match(out.action, /^Stop the growth of 10 MiB a step/);
    assert.match(out.detail, /10 MiB a step is kept from \/job\/model.py\(7\)/);
    assert.equal(growth.subject.growth_per_step_bytes, 10 * MIB);
    assert.doesNotMatch(growth.detail, /will run out/);
  });

  test("one that cannot be read clears nobody", async () => {
    const whole = pickle(snapshotOf(100, [[60, at(5)]]));
    const { url } = await server.upload({ a: whole, b: whole.subarray(0, -9) });
    assert.match((await server.get(`${url}/findings`)).verdict, /not known: 1 of 2 allocator/);
  });

  test("an event that fits no block is counted", async () => {
    const stray = { action: "alloc", addr: 99 * MIB, size: MIB };
    const { url } = await server.upload({ a: pickle(snapshotOf(100, [[60, at(5)]], [stray])) });
    const [{ warnings }] = await server.list(`${url}/artifacts`);
    assert.deepEqual(
      warnings.map(({ code, count }) => [code, count]),
      [["unmatched_allocation", 1]],
    );
  });

  test("health asks for one only where a device is full", async () => {
    const settingAt = async (totalGlobalMem) => {
      const [[path, text]] = Object.entries(gpuJob([500], { peakBytes: 4096 }));
      const trace = { ...JSON.parse(text), deviceProperties: [{ totalGlobalMem }] };
      const event = trace.traceEvents.find(({ name }) => name === "[memory]");
      event.args["Total Reserved"] = 9500;
      const { url } = await server.upload({ [path]: JSON.stringify(trace) });
      const { analyses } = await server.get(`${url}/health`);
      return analyses.find(({ analysis }) => analysis === "memory_snapshot")?.setting;
    };
    assert.match(await settingAt(10_000), /^torch\.cuda\.memory\._record_memory_history/);
    assert.equal(await settingAt(20_000), undefined);
  });
});

describe("flight records", () => {
  const groups = { g: [0, 1, 2] };
  const [waiting, absent] = ["scheduled", null].map((state) =>
    pickle(flightOf(groups, [["g", 1, "completed"], ...(state ? [["g", 2, state]] : [])])),
  );

  test("a cut file is named, and the other ranks are still judged", async () => {
    const files = { dump_0: waiting, dump_1: absent, dump_2: waiting.subarray(0, -9) };
    const { url } = await server.upload(files);
    assert.equal((await server.list(`${url}/artifacts`))[2].error.code, "truncated");
    assert.deepEqual(await server.get(`${url}/hang`), {
      verdict: "not_arrived",
      ranks: [1],
      stuck_ranks: [0],
      ranks_without_dump: [2],
      mismatch: null,
    });
  });

  test("the culprit's record alone does not clear the job", async () => {
    const { url } = await server.upload({ dump_1: absent });
    assert.match((await server.get(`${url}/findings`)).verdict, /not known: only 1 of 3 ranks/);
  });

  for (const [how, name] of [
    ["a folder for each", (rank) => `rank${rank}/trace.pkl`],
    ["a date", (rank) => `trace_rank_${rank}_20260101.pkl`],
    ["a process id", (rank) => `trace_rank_${rank}_pid4242${rank}.pkl`],
    ["the node's rank too", (rank) => `node_rank0_dump_${rank}`],
  ]) {
    test(`ranks are found with ${how}`, async () => {
      const files = [waiting, absent, waiting].map((bytes, rank) => [name(rank), bytes]);
      const { url } = await server.upload(Object.fromEntries(files));
      const { verdict, ranks } = await server.get(`${url}/hang`);
      assert.deepEqual([verdict, ranks], ["not_arrived", [1]]);
    });
  }

  test("an empty file is named, and a rank with none is still listed as awaited", async () => {
    const run = await server.upload({ dump_0: waiting, dump_1: Buffer.alloc(0) });
    assert.match((await server.list(`${run.url}/artifacts`))[1].error.detail, /dump_1: .* empty/);
    const other = await server.upload({ dump_0: waiting, dump_1: absent });
    const ranks = await server.list(`${other.url}/hang/ranks`);
    assert.deepEqual(
      ranks.map(({ role }) => role),
      ["victim", "culprit", "bystander"],
    );
  });

  test("of two files of one rank the newer counts", async () => {
    const record = (state, time_created_ns) =>
      pickle(flightOf({ g: [0] }, [["g", 1, state, { time_created_ns }]]));
    const run = await server.upload({
      "a/r0": record("completed", 9),
      "b/r0": record("started", 5),
    });
    assert.equal((await server.get(`${run.url}/hang`)).verdict, "none");
    assert.deepEqual(
      run.warnings.map(({ code, file }) => [code, file]),
      [["flight_rank", "b/r0"]],
    );
  });

  test("where each rank receives from one other, just the cycles are blamed", async () => {
    for (let seed = 1; seed <= 6; seed++) {
      const random = seededRandom(seed);
      const ranks = [...Array(9).keys()];
      const peers = ranks.map((rank) => (rank + 1 + random.between(0, 7)) % 9);
      const records = ranks.map((rank) =>
        flightOf({ g: ranks }, [
          [
            "g",
            1,
            "started",
            { is_p2p: true, profiling_name: `nccl:recv ${rank}<-${peers[rank]}` },
          ],
        ]),
      );
      const after = (rank, steps) => (steps === 0 ? rank : after(peers[rank], steps - 1));
      const hang = await server.get(`${(await server.upload(recordsOf(records))).url}/hang`);
      assert.deepEqual(
        [hang.verdict, hang.ranks],
        [
          "deadlock",
          ranks.filter((rank) => ranks.some((steps) => after(rank, steps + 1) === rank)),
        ],
      );
    }
  });
});

describe("the demo's dumps", () => {
  const options = ["--ranks", 4, "--steps", 7, "--micro-batches", 1, "--layers", 1, "--dumps"];
  const planted = (folder, kind) =>
    JSON.parse(readFileSync(join(folder, "planted.json"))).faults.find((one) => one.kind === kind);

  test("a hang in the timeline and in the records is one finding", async () => {
    const folder = await demoFolder(...options, "--fault", "hang");
    const hangsOf = async () => {
      const { url } = await server.upload(folder);
      const { analyses } = await server.get(`${url}/health`);
      const hangs = await server.list(`${url}/findings`, { code: "hung_job" });
      assert.deepEqual(
        hangs.map(({ subject }) => subject.ranks),
        [[planted(folder, "hang").rank]],
      );
      return [
        hangs[0].evidence.map(({ kind }) => kind),
        analyses.find((one) => one.analysis === "flight_records"),
      ];
    };
    const [kinds, health] = await hangsOf();
    assert.deepEqual([kinds.slice(0, 2), health.available], [["hang", "collective"], true]);
    for (const file of listFiles(folder).filter((name) => name.startsWith("hccl_"))) {
      rmSync(join(folder, file));
    }
    assert.match((await hangsOf())[1].setting, /TORCH_HCCL_TRACE_BUFFER_SIZE=2000/);
  });

  test("running out leads the verdict, and a leak is one finding with its line", async () => {
    const folder = await demoFolder(...options, "--fault", "out_of_memory,memory_growth");
    const { verdict, findings } = JSON.parse(
      (await runProgram(["analyze", folder, "--json"])).stdout,
    );
    assert.match(
      verdict,
      new RegExp(`^Device ${planted(folder, "out_of_memory").rank} .* 3 GiB short`),
    );
    const leaks = findings.filter(({ code }) => code === "memory_growth");
    assert.deepEqual(
      leaks.map(({ subject }) => subject.device),
      [planted(folder, "memory_growth").rank],
    );
    assert.match(leaks[0].detail, /768 MiB a step is kept from \S+\.py\(\d+\)/);
  });
});
