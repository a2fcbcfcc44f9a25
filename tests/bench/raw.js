// CPU time of `npuscope analyze` on each reference PROF folder, from its raw records alone.
//
//     node tests/bench/raw.js
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { profForm, profSets } from "../support/prof.js";
import { projectRoot, tempFolder } from "../support/program.js";

const TARGET_SECONDS = 0.3;
const REPEATS = 5;
const binary = resolve(projectRoot, process.env.NPUSCOPE_BINARY ?? "build/npuscope");

/** User and system time of the program and its workers, from the shell that waited for it. */
function cpuSeconds(folder) {
  const script = '"$0" analyze "$1" --json >/dev/null && times';
  const times = execFileSync("bash", ["-c", script, binary, folder], { encoding: "utf8" });
  const parts = [...times.split("\n")[1].matchAll(/(\d+)m([\d.]+)s/g)];
  return parts.reduce((total, [, minutes, seconds]) => total + 60 * minutes + Number(seconds), 0);
}

if (profSets.length === 0) {
  console.error("no reference data (NPUSCOPE_REFERENCE names its folder)");
  process.exit(2);
}
console.log(`| Set | Bytes | CPU s, median of ${REPEATS} |\n|---|---|---|`);
for (const set of profSets) {
  const files = profForm(set, "raw");
  const folder = tempFolder(files);
  const bytes = Object.values(files).reduce((total, content) => total + content.length, 0);
  const times = Array.from({ length: REPEATS }, () => cpuSeconds(folder)).sort((a, b) => a - b);
  const median = times[REPEATS >> 1];
  const verdict = median < TARGET_SECONDS ? "" : ` (over the target of ${TARGET_SECONDS})`;
  console.log(`| ${set} | ${bytes.toLocaleString("en")} | ${median.toFixed(3)}${verdict} |`);
  process.exitCode ||= verdict ? 1 : 0;
}
