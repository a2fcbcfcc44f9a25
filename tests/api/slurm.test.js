// --launcher slurm, against a real Slurm that these tests start.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { binary, demoFolder, listFiles, runProgram, tempFolder } from "../support/program.js";
import { eventually, startServer } from "../support/server.js";
import { slurmProgram, useSlurm } from "../support/slurm.js";
import { isAlive } from "./faults.js";
import { openRequest } from "./raw_http.js";
import { rankFiles, traceOf } from "./small_job.js";

const MAX_ARRAY_SIZE = 9;

/** Slower than eventually(), since a probe here starts a process or reads all of /proc. */
const until = (probe, what) => eventually(async () => (await probe()) || sleep(200), what);

const ranks = (count, slices) =>
  Object.assign({}, ...Array.from({ length: count }, (_, rank) => rankFiles(rank, slices)));

/** A folder of shell scripts: {name: commands}. */
function scripts(bodies) {
  const entries = Object.entries(bodies).map(([name, body]) => [name, `#!/bin/sh\n${body}\n`]);
  const folder = tempFolder(Object.fromEntries(entries));
  for (const [name] of entries) {
    chmodSync(join(folder, name), 0o755);
  }
  return folder;
}

/** The ids of the processes that read captures of this run. */
function readersOf(id) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return new RegExp(`\0reading\0[^\0]*/${id}\0`).test(readFileSync(`/proc/${pid}/cmdline`));
    } catch {
      return false; // It is no process, or has just ended.
    }
  });
}

describe("on Slurm", () => {
  const slurm = useSlurm({ maxArraySize: MAX_ARRAY_SIZE });

  /** `commands` are shell scripts that stand before Slurm's own in the server's PATH. */
  async function serve(t, { args = [], commands = {}, env, data, shared } = {}) {
    shared ??= join(tempFolder(), "it's 100% shared");
    const server = await startServer(t, {
      args: ["--launcher", "slurm", "--shared-dir", shared, ...args],
      env: { ...slurm.env, PATH: `${scripts(commands)}:${slurm.env.PATH}`, ...env },
      data,
    });
    return Object.assign(server, { shared });
  }

  const tasksOf = (id, states) => slurm.tasks(states).filter(({ name }) => name.includes(id));

  /** The number of tasks in each array that the run has had. */
  function arraysOf(id) {
    const arrays = tasksOf(id, "all").map(({ array }) => Number(array));
    const distinct = [...new Set(arrays)].sort((a, b) => a - b);
    return distinct.map((array) => arrays.filter((other) => other === array).length);
  }

  let firstCapture; // Its id comes from its path, so it is the same in every run.

  /**
   * A server whose reader of rank 0 hangs on a pipe when it comes to write its store, until
   * `mend` is called.
   */
  async function serveHanging(t, options = {}) {
    const flag = join(tempFolder({ hang: "" }), "hang");
    firstCapture ??= startServer(t).then(
      async (local) => (await local.upload(rankFiles(0))).captures[0],
    );
    const pipe = `builds/1/captures/${(await firstCapture).id}.store.part`;
    const node = scripts({
      npuscope: `[ -e ${flag} ] && for run in ../../../runs/*; do mkfifo $run/${pipe} 2>&-; done
        exec ${binary} "$@"`,
    });
    const args = ["--slurm-program", join(node, "npuscope"), ...(options.args ?? [])];
    const server = await serve(t, { ...options, args });
    const start = async (files = rankFiles(0)) => {
      const { id } = (await server.send(files, { wait: false })).body;
      const mend = () => {
        rmSync(flag);
        rmSync(join(server.shared, "runs", id, pipe), { force: true });
      };
      return { id, url: `/runs/${id}`, mend };
    };
    return { server, start };
  }

  /** The run's only reader, once it waits for the pipe: it has reported its progress by then. */
  async function hangingReader(server, run, leastProgress = 0.2) {
    await until(async () => (await server.get(run.url)).progress > leastProgress, "progress");
    await until(() => readersOf(run.id).length === 1, "one reader");
    return Number(readersOf(run.id)[0]);
  }

  async function assertFails(server, code, cause) {
    const { status, body } = await server.send(ranks(2));
    assert.deepEqual([status, body.code], [422, code]);
    assert.match(body.detail, cause);
    assert.ok(!body.detail.includes(server.shared));
    const [{ id }] = await server.list("/runs");
    assert.deepEqual([tasksOf(id), readdirSync(join(server.shared, "slurm"))], [[], []]);
  }

  describe("side by side", { concurrency: 4 }, () => {
    test("one array gives the same results as local workers", async (t) => {
      const demo = await demoFolder("--ranks", 8, "--steps", 3);
      const calls = join(tempFolder(), "calls");
      const squeue = `echo >>${calls}; exec ${slurmProgram("squeue")} "$@"`;
      const args = ["--slurm-option", "--partition=other"];
      const env = { SQUEUE_PARTITION: "main" }; // A user's filter must not hide the tasks.
      const [local, server] = [
        await startServer(t),
        await serve(t, { args, env, commands: { squeue } }),
      ];
      const started = Date.now();
      const [expected, run] = await Promise.all([local.upload(demo), server.upload(demo)]);
      assert.ok(readFileSync(calls).length <= 1 + (Date.now() - started) / 1000);

      assert.equal(run.rank_count, 8);
      assert.equal(arraysOf(run.id).length, 1);
      assert.ok(arraysOf(run.id)[0] >= 8);
      assert.ok(tasksOf(run.id, "all").every(({ partition }) => partition === "other"));
      const ofCapture = ["", "/steps", "/communication", "/kernels"];
      const paths = [
        ...["/captures", "/findings", "/health", "/cluster/collectives", "/cluster/clocks"],
        ...["/links", "/export/trace.json"].map((end) => `/captures/${run.captures[7].id}${end}`),
        ...run.captures.flatMap(({ id }) => ofCapture.map((end) => `/captures/${id}${end}`)),
      ];
      const repliesOf = (from, { id, url }) =>
        Promise.all(
          paths.map(async (path) =>
            JSON.stringify(await from.get(url + path)).replaceAll(id, "RUN"),
          ),
        );
      const [here, there] = await Promise.all([repliesOf(local, expected), repliesOf(server, run)]);
      assert.deepEqual(
        paths.filter((_, i) => here[i] !== there[i]),
        [],
      );
      await Promise.all([local.stop(), server.stop()]);
      assert.deepEqual(
        listFiles(join(server.shared, "runs", run.id)),
        listFiles(join(local.data, "runs", expected.id)),
      );
      assert.deepEqual(readdirSync(join(server.shared, "slurm")), []);
      assert.ok(!listFiles(server.shared).some((path) => path.includes("catalog")));
    });

    test("a trace that was read while it arrived is not sent to Slurm", async (t) => {
      const server = await serve(t);
      const trace = traceOf(90_000);
      const { sending, reply } = openRequest(server, "POST", "/api/v1/runs?wait=true");
      sending.write(trace.subarray(0, 5e6));
      const isLinked = (path) => path.includes("/ahead/");
      await until(() => listFiles(server.shared).some(isLinked), "the early worker");
      sending.end(trace.subarray(5e6));
      const { id } = JSON.parse((await reply).text);
      const [capture] = await server.list(`/runs/${id}/captures`);
      assert.deepEqual([capture.slices, arraysOf(id)], [90_000, []]);
    });

    test("a file's name reaches the node as it is, and no shell", async (t) => {
      const filename = `-a 'b' "c" $(exit 1) \`exit 1\`; %j.json`;
      const run = await (await serve(t)).upload(traceOf(3), { filename });
      const [{ path, slices }] = run.captures;
      assert.deepEqual([path, slices, arraysOf(run.id)], [filename, 3, [1]]);
    });

    test("more jobs than MaxArraySize go in arrays one after another", async (t) => {
      const run = await (await serve(t)).upload(ranks(MAX_ARRAY_SIZE + 2));
      assert.deepEqual([run.rank_count, run.failed_capture_count], [MAX_ARRAY_SIZE + 2, 0]);
      assert.deepEqual(arraysOf(run.id), [MAX_ARRAY_SIZE, 2]);
    });

    test("a task that is killed or cancelled by someone else is tried again, alone", async (t) => {
      const { server, start } = await serveHanging(t);
      const run = await start(ranks(2));
      const first = await hangingReader(server, run, 0.6);
      await until(() => tasksOf(run.id).length === 1, "the other task to end");
      process.kill(first, "SIGKILL");
      await until(() => arraysOf(run.id).length === 2, "a second array");
      const second = await hangingReader(server, run, 0.6);
      run.mend();
      slurm.run("scancel", tasksOf(run.id)[0].id);

      const { state, rank_count, failed_capture_count } = await server.settled(run.id);
      assert.deepEqual([state, rank_count, failed_capture_count], ["ready", 2, 0]);
      assert.deepEqual(arraysOf(run.id), [2, 1, 1]);
      assert.ok(!isAlive(second));
    });

    test("a task that is lost every time is given up", async (t) => {
      const server = await serve(t, { args: ["--slurm-option", "--hold"] });
      const { id } = (await server.send(traceOf(3), { wait: false })).body;
      const names = new Set();
      const { error } = await until(async () => {
        for (const task of tasksOf(id)) {
          names.add(task.name);
          slurm.run("scancel", task.id);
        }
        const run = await server.get(`/runs/${id}`);
        return run.state === "failed" && run;
      });
      assert.equal(error.code, "worker_lost");
      assert.match(error.detail, /after 8 starts.*cancelled/i);
      assert.equal(names.size, 8);
    });

    const endings = {
      deleting: (server, run) => server.expect(204, "DELETE", run.url),
      cancelling: (server, run) => server.expect(200, "POST", `${run.url}/cancel`),
      "analysing again": (server, run) => server.expect(202, "POST", `${run.url}/analyses`),
      "stopping the server": (server) => server.stop(),
    };
    for (const [name, end] of Object.entries(endings)) {
      test(`${name} cancels the tasks before it returns`, async (t) => {
        const { server, start } = await serveHanging(t);
        const run = await start();
        const reader = await hangingReader(server, run);
        const [task] = tasksOf(run.id);
        await end(server, run);
        assert.equal(tasksOf(run.id, "all").find(({ id }) => id === task.id).state, "CANCELLED");
        assert.ok(!isAlive(reader) && !existsSync(join(server.shared, "slurm", task.name)));
        assert.equal(existsSync(join(server.shared, "runs", run.id)), name !== "deleting");
      });
    }

    test("deleting cancels tasks that still wait", async (t) => {
      const server = await serve(t, { args: ["--slurm-option", "--begin=now+1hour"] });
      const { id } = (await server.send(ranks(3), { wait: false })).body;
      await until(() => /waits: BeginTime/.test(server.output.stderr), "the reason in the log");
      assert.equal(tasksOf(id).length, 3);
      await server.expect(204, "DELETE", `/runs/${id}`);
      assert.deepEqual(tasksOf(id), []);
    });

    test("after kill -9, the next server ends the old tasks before it starts its own", async (t) => {
      const { server: first, start } = await serveHanging(t);
      const run = await start();
      const reader = await hangingReader(first, run);
      const [task] = tasksOf(run.id);
      await first.stop("SIGKILL");
      run.mend();
      assert.ok(isAlive(reader));

      const server = await serve(t, { data: first.data, shared: first.shared });
      assert.ok(!isAlive(reader) && !tasksOf(run.id).some(({ id }) => id === task.id));
      assert.equal((await server.settled(run.id)).state, "ready");
      assert.equal((await server.list(`${run.url}/captures`))[0].slices, 3);
      assert.deepEqual(arraysOf(run.id), [1, 1]);
    });

    test("old tasks end by themselves if the next server cannot reach Slurm", async (t) => {
      const { server: first, start } = await serveHanging(t);
      const run = await start();
      const reader = await hangingReader(first, run);
      await first.stop("SIGKILL");
      run.mend();

      const server = await startServer(t, {
        data: first.data,
        env: { ...slurm.env, PATH: tempFolder() },
      });
      await until(() => !isAlive(reader) && tasksOf(run.id).length === 0, "the task to end");
      assert.match(server.output.stderr, /cannot cancel the job array/);
      assert.equal((await server.settled(run.id)).state, "ready");
    });

    test("tasks are not taken for lost while squeue fails", async (t) => {
      const commands = { squeue: "echo 'Unable to contact slurm controller' >&2; exit 1" };
      const server = await serve(t, { commands, args: ["--slurm-option", "--begin=now+3"] });
      const run = await server.upload(ranks(2));
      assert.deepEqual([run.rank_count, arraysOf(run.id)], [2, [2]]);
      assert.match(server.output.stderr, /cannot be looked up: .*Unable to contact/);
    });

    test("the time limit fails a capture alone, and does not count its wait in the queue", async (t) => {
      const args = ["--worker-seconds", 3, "--slurm-option", "--begin=now+5"];
      const { server, start } = await serveHanging(t, { args });
      const run = await start(ranks(2));
      assert.equal((await server.settled(run.id)).state, "ready");
      const [good, late] = await server.list(`${run.url}/captures`);
      assert.deepEqual([good.rank, good.error, late.error.code], [1, null, "time_limit"]);
      assert.match(late.error.detail, /3 s.*--worker-seconds/);
    });

    test("memory is asked for only where Slurm grants it", async (t) => {
      for (const args of [["--worker-memory-bytes=1TB"], ["--slurm-option=--mem-per-cpu=100"]]) {
        assert.equal((await (await serve(t, { args })).upload(traceOf(3))).captures[0].slices, 3);
      }
    });

    test("what sbatch refuses is said at the start, and fails a run in its words", async (t) => {
      const server = await serve(t, { args: ["--slurm-option", "--partition=nowhere"] });
      await assertFails(server, "slurm_refused", /invalid partition specified: nowhere/);
      assert.match(server.output.stderr, /would take no job now.*nowhere/);
    });

    test("a job that would wait for ever fails its run", async (t) => {
      slurm.run("scontrol", "create", "PartitionName=brief", "Nodes=node1", "MaxTime=10");
      const server = await serve(t, { args: ["--slurm-option", "--partition=brief"] });
      await assertFails(server, "slurm_refused", /PartitionTimeLimit.*--worker-seconds/);
    });

    test("a folder that the nodes cannot see is named as the cause", async (t) => {
      // The one node sees all that the server does, so its script gets a path that leads nowhere.
      const sbatch = `[ "$1" = --version ] || sed "s|^cd '|&/unmounted|" | ${slurmProgram("sbatch")} "$@"`;
      const server = await serve(t, { commands: { sbatch } });
      await assertFails(server, "slurm_unreachable", /on node1: .*cannot see.*--shared-dir/);
    });

    test("a program that the nodes lack is named as the cause", async (t) => {
      const server = await serve(t, { args: ["--slurm-program", "/no/such/npuscope"] });
      await assertFails(server, "slurm_unreachable", /on node1: .*cannot run.*--slurm-program/);
      assert.match(server.output.stderr, /task \d: .*\/no\/such\/npuscope/);
    });
  });

  test("a task is tried again after it is preempted, and after its node fails", async (t) => {
    const { server, start } = await serveHanging(t);
    const run = await start();
    const first = await hangingReader(server, run);
    slurm.run("sbatch", "--partition=urgent", "--exclusive", "--output=/dev/null", "--wrap=true");
    await until(() => arraysOf(run.id).length === 2 && !isAlive(first), "a second array");
    const second = await hangingReader(server, run);
    run.mend();
    slurm.run("scontrol", "update", "NodeName=node1", "State=DOWN", "Reason=test");
    await until(() => !isAlive(second), "the reader to end");
    slurm.run("scontrol", "update", "NodeName=node1", "State=RESUME");

    assert.equal((await server.settled(run.id)).state, "ready");
    assert.match(server.output.stderr, /ended as PREEMPTED.*ended as NODE_FAIL/s);
  });
});

const serveOnce = (data, ...args) =>
  runProgram(["serve", "--listen", "127.0.0.1:0", "--data", data, ...args], {
    env: { PATH: tempFolder() },
  });

test("a missing sbatch and mistaken options stop the start", async () => {
  for (const [args, status, message] of [
    [["--launcher", "slurm"], 1, /cannot run sbatch: No such file.*PATH/],
    [["--launcher", "pbs"], 2, /local or slurm/],
    [["--launcher=slurm", "--slurm-option", "cpu"], 2, /--partition=cpu/],
    [["--launcher=slurm", "--slurm-option", "--clusters=far"], 2, /another cluster/],
    [["--launcher=slurm", "--slurm-option", "-Mfar"], 2, /another cluster/],
    [["--launcher=slurm", "--slurm-program", "npuscope"], 2, /absolute/],
  ]) {
    const result = await serveOnce(tempFolder(), ...args);
    assert.equal(result.status, status);
    assert.match(result.stderr, message);
  }
});

test("each of Slurm's commands is looked for at the start", async () => {
  const names = ["sbatch", "squeue", "scancel", "scontrol"];
  for (const missing of names) {
    const others = names.filter((name) => name !== missing).map((name) => [name, "exit 0"]);
    const words = ["serve", "--listen=127.0.0.1:0", "--launcher=slurm", "--data", tempFolder()];
    const env = { PATH: scripts(Object.fromEntries(others)) };
    const { status, stderr } = await runProgram(words, { env });
    assert.equal(status, 1);
    assert.match(stderr, new RegExp(`cannot run ${missing}`));
  }
});

test("a task of another version than its server's does no work", async () => {
  const order = join(tempFolder({ 0: ["0.0.1", 60, "worker", ""].join("\0") }), "0");
  const { status, stderr } = await runProgram(["task", order]);
  assert.equal(status, 1);
  assert.match(stderr, /but the server is 0\.0\.1/);
});

test("a data folder moves its runs to a shared one, and then remembers it", async (t) => {
  const first = await startServer(t);
  const run = await first.upload(rankFiles(0));
  await first.stop();
  const { data } = first;
  const around = tempFolder(rankFiles(1));
  const shared = join(around, "shared");
  const assertRefused = async (folder, args, message) => {
    const { status, stderr } = await serveOnce(folder, ...args);
    assert.equal(status, 1);
    assert.match(stderr, message);
  };
  await assertRefused(data, ["--shared-dir", shared], /holds runs; move that folder/);
  execFileSync("mv", [join(data, "runs"), shared]);

  for (const args of [["--shared-dir", shared], [around]]) {
    const server = await startServer(t, { data, args });
    assert.equal((await server.get(run.captures[0].url)).slices, 3);
    for (const { id } of await server.list("/runs")) {
      const { revision, capture_count } = await server.settled(id);
      assert.deepEqual([revision, capture_count], [1, 1]); // An import leaves the shared folder out.
    }
    await server.stop();
  }
  const backup = join(tempFolder(), "backup");
  assert.equal((await runProgram(["backup", backup, "--data", data])).status, 0);
  assert.equal(readdirSync(join(backup, "runs")).length, 2);

  await assertRefused(tempFolder(), ["--shared-dir", shared], /belongs to another data folder/);
  await assertRefused(data, ["--shared-dir", tempFolder()], /to change --shared-dir/);
  rmSync(shared, { recursive: true });
  await assertRefused(data, ["--shared-dir", shared], /may not be mounted/);
});
