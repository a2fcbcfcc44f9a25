// Makes a large synthetic Kineto trace by repeating the events of a real one in time.
//
//   node tests/bench/repeat_kineto.js SOURCE.json.gz OUTPUT BYTES
import { closeSync, openSync, readFileSync, writeSync } from "node:fs";
import { gunzipSync } from "node:zlib";

const IDS =
  /("(?:id|correlation|External id|Ev Idx|Sequence number|Python id|Python parent id)": *)(\d+)/;
const NUMBERS = new RegExp(`("ts": *)(\\d+)|(ProfilerStep#)(\\d+)|${IDS.source}`, "g");
const ID_STRIDE = 10_000_000;

const [source, output, bytes] = process.argv.slice(2);
const text = gunzipSync(readFileSync(source)).toString();
const { traceEvents, ...members } = JSON.parse(text);
const events = traceEvents.filter(({ ph }) => ph !== "M");
const firstUs = events.reduce((us, { ts }) => Math.min(us, ts), Infinity);
const periodUs =
  Math.ceil(events.reduce((us, { ts, dur = 0 }) => Math.max(us, ts + dur), 0) - firstUs) + 1;
const steps = new Set(text.match(/ProfilerStep#\d+/g)).size;
// As Kineto lays an event out: on a few lines, with spaces.
const write = (list) =>
  list.map((event) => JSON.stringify(event, null, 1).replaceAll(/\n */g, " ")).join(",\n  ");
const copy = write(events);

const file = openSync(output, "w");
let size = writeSync(file, `${JSON.stringify(members).slice(0, -1)}, "traceEvents": [\n`);
for (let k = 0; size < Number(bytes); k++) {
  const move = (_, ts, us, mark, step, key, id) =>
    ts
      ? ts + (+us + k * periodUs)
      : mark
        ? mark + (+step + k * steps)
        : key + (+id + k * ID_STRIDE);
  size += writeSync(file, `${copy.replace(NUMBERS, move)},\n`);
}
writeSync(file, `${write(traceEvents.filter(({ ph }) => ph === "M"))}\n]}`);
closeSync(file);
