// The time of a what-if through the server, as the median of five.
//
//   node tests/bench/what_if.js [DEMO OPTIONS...]
//
// With no options: one rank with a hundred thousand tasks and with a million, and 1,024 ranks.
import { rmSync } from "node:fs";
import {
  demoFolder,
  fiveTimes,
  printMachine,
  report,
  seconds,
  uploadFolder,
  watchMemory,
  withServer,
} from "./harness.js";

const ONE_RANK = ["--ranks", 1, "--no-stacks", "--fault", "none", "--steps"];
const JOBS =
  process.argv.length > 2
    ? [[process.argv.slice(2)]]
    : [[[...ONE_RANK, 390]], [[...ONE_RANK, 3900], 1], [["--ranks", 1024], 3]];
const changes = [
  { target: "kernels", name: "*MatMul*", factor: 0.5 },
  { target: "host", factor: 0.5 },
];

printMachine();
for (const [options, atMost] of JOBS) {
  const folder = await demoFolder(...options);
  await withServer(async (server) => {
    const { id } = await uploadFolder(server, folder);
    const ask = () => server.expect(200, "POST", `/runs/${id}/what-if`, { json: { changes } });
    const { tasks } = await ask();
    const stop = watchMemory(server);
    const times = await fiveTimes(() => seconds(ask));
    report(`${options.slice(0, 2).join(" ")}, ${tasks} tasks`, times, "s", atMost);
    report("  heap", stop().heap, "MiB");
  });
  rmSync(folder, { recursive: true });
}
