// How a run scales with its ranks: the time to analyse the demo, and the replies across ranks.
import { rmSync } from "node:fs";
import { join } from "node:path";
import {
  demoFolder,
  median,
  printMachine,
  replyMs,
  report,
  run,
  seconds,
  tempFolder,
  uploadFile,
  withServer,
} from "./harness.js";

const LISTS = ["ranks", "groups", "collectives", "participants", "links", "clocks", "blame"];

async function timeReplies(server, { id }) {
  const [world] = await server.list(`/runs/${id}/cluster/collectives`, { role: "default_group" });
  const paths = ["findings", ...[...LISTS, `collectives/${world.id}`].map((to) => `cluster/${to}`)];
  for (const path of paths) {
    const times = [];
    for (let round = 0; round < 5; round++) {
      times.push(await replyMs(server, `/runs/${id}/${path}`));
    }
    report(`  ${path}`, median(times), "ms", 200);
  }
}

async function timeJob(ranks, afterwards) {
  const folder = await demoFolder("--ranks", ranks);
  const archive = join(tempFolder(), "job.tar");
  await run("tar", ["-cf", archive, "-C", folder, "."]);
  rmSync(folder, { recursive: true });
  return withServer(async (server) => {
    let ready;
    const taken = await seconds(async () => {
      ready = await uploadFile(server, archive);
    });
    report(`${ranks} ranks, from upload to ready`, taken, "s");
    await afterwards?.(server, ready);
    return taken;
  });
}

printMachine();
const small = await timeJob(128);
const large = await timeJob(1024, timeReplies);
report("1,024 ranks against 128", large / small, "x", 10);
