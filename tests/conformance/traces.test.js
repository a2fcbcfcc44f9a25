import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { assertCaptures, expectedLinks, linkLine } from "../support/expected_capture.js";
import { needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";

const SETS = [
  "torch_npu_text_level0",
  "torch_npu_text_level1",
  "kineto_2022",
  "kineto_amd",
  "kineto_event_sync",
  "kineto_nccl_2rank",
];

describe("real traces", needsReference, () => {
  const server = useServer();

  for (const name of SETS) {
    test(name, async () => {
      const folder = referencePath("captures", name);
      const run = await server.upload(join(folder, "input"));
      await assertCaptures(server, run, folder);

      const { ranks } = JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"));
      const health = await server.get(`${run.url}/health`);
      for (const [index, { flow_events_by_cat }] of ranks.entries()) {
        const total = (key) =>
          Object.values(flow_events_by_cat).reduce((sum, flows) => sum + flows[key], 0);
        const { unpaired_flows, unbound_flows } = health.captures[index];
        assert.deepEqual(
          [unpaired_flows, unbound_flows],
          [total("unpaired_s") + total("unpaired_f"), total("unbound")],
        );
      }
    });
  }

  test("Level1 keeps every link with its flow events removed", async () => {
    const folder = referencePath("captures/torch_npu_text_level1");
    for (const rank of [0, 1]) {
      const path = join(
        folder,
        `input/rank${rank}_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json`,
      );
      const events = JSON.parse(readFileSync(path, "utf8")).filter(
        ({ ph }) => ph !== "s" && ph !== "f",
      );
      const [capture] = (await server.upload(Buffer.from(JSON.stringify(events)))).captures;
      const rows = ["flows.csv", "framework_flows.csv"].flatMap((file) =>
        expectedLinks(folder, file, rank),
      );
      assert.deepEqual(
        (await server.list(`${capture.url}/links`)).map(linkLine).sort(),
        rows.map((row) => linkLine({ ...row, origin: "derived" })).sort(),
      );
    }
  });
});
