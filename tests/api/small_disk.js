// A disk that can really be filled: a tmpfs in a mount namespace that only the test's servers enter.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, rmSync, statSync, truncateSync, writeSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "../support/program.js";
import { startServer } from "../support/server.js";

export const MIB = 1 << 20;

const mountWords = (folder, sizeBytes, then) => [
  ...["--map-root-user", "--mount", "sh", "-c"],
  `mount -t tmpfs -o size=${sizeBytes} none "$0" && ${then}`,
  folder,
];

/** False, or why this machine cannot mount one: the `skip` of a test. */
export function whyNoSmallDisk() {
  const words = mountWords(tempFolder(), MIB, "nsenter --version");
  const { status, stderr, error } = spawnSync("unshare", words, { encoding: "utf8" });
  return status !== 0 && `no tmpfs can be mounted in a namespace: ${error ?? stderr.trim()}`;
}

/** A disk that goes when test `t` ends. */
export async function mountSmallDisk(t, sizeBytes) {
  const inside = tempFolder();
  const holder = spawn("unshare", mountWords(inside, sizeBytes, "echo mounted && exec cat"));
  t.after(() => holder.stdin.end());
  await once(holder.stdout, "data");
  const outside = `/proc/${holder.pid}/root${inside}`;
  const filler = join(outside, "filler");
  const wrapper = [
    "nsenter",
    "--target",
    holder.pid,
    "--user",
    "--mount",
    "--preserve-credentials",
  ];
  return {
    /** The path by which the test sees the data folder. */
    data: join(outside, "data"),

    async startServer(options) {
      const server = await startServer(t, { ...options, data: join(inside, "data"), wrapper });
      return Object.assign(server, { data: this.data });
    },

    /** Takes all free space but `leftBytes`. */
    fill(leftBytes = 0) {
      const descriptor = openSync(filler, "a");
      const block = Buffer.alloc(MIB);
      try {
        for (;;) {
          writeSync(descriptor, block);
        }
      } catch (error) {
        if (error.code !== "ENOSPC") {
          throw error;
        }
      } finally {
        closeSync(descriptor);
      }
      truncateSync(filler, statSync(filler).size - leftBytes);
    },

    makeRoom: () => rmSync(filler),
  };
}
