// Real allocator snapshots and flight records, against values that a separate script computed.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { describe, test } from "node:test";
import { hasReference, needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";
import { sum } from "./misreads.js";

const pathOf = (...parts) => referencePath("failures", ...parts);
const sets = hasReference
  ? readdirSync(pathOf()).filter((name) => existsSync(pathOf(name, "expected.json")))
  : [];

/** The members of `actual` that `wanted` has, with call sites less their folders. */
function like(actual, wanted) {
  const kept = Object.fromEntries(Object.keys(wanted).map((key) => [key, actual?.[key]]));
  return kept.call_site ? { ...kept, call_site: kept.call_site.replace(/^.*\//, "") } : kept;
}

describe("failures", needsReference, () => {
  const server = useServer();

  async function checkDevice(url, device, { sites, findings, out_of_memory, ...figures }, found) {
    assert.deepEqual(like(device, figures), figures);
    assert.deepEqual(
      device.out_of_memory.map((oom, i) => like(oom, out_of_memory[i] ?? {})),
      out_of_memory,
    );
    const all = await server.list(`${url}/snapshot/sites?device=${device.device}`);
    assert.equal(sum(all, "live_bytes"), device.peak_live_bytes);
    for (const [place, site] of sites.entries()) {
      const tied = all.filter((one) => one.live_bytes === all[place].live_bytes);
      const same = tied.find((one) => like(one, site).call_site === site.call_site);
      assert.deepEqual(like(same, site), site);
    }
    const own = found.filter(({ subject }) => subject.device === device.device);
    assert.deepEqual(own.map(({ code }) => code).sort(), [...findings].sort());

    const last = out_of_memory.at(-1);
    for (const [at, state] of [["end", figures], ...(last ? [["out_of_memory", last]] : [])]) {
      const map = await server.list(`${url}/snapshot/segments?device=${device.device}&at=${at}`);
      assert.deepEqual(
        [sum(map, "size_bytes"), sum(map, "live_bytes")],
        [state.reserved_bytes, state.live_bytes],
      );
    }
  }

  for (const name of sets) {
    test(name, async () => {
      const { snapshots = {}, hang } = JSON.parse(readFileSync(pathOf(name, "expected.json")));
      const { url } = await server.upload(pathOf(name, "input"));
      const artifacts = await server.list(`${url}/artifacts`);
      const findings = await server.list(`${url}/findings`);
      assert.deepEqual(
        artifacts.flatMap(({ error, warnings }) => error ?? warnings),
        [],
      );
      for (const [file, devices] of Object.entries(snapshots)) {
        const { id } = artifacts.find(({ path }) => basename(path) === file);
        const { analysis } = await server.get(`${url}/artifacts/${id}`);
        assert.equal(analysis.devices.length, devices.length);
        for (const [i, device] of devices.entries()) {
          await checkDevice(`${url}/artifacts/${id}`, analysis.devices[i], device, findings);
        }
      }
      if (hang) {
        const waits = await server.list(`${url}/hang/waits`);
        assert.deepEqual({ ...(await server.get(`${url}/hang`)), waits }, hang);
        const code = hang.verdict === "mismatch" ? "collective_mismatch" : "hung_job";
        assert.deepEqual(
          findings.map((one) => [one.code, one.severity, one.subject.ranks]),
          hang.verdict === "none" ? [] : [[code, "critical", hang.ranks]],
        );
      }
    });
  }
});
