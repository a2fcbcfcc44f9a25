// The msprof result folders of the reference data, unpacked and cut down to one form.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { listFiles, tempFolder } from "./program.js";
import { hasReference, referencePath } from "./reference.js";

/** The names of the sets that are whole captures. */
export const profSets = hasReference
  ? readdirSync(referencePath("prof")).filter((set) =>
      existsSync(referencePath("prof", set, "capture.tar.gz")),
    )
  : [];

const unpacked = new Map();

/** All files of a set, as {path: bytes}: after the vendor's parser, where a set has that too. */
export function profFiles(set) {
  if (!unpacked.has(set)) {
    const parsed = referencePath("prof", set, "parsed.tar.gz");
    const archive = existsSync(parsed) ? parsed : referencePath("prof", set, "capture.tar.gz");
    const folder = tempFolder();
    execFileSync("tar", ["-xzf", archive, "-C", folder]);
    const paths = listFiles(folder).filter((path) => !path.endsWith(".done"));
    const files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path))]));
    const trace = referencePath("prof", set, "reexported_msprof.json.gz");
    if (existsSync(trace)) {
      const name = `${paths[0].split("/")[0]}/mindstudio_profiler_output/msprof_20270101000000.json`;
      files[name] = readFileSync(trace);
    }
    unpacked.set(set, files);
  }
  return unpacked.get(set);
}

const forms = {
  raw: (path) => path.includes("/data/"),
  sqlite: (path) => path.includes("/sqlite/"),
  trace: (path) => /^msprof_\d+\.json$/.test(basename(path)),
  db: (path) => /^msprof_\d+\.db$/.test(basename(path)),
};

/** The description files and those of one `source`; undefined if the set lacks that form. */
export function profForm(set, source) {
  const files = Object.entries(profFiles(set));
  const own = files.filter(([path]) => forms[source](path));
  const descriptions = files.filter(([path]) => /^[^/]+\/(host|device_\d+)\/[^/]+$/.test(path));
  return own.length > 0 ? Object.fromEntries([...own, ...descriptions]) : undefined;
}
