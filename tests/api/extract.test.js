// npuscope extract: the same figures for what it keeps, and with --scrub nothing private.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { allText, extract, figuresOf } from "../support/extracts.js";
import { demoFolder, runProgram, tempFolder } from "../support/program.js";
import { useServer } from "../support/server.js";

const PRIVATE = {
  user: "tuser42",
  host: "trainbox-17",
  address: "10.20.30.40",
  address6: "fd00:1:2:3::4",
  path: "/data/secret-project/shard",
  file: "secret_model.py",
  variable: "hunter-value",
  shortAddress6: "2001:470::12",
  peer: "peer.corp.example",
  own: "Acme",
};

const SECRET_EVENTS = [
  { name: `load ${PRIVATE.path}`, cat: "cpu_op" },
  { name: `${PRIVATE.user}::fused`, cat: "cpu_op" },
  { name: `send ${PRIVATE.address}`, cat: "user_annotation" },
  { name: `recv ${PRIVATE.address6}`, args: { event_type: "mark" } },
  { name: `/home/${PRIVATE.user}/${PRIVATE.file}(7): main`, cat: "python_function" },
  { name: `/home/${PRIVATE.user}/site-packages/torch/x.py(7): f`, cat: "python_function" },
  { name: "aten::add", cat: "cpu_op", args: { "Call stack": `${PRIVATE.path}/a.py(1): f;\r\n` } },
  { name: "aten::mul", cat: PRIVATE.host, args: { note: PRIVATE.variable, [PRIVATE.host]: 1 } },
  { name: "aten::load", cat: "cpu_op", args: { "Concrete Inputs": [PRIVATE.variable] } },
  { name: `send ${PRIVATE.shortAddress6}`, cat: "user_annotation" },
  { name: `gloo:recv from ${PRIVATE.peer}`, cat: "user_annotation" },
  ...[
    "X::block",
    "Optimizer.step#XAdam.step",
    "autograd::engine::evaluate_function: XBackward",
  ].map((name) => ({ name: name.replace("X", PRIVATE.own), cat: "cpu_op" })),
  ...[
    "nn.Module: XNet_0",
    "<built-in method load of X object at 0x7f00>",
    "megatron/X/a.py(1): f",
    "/my-packages/torch/X.py(1): f",
  ].map((name) => ({ name: name.replace("X", PRIVATE.own), cat: "python_function" })),
  { name: "process_name", ph: "M", args: { name: `python on ${PRIVATE.host}` } },
  { name: "thread_name", ph: "M", args: { name: PRIVATE.user } },
  { name: PRIVATE.path, ph: "C", args: { [PRIVATE.host]: 1 } },
];

function edit(path, change) {
  writeFileSync(path, change(readFileSync(path, "utf8")));
}

/** Puts each of them wherever a profiler would. */
function plantSecrets(job) {
  for (const [rank, name] of readdirSync(job)
    .filter((each) => /_pt$/.test(each))
    .entries()) {
    const folder = join(job, `${PRIVATE.host}_${rank}_20260101_ascend_pt`);
    renameSync(join(job, name), folder);
    const metadata = JSON.parse(readFileSync(join(folder, "profiler_metadata.json"), "utf8"));
    const groups = Object.keys(metadata.parallel_group_info);
    const withAddresses = (text) =>
      groups.reduce((all, group) => all.replaceAll(group, `${PRIVATE.address}%${group}`), text);
    metadata.ENV_VARIABLES = { TOKEN: PRIVATE.variable };
    metadata.distributed_args.master_addr = PRIVATE.address;
    writeFileSync(join(folder, "profiler_metadata.json"), withAddresses(JSON.stringify(metadata)));
    edit(join(folder, "ASCEND_PROFILER_OUTPUT/trace_view.json"), (text) => {
      const [, ts] = /"ts": ?"?([\d.]+)/.exec(text);
      const events = SECRET_EVENTS.map((event) => ({
        ph: "X",
        pid: 1,
        tid: 1,
        ts,
        dur: 1,
        ...event,
      }));
      return withAddresses(text).replace("[", `${JSON.stringify(events).slice(0, -1)},`);
    });
  }
}

describe("an extract", () => {
  const server = useServer();
  let job;
  before(async () => {
    job = await demoFolder("--ranks", 4, "--steps", 4, "--layers", 1, "--micro-batches", 2);
    plantSecrets(job);
  });

  test("has the same figures for the ranks and steps that it keeps", async () => {
    const part = await extract(job, "--ranks", "0,2-3", "--steps", "13,10-11");
    const expected = await figuresOf(server, job, "rank != 1 AND step != 12");
    assert.equal(expected.steps.length, 9);
    assert.deepEqual(await figuresOf(server, part, "step IS NOT NULL"), expected);
  });

  test("keeps none of what is private, and the same findings", async () => {
    const scrubbed = await extract(job, "--scrub");
    const [before, plain, after] = [job, await extract(job), scrubbed].map(allText);
    for (const secret of Object.values(PRIVATE)) {
      assert.ok(before.includes(secret) && plain.includes(secret), secret);
      assert.ok(!after.includes(secret), secret);
    }
    assert.match(after, /"torch\/x\.py\(7\): f"/);
    assert.deepEqual(await figuresOf(server, scrubbed), await figuresOf(server, job));
    const queries = {
      findings: "code, impact_ns / 1000 FROM finding",
      groups: "role, size FROM rank_group",
      memory: "rank, component, peak_allocated_bytes FROM memory",
    };
    assert.deepEqual(
      await figuresOf(server, scrubbed, "1", queries),
      await figuresOf(server, job, "1", queries),
    );
  });

  test("drops a kernel's name that holds the host of a GPU trace", async () => {
    const kernel = {
      ph: "X",
      cat: "kernel",
      name: `k_${PRIVATE.host}`,
      pid: 0,
      tid: 7,
      ts: 1,
      dur: 1,
    };
    const path = join(tempFolder(), "t.json");
    writeFileSync(
      path,
      JSON.stringify({ host_name: `${PRIVATE.host}.corp`, traceEvents: [kernel] }),
    );
    assert.ok(!allText(await extract(path, "--scrub")).includes(PRIVATE.host));
  });

  test("of a job with no step marks keeps those iterations", async () => {
    const served = await demoFolder("--inference", "--steps", 1, "--fault", "none");
    const queries = { steps: "wall_ns, computing_ns, free_ns FROM step_time" };
    assert.deepEqual(
      await figuresOf(server, await extract(served, "--steps", "2-7"), "1", queries),
      await figuresOf(server, served, "step BETWEEN 2 AND 7", queries),
    );
  });

  test("is refused, with nothing written or replaced, for what is not there", async () => {
    const out = join(tempFolder(), "out");
    for (const [args, message] of [
      [[out, "--ranks", "3-4"], /no rank 4/],
      [[out, "--steps", "0"], /no step 0/],
      [[out, "--steps", "12-10"], /numbers such as/],
      [[job], /is there already/],
    ]) {
      const { status, stderr } = await runProgram(["extract", job, ...args]);
      assert.equal(status, 1);
      assert.match(stderr, message);
      assert.ok(!existsSync(out) && existsSync(job));
    }
  });
});
