// CPU time of `npuscope analyze` on each reference PROF folder, from its raw records alone.
//
//     node tests/bench/raw.js
import { execFileSync } from "node:child_process";
import { binary, folderBytes, median, printMachine, report, tempFolder } from "./harness.js";

// Only after the harness has chosen the optimised binary.
const { profForm, profSets } = await import("../support/prof.js");

const TARGET_MS = 300;
const ROUNDS = 5;

/** User and system time of the program and its workers, from the shell that waited for it. */
function cpuMs(folder) {
  const script = '"$0" analyze "$1" --json >/dev/null && times';
  const times = execFileSync("bash", ["-c", script, binary, folder], { encoding: "utf8" });
  const parts = [...times.split("\n")[1].matchAll(/(\d+)m([\d.]+)s/g)];
  return parts.reduce((total, [, minutes, seconds]) => total + 6e4 * minutes + 1e3 * seconds, 0);
}

printMachine();
if (profSets.length === 0) {
  console.log("skipped: no reference data (NPUSCOPE_REFERENCE names its folder)");
}
for (const set of profSets) {
  const folder = tempFolder(profForm(set, "raw"));
  const times = Array.from({ length: ROUNDS }, () => cpuMs(folder));
  const name = `${set}, ${Math.round(folderBytes(folder) / 1e3)} kB, CPU`;
  report(name, median(times), "ms", TARGET_MS);
}
