// Where the boxes of an operation graph go.
import assert from "node:assert/strict";
import { test } from "node:test";
import { seededRandom } from "../support/random.js";
import { importSource } from "../support/typescript.js";

const { BOX, layOut } = await importSource("pages/op_graph/layout.ts");

test("boxes lie within the drawing and apart, and edges go to the right", () => {
  const { between } = seededRandom(3);
  for (let round = 0; round < 10; round++) {
    const count = between(1, 25);
    const nodes = Array.from({ length: count }, (_, i) => ({
      key: `o${i}`,
      group: round % 2 && i < 6 ? "1" : undefined,
    }));
    const targets = [...nodes.keys()].filter((i) => i > 0 && between(0, 2) > 0);
    const edges = targets.map((to) => [between(0, to - 1), to]);
    const { corners, width, height } = layOut(nodes, edges);
    for (const [i, a] of corners.entries()) {
      assert.ok(a.x >= 0 && a.y >= 0 && a.x + BOX.width <= width && a.y + BOX.height <= height);
      for (const b of corners.slice(0, i)) {
        assert.ok(Math.abs(a.x - b.x) >= BOX.width || Math.abs(a.y - b.y) >= BOX.height);
      }
    }
    for (const [from, to] of edges) assert.ok(corners[from].x < corners[to].x);
  }
});
