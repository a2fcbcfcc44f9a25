// Every set of operation-graph samples gives its expected figures through the API.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, it } from "node:test";
import { needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";

const SETS = [
  "attention-post",
  "dense-ffn-topo",
  "glm-attention-pass",
  "indexer-leaf",
  "mla-prolog-run",
  "old-format",
  "reshape-colours",
  "synthetic-dynamic",
];

const read = (...parts) => readFileSync(join(referencePath("op-graph"), ...parts));
const expectedOf = (set) => JSON.parse(read(set, "expected.json"));
const rowsOf = (name) =>
  String(read(name))
    .trimEnd()
    .split("\n")
    .slice(1)
    .map((line) => line.split("\t"));

function assertHas(actual, expected) {
  assert.deepEqual(
    Object.fromEntries(Object.keys(expected).map((key) => [key, actual[key]])),
    expected,
  );
}

describe("operation graphs", needsReference, () => {
  const server = useServer();

  async function analyse(files) {
    const run = await server.upload(files);
    const listed = await server.list(`${run.url}/artifacts`);
    assert.deepEqual(run.captures, []);
    assert.deepEqual(
      listed.flatMap(({ error, warnings }) => error ?? warnings),
      [],
    );
    return Promise.all(listed.map(({ id }) => server.get(`${run.url}/artifacts/${id}`)));
  }

  for (const set of SETS) {
    it(set, async () => {
      const artifacts = await analyse(referencePath("op-graph", set));
      const { files = {}, run, pass_diff, ...topology } = expectedOf(set);
      const others = { op_run: run, pass_diff, op_topology: topology.topo_tasks && topology };
      const kinds = [
        ...Object.keys(files).map(() => "op_graph"),
        ...Object.keys(others).filter((kind) => others[kind]),
      ];
      assert.deepEqual(artifacts.map(({ kind }) => kind).sort(), kinds.sort());
      for (const { kind, path, analysis } of artifacts) {
        if (kind !== "op_graph") {
          assertHas(analysis, others[kind]);
          continue;
        }
        const functions = files[basename(path)];
        assert.equal(analysis.functions.length, functions.length);
        for (const [i, expected] of functions.entries()) assertHas(analysis.functions[i], expected);
      }
    });
  }

  for (const [set, ...names] of [["mla-prolog-run"], ["synthetic-dynamic", "program.json"]]) {
    it(`${set} from the converter's trace, without times or topology`, async () => {
      const files = ["merged_swimlane.json", ...names].map((name) => [name, read(set, name)]);
      const artifacts = await analyse(Object.fromEntries(files));
      assertHas(artifacts.find(({ kind }) => kind === "op_run").analysis, expectedOf(set).run);
    });
  }

  it("knows the pipe and the flags of every opcode", async () => {
    const rows = rowsOf("opcodes.tsv");
    const functions = rows.map(([opcode], funcmagic) => ({
      funcmagic,
      operations: [{ opmagic: 1, opcode }],
    }));
    const run = await server.upload({ "p.json": JSON.stringify({ version: "2.0", functions }) });
    const [{ id }] = await server.list(`${run.url}/artifacts`);
    const { analysis } = await server.get(`${run.url}/artifacts/${id}`);
    for (const [i, [opcode, pipe, , , , alloc, zeroHash, convolution]] of rows.entries()) {
      assertHas(analysis.functions[i], {
        opcodes: { [opcode]: 1 },
        pipes: { [pipe]: 1 },
        alloc_ops: Number(alloc),
        zero_hash_ops: Number(zeroHash),
        distinct_signatures: 1 - zeroHash - convolution,
      });
    }
  });

  it("hashes as libstdc++ does", async () => {
    const vectors = rowsOf("hash-vectors.tsv").filter(([text]) => text);
    const operations = vectors.map(([opcode], opmagic) => ({ opmagic, opcode }));
    const [{ analysis }] = await analyse({
      "p.json": JSON.stringify({ version: "2.0", functions: [{ operations }] }),
    });
    const hashes = analysis.functions[0].signatures.map(({ text, hash }) => [text, hash]);
    assert.deepEqual(Object.fromEntries(hashes), Object.fromEntries(vectors));
  });
});
