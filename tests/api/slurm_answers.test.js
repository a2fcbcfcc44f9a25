// What squeue says on clusters that the real Slurm of slurm.test.js cannot stand for: later
// releases, and those with accounting. The commands here are mocks.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { runProgram, tempFolder } from "../support/program.js";
import { eventually, startServer } from "../support/server.js";
import { rankFiles } from "./small_job.js";

/** Starts a run whose one task squeue shows like this until it is cancelled. */
async function startRun(t, state, exitCode, reason) {
  const folder = tempFolder({ line: `7|0|${state}|${exitCode}|node1|${reason}|\n` });
  const commands = {
    sbatch: `[ "$1" = --version ] || cat >/dev/null; rm -f ${folder}/cancelled`,
    squeue: `[ -e ${folder}/cancelled ] || cat ${folder}/line`,
    scancel: `touch ${folder}/cancelled`,
    scontrol: "",
  };
  for (const [name, body] of Object.entries(commands)) {
    writeFileSync(join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  const env = { PATH: `${folder}:${process.env.PATH}` };
  const server = await startServer(t, { args: ["--launcher", "slurm"], env });
  const { id } = (await server.send(rankFiles(0), { wait: false })).body;
  return { server, id };
}

describe("an exit code", { concurrency: true }, () => {
  const cases = [
    [["97:0", 97 << 8], /cannot see the folder/],
    [["74:0", 74 << 8], /disk_full/],
    [["127:0", 127 << 8], /cannot run this version.*exit status 127/],
  ];
  for (const [codes, cause] of cases) {
    for (const code of codes) {
      test(`of ${code} gives its cause`, async (t) => {
        const { server, id } = await startRun(t, "FAILED", code, "NonZeroExitCode");
        assert.match(JSON.stringify((await server.settled(id)).error), cause);
      });
    }
  }
});

describe("a task that waits", { concurrency: 8 }, () => {
  // As Slurm 22.05 spells them.
  const lasting = [
    ...["QOSMinGRES", "QOSMinCpuNotSatisfied", "AssocMaxMemPerJob", "QOSMaxCpuPerNode"],
    ...["AssocMaxCpuMinutesPerJobLimit", "ReservationDeleted", "launch failed requeued held"],
    "Job's QOS not permitted to use this partition (gpu allows high not normal)",
  ];
  const passing = [
    ...["AssocGrpCpuLimit", "QOSMaxJobsPerUserLimit", "QOSMaxNodePerUserLimit"],
    ...["MaxNodePerAccount", "JobHeldAdmin", "ReqNodeNotAvail, UnavailableNodes:Invalid1"],
  ];
  for (const reason of [...lasting, ...passing]) {
    test(`for ${reason} ${lasting.includes(reason) ? "fails" : "keeps"} its run`, async (t) => {
      const { server, id } = await startRun(t, "PENDING", "0:0", reason);
      const judged = await eventually(async () => {
        const { error } = await server.get(`/runs/${id}`);
        return error?.detail ?? /waits: .*/.exec(server.output.stderr)?.[0];
      });
      const expected = lasting.includes(reason)
        ? `never start its task 7_0 (${reason})`
        : `waits: ${reason}`;
      assert.ok(judged.includes(expected), judged);
    });
  }
});

test("Slurm's options are refused without its launcher", async () => {
  // The address is a mistake too, so that no server stays if the options are taken.
  const serve = ["serve", "--data", join(tempFolder(), "data"), "--listen", "none"];
  for (const option of ["option=--qos=a", "program=/bin/npuscope", "max-tasks=5"]) {
    const { status, stderr } = await runProgram([...serve, `--slurm-${option}`]);
    assert.equal(status, 2);
    assert.match(stderr, /need --launcher slurm/);
  }
});
