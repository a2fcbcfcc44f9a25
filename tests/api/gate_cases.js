// Pairs of synthetic runs, each with what the gate must make of it. Times are in microseconds.
import { readFileSync } from "node:fs";
import { demoFolder, tempFolder } from "../support/program.js";
import { tarOf } from "../support/server.js";
import { gpuJob, gpuTrace } from "./gpu_job.js";

const sequence = (count, time) => Array.from({ length: count }, (_, step) => time(step));
/** A wobble of 0.2%, and less the pause that gpuTrace() adds. */
const times = (count, time) =>
  sequence(count, (step) => Math.round(time(step) * (1 + 0.002 * Math.sin(step * 2.4))) - 100);
const job = (count, time) => gpuJob(times(count, time));
const traceOf = (files) => Object.values(files)[0];
const steady = () => 10_000;

/** The files of these ranks, of a job of eight. */
function ranks(list, time = steady) {
  const trace = (rank) =>
    traceOf(
      gpuJob(
        times(10, () => time(rank)),
        { rank, info: { world_size: 8 } },
      ),
    );
  return Object.fromEntries(list.map((rank) => [`rank${rank}.json`, trace(rank)]));
}

const FOUR = ranks([0, 1, 2, 3]);
const EIGHT = sequence(8, (rank) => rank);
const LONG = job(40, steady);
const unmarked = (files) => ({ "a.json": traceOf(files).replaceAll("ProfilerStep#", "part") });
const inTurn = (phase, scale = 1) =>
  job(9, (step) => scale * ((step + phase) % 2 ? 20_000 : 10_000));
const lengthening = (count) => job(count, (step) => 10_000 + 15 * step);
const cut = (bytes, share) => bytes.slice(0, Math.round(bytes.length * share));
const demo = (fault) =>
  demoFolder("--ranks", 4, "--steps", 3, "--layers", 1, "--no-stacks", "--fault", fault);

function cutArchive() {
  const archive = cut(tarOf(tempFolder(FOUR)), 0.4);
  return `${tempFolder({ "cut.tar": archive })}/cut.tar`;
}

const passes = { status: 0, verdict: "unchanged", heading: "Unchanged", says: /No change/ };
const regresses = { status: 1, verdict: "regressed", heading: "Regressed" };
const isBroken = { status: 2, verdict: "inconclusive", heading: "Broken profile" };
const isInDoubt = { status: 3, verdict: "inconclusive", heading: "May be slower" };

/** `sides` gives the baseline and the run, each as files or a path. `says` matches every report. */
export const GATE_CASES = Object.entries({
  "one step a side, 45% slower": {
    sides: () => [job(1, steady), job(1, () => 14_500)],
    ...regresses,
    says: /\+45\.0%/,
  },
  "no step marks, 45% slower": {
    sides: () => [job(5, steady), job(5, () => 14_500)].map(unmarked),
    ...regresses,
    says: /\+4[45]\.\d%/,
  },
  "one step a side, 10% slower": {
    sides: () => [job(1, steady), job(1, () => 11_000)],
    ...isInDoubt,
    says: /\+10\.0%/,
  },
  "3 of 4 ranks unreadable": {
    sides: () => [
      FOUR,
      {
        ...FOUR,
        ...Object.fromEntries([1, 2, 3].map((n) => [`rank${n}.json`, '{"traceEvents":['])),
      },
    ],
    ...isBroken,
    says: /rank1.json, rank2.json, rank3.json could not be read/,
  },
  "3 of 4 ranks absent from the run": {
    sides: () => [FOUR, ranks([0])],
    ...isBroken,
    says: /no device work of ranks 1, 2, 3/,
  },
  "3 of 4 ranks absent from the baseline": {
    sides: () => [ranks([0]), FOUR],
    ...isBroken,
    says: /baseline is not whole.*ranks 1, 2, 3/,
  },
  "the same ranks of a larger job": { sides: () => [ranks([0, 5]), ranks([0, 5])], ...passes },
  "an archive cut at 40%": {
    sides: () => [FOUR, cutArchive()],
    ...isBroken,
    says: /archive of it is cut/,
  },
  "a trace cut at 55%": {
    sides: () => [LONG, { "cut.json": cut(traceOf(LONG), 0.55) }],
    ...isBroken,
    says: /cut.json is cut/,
  },
  "a trace with a damaged stretch": {
    sides: () => [LONG, { "a.json": traceOf(LONG).replace('"cat":"kernel"', '"cat":@@') }],
    ...isBroken,
    says: /a.json has lost data.*damaged_json/,
  },
  "no device work": {
    sides: () => [LONG, { "a.json": gpuTrace([[], [], []]) }],
    ...isBroken,
    says: /no step with work on a device/,
  },
  "a hang": {
    sides: () => Promise.all([demo("none"), demo("hang")]),
    ...regresses,
    says: /The job hung: rank \d never arrived/,
  },
  "two lengths in turn, from the other phase": { sides: () => [inTurn(0), inTurn(1)], ...passes },
  "the same, with every step 20% slower": {
    sides: () => [inTurn(1), inTurn(0, 1.2)],
    ...regresses,
    says: /\+(20\.\d|19\.9)%/,
  },
  "the usual step 5% faster, and 2 in 10 eight times as long": {
    sides: () => [job(10, steady), job(10, (step) => (step % 5 === 3 ? 80_000 : 9500))],
    ...isInDoubt,
    says: /mean step.*\+13[56]\.\d%/i,
  },
  "1 of 8 ranks that do not wait is 20% slower": {
    sides: () => [ranks(EIGHT), ranks(EIGHT, (rank) => (rank === 6 ? 12_000 : 10_000))],
    ...regresses,
    says: /rank 6.*\+20(\.0)?%/i,
  },
  "steps that lengthen, 200 against 100": {
    sides: () => [lengthening(100), lengthening(200)],
    ...passes,
  },
});

/** As paths. */
export async function pathsOf({ sides }) {
  return (await sides()).map((side) => (typeof side === "string" ? side : tempFolder(side)));
}

let pairCount = 0;

/** Uploads them in order, under a label of their own. */
export async function uploadPair(server, paths) {
  const label = `pair=${++pairCount}`;
  const ids = [];
  for (const path of paths) {
    const source = path.endsWith(".tar") ? readFileSync(path) : path;
    ids.push((await server.upload(source, { label })).id);
  }
  return { baseline: ids[0], run: ids[1], label };
}
