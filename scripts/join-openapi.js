// Joins api/openapi/*.yaml into FOLDER/openapi.yaml, keeping the text as it was written, and
// writes the same as openapi.json.
// A fragment has `paths:` and `components:` at the margin, and indents by two spaces.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";

const source = new URL("../api/openapi/", import.meta.url);
const head = [];
const sections = new Map([["paths:", []]]);
const owners = new Map();

function claim(key, file) {
  if (owners.has(key)) {
    throw new Error(`${key} is in both ${owners.get(key)} and ${file}`);
  }
  owners.set(key, file);
}

for (const file of readdirSync(source).sort()) {
  let top = "";
  let section = "";
  for (const line of readFileSync(new URL(file, source), "utf8").trimEnd().split("\n")) {
    const indent = line.search(/\S/);
    const isKey = indent >= 0 && line[indent] !== "#";
    if (indent === 0 && !isKey) {
      continue;
    }
    if (indent === 0) {
      top = section = line.trimEnd();
    }
    if (top !== "paths:" && top !== "components:") {
      head.push(...(top ? [line] : []));
    } else if (top === "components:" && indent === 2 && isKey) {
      section = line.trimEnd();
      sections.set(section, sections.get(section) ?? []);
    } else if (indent !== 0) {
      if (isKey && indent === (top === "paths:" ? 2 : 4)) {
        claim(`${section.trim()} ${line.trim().split(":")[0]}`, file);
      }
      sections.get(section)?.push(line);
    }
  }
}

const [paths, ...components] = [...sections].map(([title, lines]) => [title, ...lines]);
const lines = [...head, ...paths, "components:", ...components.flat()];
const text = `${lines.join("\n")}\n`;
writeFileSync(join(process.argv[2], "openapi.yaml"), text);
writeFileSync(join(process.argv[2], "openapi.json"), JSON.stringify(parse(text)));
