// Holds the captures of a run to a set's expected.json, flows.csv and framework_flows.csv.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseCsv } from "./csv.js";

const FIGURES = [
  "rank",
  "devices",
  "slices",
  "instants",
  "counter_samples",
  "tracks",
  "first_ns",
  "last_ns",
  "first_slice_ns",
  "last_slice_end_ns",
  "links_by_kind",
  "kernels",
  "kernel_total_ns",
];

const pick = (object, keys) => Object.fromEntries(keys.map((key) => [key, object[key]]));

export const linkLine = (link) =>
  [link.kind, link.src_name, link.src_ts_ns, link.dst_name, link.dst_ts_ns, link.origin].join("|");

export function expectedLinks(folder, file, rank) {
  const path = join(folder, file);
  const rows = existsSync(path) ? parseCsv(readFileSync(path, "utf8")) : [];
  return rows.filter((row) => row.rank === `${rank ?? ""}`);
}

async function assertBreakdown(server, capture, expected) {
  const tracks = await server.list(`${capture.url}/tracks`, { computed: false });
  const slices = await server.list(`${capture.url}/slices`, { instant: false, sort: "id" });
  const processOf = new Map(tracks.map((track) => [track.id, track.process_name]));
  const [key, nameOf] = expected.slices_by_cat
    ? ["slices_by_cat", (slice) => slice.category]
    : ["slices_by_process", (slice) => processOf.get(slice.track)];
  const counts = {};
  for (const name of slices.filter((slice) => processOf.has(slice.track)).map(nameOf)) {
    counts[name] = (counts[name] ?? 0) + 1;
  }
  assert.deepEqual(counts, expected[key]);
  const kernels = await server.list(`${capture.url}/operators`, { by: "name" });
  for (const top of expected.top_kernels) {
    const found = kernels.find((kernel) => kernel.name === top.name);
    assert.deepEqual(pick(found, Object.keys(top)), top);
  }
}

export async function assertCaptures(server, run, folder) {
  const { ranks } = JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"));
  assert.equal(run.captures.length, ranks.length);
  for (const [index, expected] of ranks.entries()) {
    const capture = run.captures[index];
    assert.deepEqual(pick(capture, FIGURES), pick(expected, FIGURES));
    const rows = ["flows.csv", "framework_flows.csv"].flatMap((file) =>
      expectedLinks(folder, file, expected.rank),
    );
    const links = await server.list(`${capture.url}/links`);
    assert.deepEqual(links.map(linkLine).sort(), rows.map(linkLine).sort());
    await assertBreakdown(server, capture, expected);
  }
}
