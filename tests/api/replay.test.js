// What-ifs, the plan, and predictions held against what the fix really gains.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { demoFolder, runProgram, tempFolder } from "../support/program.js";
import { seededRandom } from "../support/random.js";
import { useServer } from "../support/server.js";
import { dataParallelJob, gpuJob } from "./gpu_job.js";

const SMALL = ["--ranks", 4, "--steps", 3, "--layers", 1, "--micro-batches", 2];
const total = (rows) => rows.reduce((sum, row) => sum + row.duration_ns, 0);

function assertNear(actual, expected, ratio) {
  assert.ok(Math.abs(actual - expected) <= ratio * expected, `${actual}, not ${expected}`);
}

function speedUp(random) {
  const factor = random.between(0, 100) / 100;
  const ranks = [random.between(0, 3)];
  return random.pick([
    { target: "kernels", name: random.pick(["*MatMul*", "*Norm*", "*"]), ranks, factor },
    { target: "kernels", phase: random.pick(["forward", "backward"]), factor },
    { target: "kernels", ranks, like_peers: true },
    { target: "copies", factor },
    { target: "communication", ranks, factor },
    { target: "communication", overlap: true },
    { target: "communication", ranks, like_peers: true },
    { target: "host", name: random.pick(["aten::*", "Dequeue*", "*"]), factor },
    { target: "host", ranks, like_peers: true },
    { target: "host", name: "aten::item", remove: true },
    { target: "gaps", factor },
  ]);
}

describe("replay", () => {
  const server = useServer();
  const predict = ({ url }, ...changes) =>
    server.expect(200, "POST", `${url}/what-if`, { json: { changes } });

  test("no change gives the baseline, a speed-up never lengthens, and the path adds up", async () => {
    const random = seededRandom(17);
    for (const seed of [1, 2]) {
      const run = await server.upload(await demoFolder(...SMALL, "--seed", seed));
      const { baseline_ns, unknown_ns, predicted_ns } = await predict(run);
      assert.equal(predicted_ns, baseline_ns);
      assert.ok(unknown_ns < baseline_ns / 100);
      for (const list of ["", "/names", "/categories", "/ranks", "/legs"]) {
        assert.equal(total(await server.list(`${run.url}/critical-path${list}`)), baseline_ns);
      }
      const changes = [];
      for (let lastNs = baseline_ns; changes.length < 8; ) {
        changes.push(speedUp(random));
        const next = await predict(run, ...changes);
        assert.ok(next.predicted_ns <= lastNs, JSON.stringify(changes));
        assert.equal(total(next.causes), next.predicted_ns);
        lastNs = next.predicted_ns;
      }
    }
  });

  test("a fault's finding predicts what the job without it takes, and the comparison says so", async () => {
    const healthy = await server.upload(await demoFolder(...SMALL, "--fault", "none"));
    for (const fault of ["slow_compute", "data_loading", "ai_cpu"]) {
      const faulty = await server.upload(await demoFolder(...SMALL, "--fault", fault));
      const { fixed_findings } = await server.get("/compare", {
        baseline: faulty.id,
        run: healthy.id,
      });
      const fixed = fixed_findings.find(({ code }) => /slow_rank|ai_cpu/.test(code));
      assertNear(fixed.predicted_ns, fixed.gained_ns, 0.05);
    }
  });

  test("of two slow ranks the worse gains its lead, the other nothing, and the plan takes both", async () => {
    const times = [10_000, 10_000, 18_000, 10_000, 20_000, 10_000];
    const { url } = await server.upload(
      dataParallelJob(6, (rank) => [["aten::mm", "gemm", times[rank]]]),
    );
    const findings = await server.list(`${url}/findings`, { code: "slow_rank" });
    assert.deepEqual(
      findings.map(({ subject, replayed_ns }) => [subject.rank, Math.round(replayed_ns / 1e6)]),
      [
        [4, 6],
        [2, 0],
      ],
    );
    assert.match(findings[0].detail, /the pace is set by kernels of rank 2/);
    const { items, baseline_ns } = await server.get(`${url}/plan`);
    assert.deepEqual([items[0].code, items[0].subject], ["slow_rank", { ranks: [2, 4] }]);
    assertNear(baseline_ns - items[0].predicted_ns, 30e6, 0.02);
    assert.equal((await predict({ url }, ...items[0].changes)).predicted_ns, items[0].predicted_ns);
  });

  test("selectors choose by the model's structure", async () => {
    const run = await server.upload(
      await demoFolder("--ranks", 1, "--steps", 2, "--fault", "none"),
    );
    for (const [key, value] of Object.entries({
      category: "attention",
      phase: "backward",
      layer: 1,
    })) {
      const sql = `SELECT count(*), sum(duration_ns) FROM kernel WHERE ${key} = ${JSON.stringify(value).replaceAll('"', "'")}`;
      const [[count, ns]] = (await server.expect(200, "POST", `${run.url}/sql`, { json: { sql } }))
        .rows;
      const { matched, baseline_ns, predicted_ns } = await predict(run, {
        target: "kernels",
        [key]: value,
        factor: 2,
      });
      assert.deepEqual(matched, [count]);
      assertNear(predicted_ns - baseline_ns, ns, 0.02);
    }
  });

  test("a module's kernels are those that it launched", async () => {
    const trace = JSON.parse(gpuJob([1000, 3000])["rank0.pt.trace.json"]);
    const { ts } = trace.traceEvents.findLast(({ cat }) => cat === "cpu_op");
    trace.traceEvents.push({
      ph: "X",
      cat: "python_function",
      name: "nn.Module: Mlp_3",
      pid: 9,
      tid: 9,
      ts,
      dur: 9,
    });
    const run = await server.upload({ "trace.json": JSON.stringify(trace) });
    const { matched, baseline_ns, predicted_ns } = await predict(run, {
      target: "kernels",
      module: "Mlp",
      factor: 2,
    });
    assert.deepEqual([matched, predicted_ns - baseline_ns], [[1], 3e6]);
  });

  test("a bad change is named, and a run with no timeline has no path", async () => {
    const { url } = await server.upload(gpuJob([1000]));
    const good = { target: "gaps", factor: 1 };
    for (const [change, message] of [
      [{ target: "disk", factor: 1 }, /`target` is "disk"/],
      [{ target: "kernels", factor: -1 }, /`factor` must be a number from 0/],
      [{ target: "kernels" }, /no action/],
      [{ target: "kernels", factor: 1, like_peers: true }, /two actions/],
      [{ target: "gaps", name: "x", factor: 1 }, /gaps takes no `name`/],
      [{ target: "kernels", phase: "sideways", factor: 1 }, /one of data_loading, forward/],
      [{ target: "host", ranks: [-1], factor: 1 }, /`ranks`/],
    ]) {
      const { code, detail } = await server.expect(400, "POST", `${url}/what-if`, {
        json: { changes: [good, change] },
      });
      assert.equal(code, "bad_body");
      assert.match(detail, /^changes\[1\]: /);
      assert.match(detail, message);
    }
    const many = Array(2000).fill({ target: "kernels", name: "gemm", ranks: [0], duration_ns: 1 });
    assert.equal((await predict({ url }, ...many)).matched.length, 2000);
    const table = await server.upload({
      "kernel_details.csv": "Name,Type,Start Time(us),Duration(us)\nmm,MatMul,1,5\n",
    });
    assert.equal(
      (await server.expect(422, "GET", `${table.url}/critical-path`)).code,
      "no_timeline",
    );
    await server.expect(422, "POST", `${table.url}/what-if`, { json: { changes: [] } });
  });

  test("analyze takes changes as words or as JSON", async () => {
    const folder = tempFolder(gpuJob([10_000, 10_000], { waits: true }));
    for (const change of [
      "kernels name=ge* ranks=0 factor=2",
      '[{"target": "kernels", "factor": 2}]',
    ]) {
      const { stdout } = await runProgram(["analyze", folder, "--what-if", change]);
      assert.match(stdout, /^A step should go from 10.1 ms to 20(.\d)? ms.*computing gemm/s);
    }
    const { status, stderr } = await runProgram([
      "analyze",
      folder,
      "--what-if",
      "kernels factor=fast",
    ]);
    assert.equal(status, 1);
    assert.match(stderr, /`factor` must be a number/);
  });
});
