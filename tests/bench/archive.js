// A job as people send it: a .tar.gz of 16 ranks, beside `gzip -t`. Then the same run with another
// threshold, and the same upload over a link of 10 MB/s.
//
//   node tests/bench/archive.js

import { statSync } from "node:fs";
import { join } from "node:path";
import {
  demoFolder,
  fiveTimes,
  printMachine,
  report,
  run,
  seconds,
  tempFolder,
  uploadFile,
  withServer,
} from "./harness.js";

const SLOW_BYTES_PER_S = 10e6;

printMachine();
const archive = join(tempFolder(), "job.tar.gz");
await run("tar", ["-czf", archive, "-C", await demoFolder("--ranks", 16, "--steps", 24), "."]);
await run("sync", ["--file-system", archive]);

const rounds = await fiveTimes(() =>
  withServer(async (server) => {
    let id;
    const gzip = await seconds(() => run("gzip", ["-t", archive]));
    const first = await seconds(async () => ({ id } = await uploadFile(server, archive)));
    const options = { query: { wait: true }, json: { settings: { idle_ratio: 0.2 } } };
    const again = await seconds(() => server.expect(201, "POST", `/runs/${id}/analyses`, options));
    const slow = await seconds(() =>
      uploadFile(server, archive, "--limit-rate", `${SLOW_BYTES_PER_S}`),
    );
    return { gzip, first, again, slow };
  }),
);
report(
  "gzip -t",
  rounds.map(({ gzip }) => gzip),
  "s",
);
report(
  "upload to ready",
  rounds.map(({ first }) => first),
  "s",
);
report(
  "  against gzip -t",
  rounds.map(({ first, gzip }) => first / gzip),
  "",
  1,
);
report(
  "analysed again with another idle_ratio",
  rounds.map(({ again }) => again),
  "s",
);
report(
  "  against the first time",
  rounds.map(({ again, first }) => again / first),
  "",
  0.1,
);
const sending = statSync(archive).size / SLOW_BYTES_PER_S;
report(
  "over a slow link, from its last byte to ready",
  rounds.map(({ slow }) => slow - sending),
  "s",
);
