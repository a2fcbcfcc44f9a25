// A real Slurm of one node, for one test file: its own configuration, key, socket and ports, on
// loopback, as whoever runs the tests. The programs are those that scripts/install-tools unpacks
// into build/slurm, or else the installed ones.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { endianness, userInfo } from "node:os";
import { join } from "node:path";
import { after, before } from "node:test";
import { projectRoot, tempFolder } from "./program.js";
import { eventually } from "./server.js";

const unpacked = ["bin", "sbin"].map((name) => join(projectRoot, "build/slurm/usr", name));
const searched = [...unpacked, ...process.env.PATH.split(":"), "/usr/sbin"];

export function slurmProgram(name) {
  const paths = searched.flatMap((folder) => [join(folder, name), join(folder, `${name}-wlm`)]);
  return (
    paths.find(existsSync) ?? assert.fail(`${name} is missing: run scripts/install-tools --test`)
  );
}

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Slurm listens on every address or on that of the host's name, so its daemons get another name. */
function buildHostNameLibrary(folder) {
  const path = join(folder, "localhost.so");
  const input = `#include <stdio.h>
    int gethostname(char *name, size_t size) { return snprintf(name, size, "localhost") < 0; }`;
  execFileSync("cc", ["-shared", "-fPIC", "-xc", "-o", path, "-"], { input });
  return path;
}

function assertOnLoopback(port) {
  const suffix = `:${port.toString(16).toUpperCase().padStart(4, "0")}`;
  const listening = readFileSync("/proc/net/tcp", "utf8")
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, local, , state]) => state === "0A" && local.endsWith(suffix))
    .map(([, local]) => local);
  assert.deepEqual(listening, [(endianness() === "LE" ? "0100007F" : "7F000001") + suffix]);
}

const configuration = (folder, [controllerPort, nodePort], maxArraySize) => `
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=${controllerPort}
SlurmdPort=${nodePort}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=${userInfo().username}
SlurmdUser=${userInfo().username}
AuthType=auth/munge
AuthInfo=socket=${folder}/munge.socket
StateSaveLocation=${folder}/state
SlurmdSpoolDir=${folder}/spool
SlurmctldPidFile=${folder}/slurmctld.pid
SlurmdPidFile=${folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
MaxArraySize=${maxArraySize}
NodeName=node1 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=65536
PartitionName=main Nodes=node1 Default=YES
PartitionName=other Nodes=node1
PartitionName=urgent Nodes=node1 PriorityTier=2
`;

class Slurm {
  #daemons = [];
  #log = "";

  #startDaemon(name, args, env) {
    const child = spawn(slurmProgram(name), args, { env: { ...this.env, ...env } });
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        this.#log += text;
      });
    }
    process.on("exit", () => child.kill("SIGKILL"));
    this.#daemons.push({ child, ended: once(child, "exit") });
  }

  #waitFor(probe, what) {
    return eventually(() => {
      for (const { child } of this.#daemons) {
        assert.equal(child.exitCode ?? child.signalCode, null, this.#log);
      }
      return probe();
    }, what);
  }

  async start({ maxArraySize = 1001 } = {}) {
    const folder = tempFolder();
    const path = (name) => join(folder, name);
    const ports = await freePorts(2);
    /** For whatever is to use this Slurm, and no other. */
    this.env = { PATH: searched.join(":"), SLURM_CONF: path("slurm.conf") };
    writeFileSync(path("slurm.conf"), configuration(folder, ports, maxArraySize));
    writeFileSync(path("munge.key"), randomBytes(128), { mode: 0o600 });

    // Without --force it refuses a socket that other users cannot reach.
    const files = ["key", "pid", "seed"].map((kind) => `--${kind}-file=${path(`munge.${kind}`)}`);
    this.#startDaemon("munged", ["-F", "--force", `--socket=${path("munge.socket")}`, ...files]);
    await this.#waitFor(() => existsSync(path("munge.pid")), "munged");

    const env = { LD_PRELOAD: buildHostNameLibrary(folder) };
    this.#startDaemon("slurmctld", ["-D"], env);
    this.#startDaemon("slurmd", ["-D", "-N", "node1", "-d", slurmProgram("slurmstepd")], env);
    await this.#waitFor(() => this.run("sinfo", "-h", "-N", "-o%T").startsWith("idle"), "the node");
    ports.forEach(assertOnLoopback);
    return this;
  }

  async stop() {
    try {
      this.run("scancel", "--me");
      await this.#waitFor(() => this.tasks().length === 0, "the last tasks to end");
    } finally {
      for (const { child, ended } of this.#daemons.reverse()) {
        child.kill(child.spawnfile.includes("munged") ? "SIGTERM" : "SIGKILL");
        await ended;
      }
    }
  }

  /** Runs one of Slurm's commands, and gives its output. */
  run(name, ...args) {
    return execFileSync(slurmProgram(name), args, { env: this.env, encoding: "utf8" });
  }

  /** The tasks that have not ended, or with "all" every one. */
  tasks(states) {
    const options = ["-h", "--array", "-o%i %F %T %P %j", ...(states ? [`-t${states}`] : [])];
    const lines = this.run("squeue", ...options).split("\n");
    return lines.filter(Boolean).map((line) => {
      const [id, array, state, partition, name] = line.split(" ");
      return { id, array, state, partition, name };
    });
  }
}

/** A Slurm for all tests of the describe() that calls this. */
export function useSlurm(options) {
  const slurm = new Slurm();
  before(() => slurm.start(options));
  after(() => slurm.stop());
  return slurm;
}
