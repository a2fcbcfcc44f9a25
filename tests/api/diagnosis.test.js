// Idle time, operators, memory and findings, on synthetic jobs with planted faults.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { demoFolder } from "../support/program.js";
import { useServer } from "../support/server.js";

const CHINESE = /[\u4e00-\u9fff]/;
const SEEDS = Number(process.env.NPUSCOPE_SEEDS ?? 2);
const CODE_OF_FAULT = {
  data_loading: "data_loading",
  garbage_collection: "garbage_collection",
  synchronization: "synchronization",
  compilation: "compilation",
  host_bound: "host_bound",
  frequency_drop: "frequency_drop",
  memory_growth: "memory_growth",
  unaligned: "unaligned_sizes",
  ai_cpu: "ai_cpu_fallback",
};

// With or without a fault, a model of one layer a stage computes too little to hide its
// collectives, its output layer makes the last stage the heaviest, and its pipeline has a bubble.
const OF_THE_LAYOUT = [
  "exposed_communication",
  "unoverlapped_data_parallel",
  "stage_imbalance",
  "pipeline_bubble",
];
const planted = (findings) => findings.filter(({ code }) => !OF_THE_LAYOUT.includes(code));

describe("diagnosis", () => {
  const server = useServer();

  async function uploadDemo(fault, seed = 1, ranks = 1) {
    const size = ["--ranks", ranks, "--steps", 4, "--layers", 1, "--micro-batches", 2];
    const folder = await demoFolder(
      ...size,
      "--fault",
      fault,
      "--seed",
      seed,
      "--noise-seed",
      seed,
    );
    const { faults } = JSON.parse(readFileSync(join(folder, "planted.json")));
    return { ...(await server.upload(folder)), planted: faults[0] };
  }

  async function assertOpens(run, evidence) {
    const capture = run.captures.find(({ id }) => id === evidence.capture);
    for (const id of evidence.slices) {
      await server.get(`${capture.url}/slices/${id}`);
    }
  }

  for (const [fault, code] of Object.entries(CODE_OF_FAULT)) {
    it(`finds ${fault}, once, and says so in both languages`, async () => {
      for (let seed = 1; seed <= SEEDS; seed++) {
        const run = await uploadDemo(fault, seed, seed > 2 || fault === "unaligned" ? 4 : seed);
        const { items: all, verdict } = await server.get(`${run.url}/findings`);
        const items = planted(all);
        const told = `seed ${seed}: ${JSON.stringify(items)}`;
        assert.equal(items.length, 1, told);
        const [{ subject, evidence, ...finding }] = items;
        if (finding.code === "slow_rank") {
          assert.equal(subject.rank, run.planted.rank, told);
          assert.ok(subject[code] || subject.idle_cause === code.replace("_bound", ""), told);
        } else {
          assert.equal(finding.code, code, told);
          const everyRank = run.captures.map(({ rank }) => rank);
          assert.deepEqual(
            subject.ranks,
            "rank" in run.planted ? [run.planted.rank] : everyRank,
            told,
          );
        }
        assert.ok(evidence.length > 0, told);
        await Promise.all(evidence.map((entry) => assertOpens(run, entry)));

        const chinese = await server.get(`${run.url}/findings`, { lang: "zh" });
        const texts = ({ title, detail, action }) => [title, detail, action];
        for (const text of [verdict, ...texts(finding)]) {
          assert.doesNotMatch(text, /[\u4e00-\u9fff{}]/);
        }
        for (const text of [chinese.verdict, ...texts(chinese.items[finding.id])]) {
          assert.ok(CHINESE.test(text) && !text.includes("{"), text);
        }
      }
    });
  }

  it("finds nothing in a healthy job", async () => {
    for (let seed = 1; seed <= SEEDS; seed++) {
      const run = await uploadDemo("none", seed, 4);
      assert.deepEqual(planted(await server.list(`${run.url}/findings`)), []);
    }
    const { verdict } = await server.get(`${(await uploadDemo("none")).url}/findings`);
    assert.match(verdict, /^No cause of lost time stands out: a step takes/);
  });

  it("explains the gap at an instant", async () => {
    const [{ url }] = (await uploadDemo("synchronization")).captures;
    const [culprit] = await server.list(`${url}/idle/culprits`);
    assert.deepEqual([culprit.cause, culprit.name], ["synchronization", "aten::item"]);
    assert.match(culprit.call_site, /\.py\(\d+\)/);
    const at = (start, offset) =>
      server.list(`${url}/idle/gaps`, { at_ns: BigInt(start) + BigInt(offset) });
    const [gap] = await at(culprit.start_ns, culprit.longest_ns - 1);
    assert.equal(gap.culprit, culprit.id);
    const parts = await server.list(`${url}/idle/parts`, { gap: gap.id });
    assert.equal(
      parts.reduce((total, part) => total + part.duration_ns, 0),
      gap.duration_ns,
    );
    assert.deepEqual(await at(gap.start_ns, 0), [gap]);
    assert.deepEqual(
      [...(await at(gap.start_ns, -1)), ...(await at(gap.start_ns, gap.duration_ns))],
      [],
    );
    const next = await server.get(`${url}/slices/${gap.next_slice}`);
    assert.equal(BigInt(next.start_ns), BigInt(gap.start_ns) + BigInt(gap.duration_ns));
  });

  it("serves operators and memory, with rows that lead to slices", async () => {
    const [{ url, kernel_total_ns }] = (await uploadDemo("memory_growth")).captures;
    for (const by of ["type", "name", "shape"]) {
      const rows = await server.list(`${url}/operators`, { by });
      assert.equal(
        rows.reduce((total, row) => total + row.total_ns, 0),
        kernel_total_ns,
      );
      const longest = await server.get(`${url}/slices/${rows[0].slice}`);
      assert.equal(longest.duration_ns, rows[0].max_ns);
    }
    const [operator] = await server.csv(`${url}/operators`, { by: "operator" });
    assert.equal((await server.get(`${url}/slices/${operator.slice}`)).name, operator.name);

    const [curve] = await server.list(`${url}/memory/curves`, { width: 2 });
    const highest = Math.max(...curve.points.map((point) => point.allocated_bytes));
    assert.ok(curve.points.length <= 6 && highest === curve.peak_allocated_bytes);
    const steps = await server.list(`${url}/memory/steps`, { component: curve.component });
    assert.equal(steps.at(-1).growth_bytes, curve.growth_per_step_bytes);
  });

  it("gives empty lists for a trace with no device, and refuses bad parameters", async () => {
    const trace = '[{"ph":"X","name":"a","pid":1,"tid":1,"ts":1,"dur":1}]';
    const run = await server.upload({ "trace.json": trace });
    const [{ url }] = run.captures;
    const lists =
      "idle/gaps idle/culprits operators memory memory/curves memory/live memory/modules";
    for (const path of lists.split(" ")) {
      assert.deepEqual(await server.list(`${url}/${path}`), []);
    }
    assert.match((await server.get(`${run.url}/findings`)).verdict, /no step times/);
    for (const path of ["operators?by=x", "idle/gaps?at_ns=x", "memory/curves?width=0"]) {
      await server.expect(400, "GET", `${url}/${path}`);
    }
    await server.expect(400, "GET", `${run.url}/findings?lang=fr`);
  });
});
