// Joins the parts in api/openapi into FOLDER/openapi.yaml and .json, for the binary to serve.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";

const parts = new URL("../api/openapi/", import.meta.url);
const read = (name) => parse(readFileSync(new URL(name, parts), "utf8"));

const document = { ...read("common.yaml"), paths: {} };
for (const name of readdirSync(parts).sort()) {
  const { paths, components } = read(name);
  Object.assign(document.paths, paths);
  Object.assign(document.components.schemas, components?.schemas);
}
writeFileSync(join(process.argv[2], "openapi.yaml"), stringify(document));
writeFileSync(join(process.argv[2], "openapi.json"), JSON.stringify(document));
