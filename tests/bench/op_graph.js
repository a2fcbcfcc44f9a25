// A synthetic operation graph of 100,000 operations on one path, and a run of as many tasks.
//
//     node tests/bench/op_graph.js
import { join } from "node:path";
import { chainOf, programOf, timesOf, topologyOf } from "../support/op_graph.js";
import {
  printMachine,
  replyMs,
  report,
  seconds,
  tempFolder,
  uploadFile,
  watchMemory,
  withServer,
} from "./harness.js";

const NODES = 100_000;
const CORES = 50;

async function measure(name, upload, view, query) {
  await withServer(async (server) => {
    const peaks = watchMemory(server);
    let run;
    report(
      `${name}: upload to ready`,
      await seconds(async () => (run = await upload(server))),
      "s",
      2,
    );
    const [{ id, error }] = await server.list(`/runs/${run.id}/artifacts`);
    if (error) throw new Error(error.detail);
    const path = `/runs/${run.id}/artifacts/${id}`;
    report(`${name}: whole analysis`, await replyMs(server, path), "ms");
    report(`${name}: a view to draw`, await replyMs(server, `${path}/${view}`, query), "ms");
    report(`${name}: peak memory`, peaks().resident, "MiB", 512);
  });
}

printMachine();
const graph = join(tempFolder({ "program.json": programOf(chainOf(NODES)) }), "program.json");
await measure("graph", (server) => uploadFile(server, graph), "op-graph/view", {
  expanded: true,
  focus: NODES / 2,
});

const lanes = Array.from({ length: CORES }, () => []);
for (let task = 0; task < NODES; task++) lanes[task % CORES].push([task, 10 * task, 10 * task + 9]);
const folder = tempFolder({
  "tilefwk_prof_data.json": timesOf(...lanes),
  "topo.json": topologyOf(
    Array.from({ length: NODES }, (_, i) => [i + 1, i + 7].filter((next) => next < NODES)),
  ),
});
await measure("run", (server) => server.upload(folder), "op-run/view", { focus: NODES / 2 });
