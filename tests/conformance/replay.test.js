// The critical path and predictions, against worked cases and published and measured results.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { hasReference, needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";
import { sum } from "./misreads.js";

const pathOf = (...parts) => referencePath("replay", ...parts);
const cases = hasReference
  ? readdirSync(pathOf()).filter((name) => existsSync(pathOf(name, "expected.json")))
  : [];

describe("replay", needsReference, () => {
  const server = useServer();

  for (const name of cases) {
    test(name, async (t) => {
      const expected = JSON.parse(readFileSync(pathOf(name, "expected.json")));
      const { url } = await server.upload(pathOf(name, expected.input ?? "input"));
      const misses = [];
      const check = (what, actual, wanted, tolerance) => {
        t.diagnostic(`${what}: ${((100 * (actual - wanted)) / wanted).toFixed(2)}%`);
        if (!(Math.abs(actual - wanted) <= tolerance))
          misses.push(`${what}: ${actual}, not ${wanted}`);
      };
      const predict = (changes) =>
        server.expect(200, "POST", `${url}/what-if`, { json: { changes } });

      const path = await server.get(`${url}/critical-path`);
      check("baseline", path.baseline_ns, expected.baseline_ns, expected.baseline_tolerance_ns);
      assert.equal(path.includes_waiting, expected.includes_waiting ?? path.includes_waiting);
      assert.equal(sum(await server.list(`${url}/critical-path`), "duration_ns"), path.baseline_ns);
      assert.equal((await predict([])).predicted_ns, path.baseline_ns);

      const { by_cause = {}, by_name = {}, tolerance_ns } = expected.critical_path ?? {};
      const names = await server.list(`${url}/critical-path/names`);
      for (const [rows, key, totals] of [
        [path.causes, "cause", by_cause],
        [names, "name", by_name],
      ]) {
        for (const [value, ns] of Object.entries(totals)) {
          check(
            value,
            sum(
              rows.filter((row) => row[key] === value),
              "duration_ns",
            ),
            ns,
            tolerance_ns,
          );
        }
      }
      for (const { title, changes, ...wanted } of expected.what_if) {
        check(
          title,
          (await predict(changes)).predicted_ns,
          wanted.predicted_ns,
          wanted.tolerance_ns,
        );
      }
      const findings = await server.list(`${url}/findings`);
      for (const { code, rank, ...wanted } of expected.findings ?? []) {
        const finding = findings.find((one) => one.code === code && one.subject.rank === rank);
        check(code, finding?.replayed_ns, wanted.replayed_ns, wanted.tolerance_ns);
      }
      assert.deepEqual(misses, []);
    });
  }
});
