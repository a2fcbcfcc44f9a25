// Matching and blame across ranks. The right values follow from how each case was built, or come
// from the vendor's results.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { runProgram } from "../support/program.js";
import { needsReference, referencePath } from "../support/reference.js";
import { inMs, useCases } from "./misreads.js";

const STATES = "SELECT state, count(*) FROM collective GROUP BY 1";
const OFFSETS = "SELECT abs(offset_ns) FROM clock WHERE is_applied";
const RANK_FAULTS = /slow_rank|late_rank|missing_collective|clock_offset/;

describe("across ranks", needsReference, () => {
  const { open } = useCases();

  test("late-starting-rank", async () => {
    const [{ code, subject, impact_ns }] = (await open("late-starting-rank")).findings;
    assert.deepEqual([code, subject.rank, impact_ns], ["late_rank", 3, 6_000_000]);
  });

  test("own-numbers", async () => {
    const { rows, codes } = await open("own-numbers");
    const states = Object.fromEntries(await rows(STATES));
    assert.deepEqual([states.matched, states.incomplete], [43, undefined]);
    assert.doesNotMatch(codes.join(), RANK_FAULTS);
  });

  test("own-numbers-no-steps", async () => {
    const { rows, codes } = await open("own-numbers-no-steps");
    assert.equal(Object.fromEntries(await rows(STATES)).matched, 43);
    assert.deepEqual(await rows(OFFSETS), []);
    assert.doesNotMatch(codes.join(), RANK_FAULTS);
  });

  for (const name of ["global-peer-ranks", "ranks-as-string"]) {
    test(name, async () => {
      const { rows, codes } = await open(name);
      assert.deepEqual(await rows(STATES), [["matched", 12]]);
      assert.doesNotMatch(codes.join(), RANK_FAULTS);
    });
  }

  test("one-host-clock", async () => {
    assert.deepEqual(await (await open("one-host-clock")).rows(OFFSETS), []);
    assert.deepEqual(await (await open("one-host-clock", "two-hosts")).rows(OFFSETS), [[78_000]]);
  });

  test("two ranks that share their collectives are one stage", async () => {
    const { rows } = await open("../communication/real/rdma_2023", ".");
    assert.deepEqual(await rows("SELECT count(DISTINCT stage) FROM rank"), [[1]]);
    assert.deepEqual(await rows("SELECT rank FROM blame WHERE cause = 'stage'"), []);
  });

  test("waiting for ranks that were not uploaded is no slow transfer", async () => {
    const { rows } = await open("../captures/torch_npu_text_level1");
    const first =
      "SELECT includes_waiting, algorithm_gb_per_s, bus_gb_per_s FROM collective ORDER BY start_ns LIMIT 1";
    assert.deepEqual(await rows(first), [[1, null, null]]);
    assert.deepEqual(await rows("SELECT rank FROM blame WHERE cause = 'transfer'"), []);
    const [[transit]] = await rows(
      "SELECT transit_ns FROM communication WHERE rank = 0 ORDER BY start_ns",
    );
    assert.equal(inMs(transit, 3), 0.239);
  });

  test("the report shows the time that a pipeline waits", async () => {
    const input = referencePath("communication", "real", "pipeline_4rank");
    const { stdout } = await runProgram(["analyze", "--full", input]);
    assert.match(stdout, /exposed p2p.*\n +0 .* 314 ms/);
  });
});
