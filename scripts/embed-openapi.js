// Writes api/openapi.yaml into FOLDER, as it is and as openapi.json, for the binary to serve.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";

const text = readFileSync(new URL("../api/openapi.yaml", import.meta.url), "utf8");
writeFileSync(join(process.argv[2], "openapi.yaml"), text);
writeFileSync(join(process.argv[2], "openapi.json"), JSON.stringify(parse(text)));
