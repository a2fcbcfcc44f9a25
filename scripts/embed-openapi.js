// Joins the parts in api/openapi into FOLDER/openapi.json, which the binary completes and serves.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";

const parts = new URL("../api/openapi/", import.meta.url);
const read = (name) => parse(readFileSync(new URL(name, parts), "utf8"));

/** A `$ref` with keys of its own is short to write, but generators only understand `allOf`. */
function spellOut(_key, node) {
  if (!node?.$ref || !node.properties) return node;
  const { $ref, description, ...own } = node;
  return { description, allOf: [{ $ref }, { type: "object", ...own }] };
}

const document = { ...read("common.yaml"), paths: {} };
for (const name of readdirSync(parts).sort()) {
  const { paths, components = {} } = read(name);
  Object.assign(document.paths, paths);
  for (const [section, members] of Object.entries(components)) {
    Object.assign(document.components[section], members);
  }
}
writeFileSync(join(process.argv[2], "openapi.json"), JSON.stringify(document, spellOut));
