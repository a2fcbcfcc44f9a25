// kill -9 at seeded moments. Each round aims at one phase of a run's life, freezes the server, notes
// which phase its folders and workers show, and kills the server, its workers or both. Then all that
// was ever acknowledged is checked. The seed fixes the inputs and the waits, but not the scheduler,
// which is why the phases are counted rather than assumed.
//
//   NPUSCOPE_KILLS=200 NPUSCOPE_BINARY=build/npuscope node --test tests/api/kills.test.js
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { entriesOf, tar } from "../support/archives.js";
import { seededRandom } from "../support/random.js";
import { eventually, startServer } from "../support/server.js";
import { argumentsOf, assertStoredFiles, processesUsing, runFolder, workersOf } from "./faults.js";
import { openRequest, outcome } from "./raw_http.js";
import { rankFiles, traceOf } from "./small_job.js";

const random = seededRandom(Number(process.env.NPUSCOPE_KILL_SEED ?? 11));
const VICTIMS = ["server", "workers", "both"];
const READ_AHEAD_SLICES = 100_000; // Over 6 MB: the server reads ahead from 4 MiB.
const KEPT_RUNS = 3;

/** A job is its `files`, and the `slices` of each capture. */
function makeJob(rankCount = 2) {
  const slices = Array.from({ length: rankCount }, () => random.between(500, 5000));
  return {
    slices,
    files: Object.assign({}, ...slices.map((count, rank) => rankFiles(rank, count))),
  };
}

/** What traceOf() makes: slices of 5 us, every 10 us from 1000 us on. */
const figuresOf = (count) => [count, "1000000", `${1000 * (1000 + (count - 1) * 10 + 5)}`, null];

function spin(milliseconds, isDone = () => false) {
  for (const end = performance.now() + milliseconds; performance.now() < end && !isDone(); ) {}
}

function signal(pid, name) {
  try {
    process.kill(pid, name);
    return true;
  } catch {
    return false; // It has just ended.
  }
}

/** One data folder, the server that is on it now, and what its clients have been told. */
class Trial {
  /** By id: the job, its `revision`, and `isResumable`. */
  runs = new Map();
  /** By phase, then victim. */
  counts = {};
  kills = 0;

  constructor(t) {
    this.t = t;
  }

  async start() {
    this.server = await startServer(this.t, { data: this.server?.data, args: ["--workers", 2] });
    this.isDown = false;
  }

  /** Sends `body` up to `cut`, calls `meanwhile`, and sends the rest. Null if no reply came. */
  async request(method, path, { body = Buffer.alloc(0), cut = body.length, meanwhile } = {}) {
    const headers = { "Content-Length": body.length };
    const { sending, reply } = openRequest(this.server, method, `/api/v1${path}`, headers);
    await new Promise((flushed) => sending.write(body.subarray(0, cut), flushed));
    meanwhile?.();
    sending.end(body.subarray(cut));
    const answer = await reply;
    assert.ok(answer ? answer.status < 300 : this.isDown, `${method} ${path}: ${answer?.text}`);
    return answer && JSON.parse(answer.text || "{}");
  }

  isStaging() {
    return readdirSync(join(this.server.data, "staging")).length > 0;
  }

  hasWorker(word) {
    return workersOf(this.server, word).length > 0;
  }

  /** Of the run's build with this number: a stage, "publish", "between jobs" or "idle". */
  stageOf(id, build) {
    const has = (path) => existsSync(join(runFolder(this.server, id), "builds", path));
    if (has(`${build}/run.store`)) {
      return has(`${build}/work`) || has(`${build - 1}`) ? "publish" : "idle";
    }
    const [pid] = workersOf(this.server);
    return (pid && argumentsOf(pid)[2]) || "between jobs";
  }

  /** Waits for the phase that `aim` is at, and then for a seeded part of its length. */
  strike(aim, phaseNow, isPast = () => phaseNow() === "idle") {
    spin(20_000, () => phaseNow() === aim.phase || isPast());
    spin(random.fraction() * aim.lengthMs);
    const { pid } = this.server.child;
    signal(pid, "SIGSTOP");
    const phase = phaseNow();
    const workers = this.victim === "server" ? [] : workersOf(this.server);
    const killedWorker = workers.filter((worker) => signal(worker, "SIGKILL")).length > 0;
    this.isDown = this.victim !== "workers";
    signal(pid, this.isDown ? "SIGKILL" : "SIGCONT");

    // The length is learnt, so that the moments spread over the phase on any machine.
    aim.lengthMs *= phase === aim.phase ? 1.3 : 0.5;
    const victim = !this.isDown ? "workers" : killedWorker ? "both" : "server";
    if (this.isDown || killedWorker) {
      this.counts[phase] ??= { server: 0, workers: 0, both: 0 };
      this.counts[phase][victim]++;
      this.kills += phase !== "idle";
    }
  }

  async restartIfDown() {
    if (this.isDown) {
      await this.server.stop("SIGKILL");
      await eventually(() => processesUsing(this.server.data).length === 0, "the workers to die");
      await this.start();
    }
  }

  /** The ids that the server lists, and no client knows of. */
  async strangers() {
    return (await this.server.list("/runs")).map(({ id }) => id).filter((id) => !this.runs.has(id));
  }

  /** An upload that got no answer is there in whole, or not at all. */
  async upload(job, body, options) {
    const reply = await this.request("POST", "/runs?filename=t.json", { body, ...options });
    await this.restartIfDown();
    const id = reply?.id ?? (await this.strangers())[0];
    if (id) {
      assert.ok(reply || options.cut === body.length, "half an upload became a run");
      this.runs.set(id, { ...job, revision: 1 });
    }
    return id;
  }

  uploadArchive(job, options) {
    return this.upload(job, tar(entriesOf(job.files)), options);
  }

  /** While a run is being built it gives nothing, or an earlier revision in whole. */
  async checkFigures(id, run, mustBeReady) {
    const reply = await this.server.request("GET", `/runs/${id}/captures`);
    if (reply.status !== 200 && !mustBeReady && run.revision === 1) {
      assert.equal(outcome(reply), "409 not_ready");
      return;
    }
    assert.equal(reply.status, 200, reply.text);
    const { items } = reply.body;
    assert.deepEqual(
      items.map(({ slices, first_ns, last_ns, error }) => [slices, first_ns, last_ns, error]),
      run.slices.map(figuresOf),
    );
    return items;
  }

  async check() {
    const { server } = this;
    for (const [id, run] of this.runs) {
      await this.checkFigures(id, run, false);
    }
    const expected = [];
    for (const [id, run] of this.runs) {
      const { state, error, revision, warnings } = await server.settled(id);
      assert.deepEqual([state, error, revision, warnings], ["ready", null, run.revision, []]);
      const captures = await this.checkFigures(id, run, true);
      const stores = ["run", "digest", ...captures.map((capture) => `captures/${capture.id}`)];
      const paths = [
        ...stores.map((name) => `builds/${revision}/${name}.store`),
        ...Object.keys(run.files).map((path) => `files/${path}`),
        "manifest",
        ...(run.isResumable ? [] : ["notes.json"]),
      ];
      expected.push(...paths.map((path) => `runs/${id}/${path}`));
    }
    assert.deepEqual(await this.strangers(), []);
    await assertStoredFiles(server, expected);
    await eventually(() => processesUsing(server.data).length === 1, "the server to be alone");
    assert.deepEqual(readdirSync(join(server.data, "staging")), []);
    assert.deepEqual(readdirSync(join(server.data, "runs")).sort(), [...this.runs.keys()].sort());
  }

  async forgetOldRuns() {
    for (const id of [...this.runs.keys()].slice(0, -KEPT_RUNS)) {
      await this.server.expect(204, "DELETE", `/runs/${id}`);
      this.runs.delete(id);
    }
  }
}

/** A third of the cuts are at the end, where the server syncs, commits and answers. */
const cutOf = (size, least = 1) => (random.between(0, 2) ? random.between(least, size - 1) : size);

async function duringBody(trial, aim) {
  const job = makeJob();
  const phaseNow = () => (trial.isStaging() ? aim.phase : "idle");
  const hasArrived = () => readdirSync(join(trial.server.data, "runs")).length > trial.runs.size;
  await trial.uploadArchive(job, {
    cut: cutOf(tar(entriesOf(job.files)).length),
    meanwhile: () => trial.strike(aim, phaseNow, hasArrived),
  });
}

async function duringLoneTrace(trial, aim) {
  const slices = READ_AHEAD_SLICES + random.between(0, 1000);
  const body = traceOf(slices);
  const phaseNow = () => (trial.hasWorker("--ahead=true") ? aim.phase : "idle");
  const hasArrived = () => readdirSync(join(trial.server.data, "runs")).length > trial.runs.size;
  await trial.upload({ slices: [slices], files: { "t.json": body } }, body, {
    cut: cutOf(body.length, 5 << 20),
    meanwhile: () => trial.strike(aim, phaseNow, hasArrived),
  });
}

/** Strikes in one of the pieces or in the completion, and then goes on as a client would. */
async function duringResumable(trial, aim) {
  const job = makeJob();
  const { id } = await trial.request("POST", "/uploads");
  const url = `/uploads/${id}`;
  const builds = join(runFolder(trial.server, id), "builds");
  const phaseNow = () => (existsSync(builds) ? "idle" : aim.phase);
  const files = Object.entries(job.files).map(([path, content]) => [path, Buffer.from(content)]);
  let untilStrike = random.between(0, files.length + 2);
  const meanwhile = () => untilStrike-- === 0 && trial.strike(aim, phaseNow);

  for (const [path, content] of files) {
    const sha256 = createHash("sha256").update(content).digest("hex");
    for (let file = { size_bytes: 0 }; !file.whole; ) {
      const offset = file.size_bytes;
      const body = content.subarray(offset, offset + Math.ceil(content.length / 2) + 100);
      const query = new URLSearchParams({ path, offset, sha256, size: content.length });
      const options = { body, cut: cutOf(body.length), meanwhile };
      file = await trial.request("PUT", `${url}/files?${query}`, options);
      if (trial.isDown) {
        await trial.restartIfDown();
        const kept = (await trial.server.get(url)).files.find((file) => file.path === path);
        const acknowledged = file?.size_bytes ?? offset;
        file = kept ?? { size_bytes: 0 };
        assert.ok([acknowledged, offset + body.length].includes(file.size_bytes));
      }
    }
  }
  const reply = await trial.request("POST", `${url}/complete`, { meanwhile });
  await trial.restartIfDown();
  if (!reply && (await trial.server.get(`/runs/${id}`)).state === "receiving") {
    await trial.request("POST", `${url}/complete`);
  }
  trial.runs.set(id, { ...job, revision: 1, isResumable: true });
}

async function duringAnalysis(trial, aim) {
  const id = await trial.uploadArchive(makeJob());
  trial.strike(aim, () => trial.stageOf(id, 1));
}

async function duringReanalysis(trial, aim) {
  const id = random.pick([...trial.runs.keys()]);
  const run = trial.runs.get(id);
  await trial.request("POST", `/runs/${id}/analyses`);
  run.revision++;
  trial.strike(aim, () => {
    const stage = trial.stageOf(id, run.revision);
    return ["publish", "idle", "between jobs"].includes(stage) ? stage : "re-analysis";
  });
}

const duringPublishing = (trial, aim) =>
  random.pick([duringAnalysis, duringReanalysis])(trial, aim);

/** A delete that got no answer has taken all of the run, or nothing. */
async function duringDelete(trial, aim) {
  const job = makeJob();
  for (let i = 0; i < 100; i++) {
    job.files[`logs/${i}.txt`] = "So that removing the files takes a while.";
  }
  const id = await trial.uploadArchive(job);
  if (random.between(0, 2)) {
    await trial.server.settled(id);
  }
  const phaseNow = () => (trial.isStaging() ? aim.phase : "idle");
  const isGone = () => !existsSync(runFolder(trial.server, id));
  const meanwhile = () => trial.strike(aim, phaseNow, isGone);
  const reply = await trial.request("DELETE", `/runs/${id}`, { meanwhile });
  await trial.restartIfDown();
  if (reply || (await trial.server.request("GET", `/runs/${id}`)).status === 404) {
    trial.runs.delete(id);
  }
}

/** `lengthMs` is a first guess. Some phases have no worker to kill. */
const AIMS = [
  { phase: "upload, one body", play: duringBody, lengthMs: 2, victims: ["server"] },
  { phase: "upload, read ahead", play: duringLoneTrace, lengthMs: 20, victims: VICTIMS },
  { phase: "upload, resumable", play: duringResumable, lengthMs: 2, victims: ["server"] },
  { phase: "unpacking", play: duringAnalysis, lengthMs: 10, victims: VICTIMS },
  { phase: "reading", play: duringAnalysis, lengthMs: 10, victims: VICTIMS },
  { phase: "concluding", play: duringAnalysis, lengthMs: 5, victims: VICTIMS },
  { phase: "re-analysis", play: duringReanalysis, lengthMs: 40, victims: VICTIMS },
  { phase: "publish", play: duringPublishing, lengthMs: 2, victims: VICTIMS },
  { phase: "delete", play: duringDelete, lengthMs: 1, victims: ["server"] },
];

test("kill -9 at seeded moments loses nothing, serves nothing half-made and leaves nothing", async (t) => {
  const wanted = Number(process.env.NPUSCOPE_KILLS ?? 2 * AIMS.length);
  const trial = new Trial(t);
  await trial.start();
  await trial.uploadArchive(makeJob());
  await trial.check();

  const missed = () => AIMS.filter(({ phase }) => !trial.counts[phase]);
  for (let lap = 0; trial.kills < wanted || missed().length > 0; lap++) {
    assert.ok(lap < wanted + 50, `no kill fell into ${missed().map(({ phase }) => phase)}`);
    for (const aim of AIMS) {
      if (trial.kills >= wanted && trial.counts[aim.phase]) {
        continue;
      }
      trial.victim = aim.victims[(lap + AIMS.indexOf(aim)) % aim.victims.length];
      await aim.play(trial, aim);
      await trial.restartIfDown();
      await trial.check();
      await trial.forgetOldRuns();
    }
  }

  const line = (name, cells) => name.padEnd(20) + cells.map((n) => `${n}`.padStart(8)).join("");
  t.diagnostic(line(`${trial.kills} kills`, VICTIMS));
  for (const phase of [...AIMS.map((aim) => aim.phase), "between jobs", "idle"]) {
    const counts = VICTIMS.map((victim) => trial.counts[phase]?.[victim] ?? 0);
    t.diagnostic(line(phase === "idle" ? "idle (not counted)" : phase, counts));
  }
});
