// The OpenAPI document as the program completes it, and queries held against it.
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { parse } from "yaml";
import { demoFolder, runProgram } from "../support/program.js";
import { useServer } from "../support/server.js";

describe("parameters and descriptions", () => {
  const server = useServer();
  let run;
  let capture;
  before(async () => {
    run = await server.upload(await demoFolder("--ranks", "4", "--layers", "1", "--no-stacks"));
    [capture] = run.captures;
  });

  async function assertRefused(path, query, name) {
    const { code, detail } = await server.expect(400, "GET", path, { query });
    assert.equal(code, "bad_parameter");
    assert.ok(detail.includes(`\`${name}\``), detail);
  }

  /** The lists of the run and of its first capture, each with the names in its query. */
  function lists() {
    return Object.entries(server.contract.document.paths).flatMap(([template, { get }]) => {
      const path = template.replace("{run}", run.id).replace("{capture}", capture.id);
      const names = (get?.parameters ?? [])
        .map((given) => (given.$ref ? server.contract.at(given.$ref.split("/").slice(1)) : given))
        .filter((parameter) => parameter.in === "query")
        .map(({ name }) => name);
      return path.startsWith(run.url) && !path.includes("{") && names.includes("cursor")
        ? [{ path, names }]
        : [];
    });
  }

  test("the YAML, the JSON and the command give one document", async () => {
    const { document } = server.contract;
    assert.deepEqual(parse(await server.get("/openapi.yaml")), document);
    assert.deepEqual(JSON.parse((await runProgram(["openapi", "--json"])).stdout), document);
  });

  test("a key that the document lacks fails a reply, at any depth", async () => {
    const path = `${run.url}/captures`;
    const page = await server.get(path);
    const check = (body) => () => server.contract.check("GET", path, 200, "application/json", body);
    assert.throws(check({ ...page, stray: 1 }), /stray/);
    assert.throws(check({ ...page, items: [{ ...page.items[0], stray: 1 }] }), /stray/);
  });

  test("every list refuses a parameter that it does not describe", async () => {
    assert.ok(lists().length > 25);
    for (const { path } of lists()) {
      await assertRefused(path, { colour: "red" }, "colour");
    }
    await assertRefused(`${capture.url}/operators`, { step: 6 }, "step");
    await assertRefused(`${capture.url}/operators`, { start_ns: 0 }, "start_ns");
    await assertRefused(`${capture.url}/operators`, { by: "operator", op_type: "Add" }, "op_type");
    await assertRefused(`${capture.url}/operators`, { host_self_ns: 1 }, "host_self_ns");
    await assertRefused(`${run.url}/slices`, { sort: "name" }, "sort");
    await assertRefused(`${run.url}/health`, { rank: 1 }, "rank");
  });

  test("every filter that a list describes for a number keeps nothing of what no item has", async () => {
    for (const { path, names } of lists()) {
      const [item = {}] = (await server.get(path, { limit: 1 })).items;
      for (const name of names.filter((key) => typeof item[key] === "number" && key !== "track")) {
        // The registry is that of one device, so a device that is not there has none.
        const { status, body } = await server.request("GET", path, {
          query: { [name]: 987654321 },
        });
        assert.ok(body.total === 0 || (name === "device" && status === 404), `${path}?${name}`);
      }
    }
  });

  test("repeating a parameter is the same as giving its values with commas", async () => {
    const steps = (await server.list(`${capture.url}/steps`)).map(({ step }) => step).slice(0, 2);
    const cases = [
      [`${capture.url}/slices`, "step", steps],
      [`${capture.url}/slices`, "kind", ["kernel", "call"]],
      [`${capture.url}/links`, "step", steps],
      [`${capture.url}/steps`, "step", steps],
      [`${run.url}/cluster/links`, "rank", [0, 2]],
      [`${run.url}/tracks`, "capture", run.captures.slice(0, 2).map(({ id }) => id)],
    ];
    for (const [path, name, values] of cases) {
      const total = async (value) => (await server.get(path, { [name]: value, limit: 1 })).total;
      assert.equal(await total(values), await total(values.join()), path);
      assert.ok((await total(values)) > (await total(values[0])), path);
    }
  });

  test("a parameter that takes one value is refused when it is repeated", async () => {
    await assertRefused(`${capture.url}/steps`, { sort: ["step", "device"] }, "sort");
    await assertRefused(`${capture.url}/slices`, { q: ["a", "b"] }, "q");
  });

  test("an upload with an unknown parameter makes no run", async () => {
    const { status } = await server.send({ "trace.json": "[]" }, { lable: "a=b" });
    assert.equal(status, 400);
    assert.equal((await server.get("/runs")).total, 1);
  });

  test("the lists that have no table come in pages too", async () => {
    for (const path of ["/settings", "/sql/tables"]) {
      const { items } = await server.get(path);
      const page = await server.get(path, { limit: 2, cursor: 1 });
      assert.deepEqual(page, { items: items.slice(1, 3), next: "3", total: items.length });
    }
  });
});
