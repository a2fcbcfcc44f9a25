// Extracts of real captures: the same figures, and none of the private texts that they hold.
import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { allText, extract, figuresOf } from "../support/extracts.js";
import { listFiles } from "../support/program.js";
import { needsReference, referencePath } from "../support/reference.js";
import { useServer } from "../support/server.js";

const CAPTURES = [
  "communication/real/pipeline_4rank",
  "communication/synthetic/cluster16/unified",
  "misreads/aicpu-communication",
  "prof/910b-events-mix/capture.tar.gz",
  "captures/kineto_2022",
  "captures/kineto_amd",
  "captures/kineto_nccl_2rank",
  "captures/torch_npu_db_level0",
  "captures/torch_npu_db_level1",
  "captures/torch_npu_text_level0",
  "captures/torch_npu_text_level1",
  "efficiency/ascend-qwen-eager",
  "structure/spliced-ascend-deepseek",
  "structure/spliced-vllm",
];

const PRIVATE = [
  /\/home\/([\w.-]{3,})/g,
  /((?:\/[A-Za-z][\w.-]+){3,})/g,
  /\b(\d{1,3}(?:\.\d{1,3}){3})\b/g,
  /"(?:hostname|host_name)": ?"([^"]{3,})"/g,
];

function privateTexts(input) {
  const found = (statSync(input).isFile() ? [""] : listFiles(input)).flatMap((path) => {
    const bytes = readFileSync(join(input, path));
    const text = ((path || input).endsWith(".gz") ? gunzipSync(bytes) : bytes).toString("latin1");
    return PRIVATE.flatMap((pattern) => [...text.matchAll(pattern)].map((match) => match[1]));
  });
  return [...new Set(found)];
}

describe("a scrubbed extract", needsReference, () => {
  const server = useServer();
  for (const name of CAPTURES) {
    test(name, async () => {
      const input = [referencePath(name, "input"), referencePath(name)].find(existsSync);
      const scrubbed = await extract(input, "--scrub");
      assert.deepEqual(await figuresOf(server, scrubbed), await figuresOf(server, input));
      // A library's own files stay, from the root of its package.
      const text = allText(scrubbed).replace(/(?<="|\\n)[a-z_]+(\/\w+)+\.py/g, "");
      assert.deepEqual(
        privateTexts(input).filter((secret) => text.includes(secret)),
        [],
      );
    });
  }
});

describe("one step of an extract lasts as long as it did", needsReference, () => {
  const server = useServer();
  for (const [name, step] of [
    ["structure/resnet-checkpoint", 16], // The host runs far ahead.
    ["structure/qwen1.5-eager", 6], // Work from before the profile holds it up.
    ["replay/resnet-loader", 6],
    ["misreads/global-peer-ranks", 3], // Most of it is the gap before it.
    ["misreads/aclgraph-gaps", 2],
    ["misreads/ms-prof-2023-dev0", 6],
  ]) {
    test(name, async () => {
      const input = referencePath(name, "input");
      const stepOf = async (path) => (await figuresOf(server, path, `step = ${step}`)).steps;
      const expected = await stepOf(input);
      assert.ok(expected.length > 0);
      assert.deepEqual(await stepOf(await extract(input, "--steps", step)), expected);
    });
  }
});
