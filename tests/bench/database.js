// One unified database: the time from the start of its upload to `ready`, and the memory it takes.
//
//   node tests/bench/database.js [DATABASE]
//
// With no DATABASE it makes a synthetic one of 2 million slices.
import { statSync } from "node:fs";
import { join } from "node:path";
import {
  printMachine,
  report,
  seconds,
  tempFolder,
  uploadFile,
  watchMemory,
  withServer,
} from "./harness.js";

// Imported after the harness, which chooses the optimised binary.
const { launchesSql, SLICES_PER_LAUNCH, writeDatabase } = await import("../support/database.js");

function syntheticDatabase() {
  const path = join(tempFolder(), "synthetic.db");
  writeDatabase(path, launchesSql(2_000_000 / SLICES_PER_LAUNCH, 4));
  return path;
}

const database = process.argv[2] ?? syntheticDatabase();
printMachine();
report("database", statSync(database).size / 1e6, "MB");
await withServer(async (server) => {
  const stopWatching = watchMemory(server);
  let id;
  const time = await seconds(async () => ({ id } = await uploadFile(server, database)));
  const memory = stopWatching();
  const [capture] = await server.list(`/runs/${id}/captures`);
  report("slices", capture.slices, "");
  report("upload to ready", time, "s");
  report("largest process, resident", memory.resident, "MiB", 256);
});
