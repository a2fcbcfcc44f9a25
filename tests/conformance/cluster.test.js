// Results across ranks, against the vendor's cluster tool and the faults planted in cluster16.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { before, describe, test } from "node:test";
import { parseCsv } from "../support/csv.js";
import { needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";
import { asSynthetic, assertSame } from "../support/vendor_json.js";

const CLUSTER16 = "communication/synthetic/cluster16";
const PIPELINE = "communication/real/pipeline_4rank";
const read = (...path) => readFileSync(referencePath(...path), "utf8");
const ascending = (ranks) => ranks.map(Number).sort((a, b) => a - b);
const byText = (rows) => rows.map((row) => JSON.stringify(row)).sort();
const withCode = (findings, code) => findings.filter((finding) => finding.code === code);

/** The vendor writes the ranks of a set in any order. */
const withSortedSets = (file) =>
  Object.fromEntries(
    Object.entries(file).map(([set, steps]) => [ascending(set.match(/\d+/g)).join(), steps]),
  );

function sortedGroups({ collective, p2p, comm_group_parallel_info: info, ...rest }) {
  return {
    collective: byText(collective.map(ascending)),
    p2p: byText(p2p.map(ascending)),
    info: byText(info.map((group) => ({ ...group, rank_set: ascending(group.rank_set) }))),
    rest,
  };
}

function stepRows(text) {
  const rows = parseCsv(text).map(({ Step, Type, Index, ...columns }) => [
    `${Step} ${Type} ${Index}`,
    Object.fromEntries(
      Object.entries(columns).map(([name, cell]) => [name, cell === "NA" ? cell : Number(cell)]),
    ),
  ]);
  return { count: rows.length, header: text.split(/\r?\n/)[0], ...Object.fromEntries(rows) };
}

describe("across ranks", needsReference, () => {
  const server = useServer();
  const runs = {};
  before(async () => {
    runs[CLUSTER16] = await server.upload(referencePath(CLUSTER16, "unified"));
    runs[PIPELINE] = await server.upload(referencePath(PIPELINE, "input"));
  });
  const list = (set, path, query) => server.list(`${runs[set].url}/${path}`, query);

  for (const set of [CLUSTER16, PIPELINE]) {
    const exported = (file) => server.get(`${runs[set].url}/export/${file}`);
    const expected = (file) => read(set, "expected/cluster_analysis_output", file);

    for (const file of ["cluster_communication.json", "cluster_communication_matrix.json"]) {
      test(`${set}: ${file}`, async () => {
        const theirs = withSortedSets(JSON.parse(expected(file)));
        assertSame(withSortedSets(await exported(file)), theirs, asSynthetic);
      });
    }

    test(`${set}: communication_group.json`, async () => {
      const file = "communication_group.json";
      assert.deepEqual(
        sortedGroups(await exported(file)),
        sortedGroups(JSON.parse(expected(file))),
      );
    });

    test(`${set}: cluster_step_trace_time.csv`, async () => {
      const file = "cluster_step_trace_time.csv";
      const limit = (key) => (["Stage", "Preparing"].includes(key) ? 0.25 : 0.03);
      assertSame(stepRows(await exported(file)), stepRows(expected(file)), limit);
    });
  }

  test("cluster16: the straggler votes are the vendor's", async () => {
    const ours = await list(CLUSTER16, "cluster/participants", { is_straggler: true });
    const theirs = parseCsv(read(CLUSTER16, "expected/slow_rank_votes.csv"));
    assert.deepEqual(
      byText(ours.map((vote) => [vote.rank, vote.name, vote.own_start_ns])),
      byText(theirs.map((vote) => [Number(vote.SlowRank), vote.OpName, vote.Timestamp])),
    );
  });

  test("cluster16: the findings name what was planted, and no victim", async () => {
    const planted = JSON.parse(read(CLUSTER16, "planted.json"));
    const findings = await list(CLUSTER16, "findings");
    const subjects = (code) => withCode(findings, code).map((finding) => finding.subject);
    assert.deepEqual(
      subjects("slow_rank").map(({ rank }) => rank),
      [planted.slow_rank.rank],
    );
    assert.deepEqual(subjects("slow_link"), [
      { src: planted.slow_link.src, dst: planted.slow_link.dst, transport: planted.slow_link.type },
    ]);
    const [stall, ...others] = withCode(findings, "retransmission");
    assert.deepEqual([stall.subject.rank, others], [planted.rdma_stall.rank, []]);
    assert.equal(Math.round(stall.impact_ns / 1e6), planted.rdma_stall.extra_ms);
    assert.equal(findings[0], stall);
    const [clock] = subjects("clock_offset");
    assert.deepEqual(clock.ranks, planted.hosts["synthetic-host-1"]);
    assert.ok(Math.abs(clock.offset_ns - planted.host1_clock_ahead_ns) < 250, clock.offset_ns);
    assert.equal(withCode(findings, "unaligned_sizes").length, 1);
  });

  test("cluster16: waiting for rank 8 is followed back to the stall on rank 0", async () => {
    const blame = await list(CLUSTER16, "cluster/blame");
    assert.deepEqual([blame[0].rank, blame[0].cause], [0, "transfer"]);
    assert.equal(blame.find(({ cause }) => cause === "computing").rank, 2);
  });

  test("cluster16: every send has its receive", async () => {
    const sends = await list(CLUSTER16, "cluster/collectives", { type: "send,receive" });
    assert.equal(sends.length, 8 * 2 * 2);
    assert.ok(sends.every(({ state, type }) => state === "matched" && type === "send"));
  });

  test("cluster16: two ranks as bare traces give the clock and the stall", async () => {
    const run = await server.upload(referencePath(CLUSTER16, "trace_only"));
    const findings = await server.list(`${run.url}/findings`);
    const [{ subject }] = withCode(findings, "clock_offset");
    assert.deepEqual(subject.ranks, [8]);
    assert.ok(Math.abs(subject.offset_ns - 8499000) < 25000, subject.offset_ns);
    assert.equal(withCode(findings, "retransmission")[0].subject.rank, 0);
    assert.deepEqual(withCode(findings, "slow_rank"), []);
  });

  test("pipeline_4rank: the heavier stage is named, and none of its ranks", async () => {
    const findings = await list(PIPELINE, "findings");
    for (const code of ["slow_rank", "slow_link", "clock_offset", "missing_collective"]) {
      assert.deepEqual(withCode(findings, code), [], code);
    }
    assert.equal(withCode(findings, "stage_imbalance")[0].subject.stage, 1);
    const shared = await list(PIPELINE, "cluster/collectives", { state: "matched" });
    assert.equal(shared.length, 28);
  });

  test("NCCL kernels give collectives.csv", async () => {
    const set = "communication/real/kineto_nccl_args";
    const run = await server.upload(referencePath(set, "input"));
    const ours = await server.list(`${run.url}/cluster/collectives`);
    assert.deepEqual(
      ours.map((row) => [
        ...[row.group_hash, row.sequence, row.type, row.ranks, row.size_bytes].map(String),
        ...[row.start_ns, row.transfer_ns].map(String),
        ...[row.algorithm_gb_per_s, row.bus_gb_per_s].map((speed) => speed.toFixed(4)),
      ]),
      parseCsv(read(set, "collectives.csv")).map((row) =>
        Object.values(row).map((cell, column) => (column > 6 ? Number(cell).toFixed(4) : cell)),
      ),
    );
    assert.ok(ours.every((row) => row.includes_waiting));
  });

  test("one rank of eight gives bus bandwidth from its own time", async () => {
    const run = await server.upload(
      referencePath("captures/torch_npu_text_level1/input/rank0_ascend_pt"),
    );
    const third = (await server.list(`${run.url}/cluster/collectives`))[2];
    assert.deepEqual(
      [third.ranks, third.algorithm_gb_per_s.toFixed(2), third.bus_gb_per_s.toFixed(2)],
      [8, "62.86", "110.00"],
    );
  });
});
