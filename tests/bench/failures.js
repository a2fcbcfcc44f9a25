// A synthetic snapshot of 1 GB against Python's pickle.load, and 10,000 flight records against 1,000.
//
//   node tests/bench/failures.js        It needs python3 and GNU time.
import { rmSync } from "node:fs";
import { join } from "node:path";
import {
  binary,
  fiveTimes,
  median,
  printMachine,
  projectRoot,
  report,
  run,
  seconds,
  tempFolder,
} from "./harness.js";

const write = (...args) =>
  run("python3", [join(projectRoot, "tests/bench/write_dumps.py"), ...args]);

async function measure(...command) {
  let mib;
  const times = await fiveTimes(() =>
    seconds(async () => {
      const { stderr } = await run("time", ["-f", "%M", ...command]);
      mib = Number(stderr.trim().split("\n").at(-1)) / 1024;
    }),
  );
  return { times, mib };
}

printMachine();
const folder = tempFolder();
const snapshot = join(folder, "snapshot.pickle");
await write("snapshot", snapshot);
const load = "import os, pickle, sys; kept = pickle.load(open(sys.argv[1], 'rb')); os._exit(0)";
const peer = await measure("python3", "-c", load, snapshot);
const own = await measure(binary, "analyze", snapshot);
report("pickle.load of the snapshot", peer.times, "s");
report("npuscope analyze", own.times, "s");
report("  its time against Python's", median(own.times) / median(peer.times), "", 0.5);
report("  its memory", own.mib, "MiB");
report("  against Python's", own.mib / peer.mib, "", 0.25);
rmSync(snapshot);

const medians = [];
for (const ranks of ["1000", "10000"]) {
  await write("flights", join(folder, ranks), ranks);
  const { times } = await measure(binary, "analyze", join(folder, ranks));
  report(`${ranks} flight records`, times, "s");
  medians.push(median(times));
}
report("  ten times the ranks", medians[1] / medians[0], "", 12);
