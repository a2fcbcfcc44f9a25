import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { projectRoot } from "../support/program.js";
import { useServer } from "../support/server.js";

const folder = join(projectRoot, "tests/quirks");
const cases = JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"));
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

describe("damaged and odd traces", () => {
  const server = useServer();

  async function observe(name) {
    const { captures } = await server.upload(join(folder, name));
    const [first] = captures;
    const computed = (await server.list(`${first.url}/tracks`, { computed: true })).map(
      (t) => t.id,
    );
    const slices = (await server.list(`${first.url}/slices`, { sort: "id" })).filter(
      (slice) => !computed.includes(slice.track),
    );
    const details = await Promise.all(
      slices.map(({ id }) => server.get(`${first.url}/slices/${id}`)),
    );
    const links = await server.list(`${first.url}/links`);
    return {
      error: null,
      slices: sum(captures.map((capture) => capture.slices)),
      warnings: Object.fromEntries(
        captures.flatMap((capture) => capture.warnings.map(({ code, count }) => [code, count])),
      ),
      names: slices.map((slice) => slice.name),
      start_ns: slices.map((slice) => slice.start_ns),
      duration_ns: slices.map((slice) => slice.duration_ns),
      rows: slices.map((slice) => slice.row),
      args: details.map((detail) => detail.args),
      tracks: first.tracks,
      range_ns: [first.first_ns, first.last_ns],
      links: links.map((link) => [link.src_name, link.dst_name]),
      ranks: Object.fromEntries(captures.map(({ path, rank }) => [path, rank])),
    };
  }

  for (const [name, expected] of Object.entries(cases)) {
    test(name, async () => {
      if (expected.error) {
        const { status, body } = await server.send(join(folder, name));
        assert.deepEqual([status, body.code], [422, expected.error]);
        assert.match(body.detail, /torch_npu\.profiler\.profiler\.analyse/);
        return;
      }
      const actual = await observe(name);
      for (const [key, value] of Object.entries(expected)) {
        assert.deepEqual(actual[key], value, key);
      }
    });
  }

  test("a warning names the file and the first byte of the fault", async () => {
    const path = join(folder, "unescaped-quote.json");
    const { captures } = await server.upload(path);
    const [{ file, offset }] = captures[0].warnings;
    assert.equal(file, "unescaped-quote.json");
    assert.equal(offset, readFileSync(path).indexOf('{"ph": "X", "name": "cfg'));
  });
});
