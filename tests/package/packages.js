// What scripts/package has written.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const folder = fileURLToPath(new URL("../../build/packages", import.meta.url));

export const ownProcessor = execFileSync("uname", ["-m"], { encoding: "utf8" }).trim();

export const packagesOf = (ending) =>
  readdirSync(folder)
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));

export const packageOf = (ending) => packagesOf(ending)[0];
