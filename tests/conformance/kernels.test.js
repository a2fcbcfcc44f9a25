import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { hasReference, needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";

const KINDS = {
  objects: "kernel_object",
  companions: "kernel_companion",
  saved_launches: "saved_launch",
  op_launches: "op_profile",
  simulations: "simulation",
};
/** Their keys are data, so one too many is wrong. Other objects may have more keys. */
const CLOSED = /\.(by_unit|by_verdict|pipes|shares|trace(\.[^ ]+core\d)?|instructions|lines)$/;

function assertMatches(actual, expected, where) {
  if (typeof expected === "number" && typeof actual === "number") {
    const tolerance = Math.max(1e-6, 1e-9 * Math.abs(expected));
    assert.ok(Math.abs(actual - expected) <= tolerance, `${where}: ${actual}, not ${expected}`);
  } else if (expected && actual && typeof expected === "object") {
    if (Array.isArray(expected) || CLOSED.test(where)) {
      assert.deepEqual(Object.keys(actual).sort(), Object.keys(expected).sort(), where);
    }
    for (const [key, value] of Object.entries(expected)) {
      assertMatches(actual[key], value, `${where}.${key}`);
    }
  } else {
    assert.equal(actual, expected, `${where}: ${actual}, not ${expected}`);
  }
}

const foldersIn = (folder) =>
  readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(folder, name));

describe("kernels", needsReference, () => {
  const server = useServer();

  async function check(run, { registries, ...groups }, query) {
    for (const expected of Object.values(registries ?? {})) {
      assertMatches(await server.get(`${run.captures[0].url}/kernels`, query), expected, "");
    }
    const artifacts = await server.list(`${run.url}/artifacts`);
    const wanted = Object.entries(groups).flatMap(([group, byPath]) =>
      Object.entries(byPath).map(([path, analysis]) => [`${KINDS[group]} ${path}`, analysis]),
    );
    const byName = new Map(artifacts.map((item) => [`${item.kind} ${item.path}`, item]));
    assert.deepEqual([...byName.keys()].sort(), wanted.map(([name]) => name).sort());
    for (const [name, expected] of wanted) {
      const artifact = await server.get(`${run.url}/artifacts/${byName.get(name).id}`, query);
      assert.deepEqual([artifact.error, artifact.warnings], [null, []]);
      assertMatches(artifact.analysis, expected, name);
    }
  }

  for (const set of hasReference ? foldersIn(referencePath("kernels")).flatMap(foldersIn) : []) {
    test(set.split("/").slice(-2).join("/"), async () => {
      const run = await server.upload(join(set, "input"));
      for (const name of readdirSync(set).filter((name) => name.startsWith("expected"))) {
        const soc = /^expected-(.*)\.json$/.exec(name)?.[1];
        await check(run, JSON.parse(readFileSync(join(set, name))), { soc });
      }
    });
  }

  test("a whole capture has the registry of its kernel table", async () => {
    const run = await server.upload(
      referencePath("captures/torch_npu_text_level1/input/rank0_ascend_pt"),
    );
    const expected = readFileSync(referencePath("kernels/profile/cnn-24core/expected.json"));
    await check(run, JSON.parse(expected));
  });

  test("the chips are those of the table", async () => {
    const [, ...lines] = readFileSync(referencePath("kernels/soc-cores.tsv"), "utf8").split("\n");
    const cells = lines.filter(Boolean).map((line) => line.split("\t"));
    assert.deepEqual(
      (await server.csv("/socs")).map(Object.values),
      cells.map(([soc, family, , cube, vector]) => [soc, family, cube, vector]),
    );
  });
});
