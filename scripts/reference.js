// Refreshes the tables in docs/ that repeat a declaration: `node scripts/reference.js`, after a
// build. Each lies between `<!-- generated: NAME -->` and `<!-- end -->`, where NAME is one of
// `tables` below. With --check it changes nothing, and fails if a page is stale.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const root = fileURLToPath(new URL("../", import.meta.url));
const { check, docs = join(root, "docs") } = parseArgs({
  options: { check: { type: "boolean" }, docs: { type: "string" } },
}).values;
const binary = resolve(root, process.env.NPUSCOPE_BINARY ?? "build/check/npuscope");
const declared = JSON.parse(execFileSync(binary, ["declarations"]));
const pages = readdirSync(docs)
  .filter((name) => name.endsWith(".md"))
  .sort()
  .map((name) => ({ name, text: readFileSync(join(docs, name), "utf8") }));

const REGION = /(<!-- generated: ([\w ]+) -->\n).*?(<!-- end -->)/gs;

const code = (name) => `\`${name}\``;
const line = (cells) => `| ${cells.map((cell) => `${cell}`.replaceAll("|", "\\|")).join(" | ")} |`;
const table = (heads, rows) =>
  [line(heads), `|${"---|".repeat(heads.length)}`, ...rows.map(line)].join("\n");

/** The codes of a .def file as [heading, codes]. A comment of one line opens each group. */
function groupsOf(path) {
  const text = readFileSync(join(root, path), "utf8");
  return text
    .split(/^\/\* (?=.*\. \*\/$)/m)
    .slice(1)
    .map((group) => [
      group.slice(0, group.indexOf(". */")),
      [...group.matchAll(/^[A-Z]+\(\w+,\s*"(\w+)"/gm)].map((match) => match[1]),
    ]);
}

/** A link to the section whose table of codes has a row for this finding. */
function findingLink(finding) {
  for (const { name, text } of pages) {
    for (const section of text.replace(REGION, "").split(/^#+ /m)) {
      const firstCells = section.match(/^\| Code \|.*\n(\|.*\n)+/m)?.[0].match(/^\|[^|]*/gm) ?? [];
      if (firstCells.some((cell) => cell.includes(code(finding)))) {
        const anchor = section.split("\n")[0].toLowerCase().replaceAll(" ", "-");
        return `[${code(finding)}](${name}#${anchor.replace(/[^\w-]/g, "")})`;
      }
    }
  }
  throw new Error(`Describe the finding ${finding} in docs/, in a table that starts with "Code".`);
}

const tables = {
  "sql tables": () =>
    table(
      ["Table", "One row"],
      declared.sql_tables.map(({ name, description }) => [
        `[${code(name)}](sql-columns.md#${name})`,
        description,
      ]),
    ),
  "sql columns": () =>
    declared.sql_tables
      .map(({ name, description, columns, column_descriptions }) => {
        const rows = columns.map((column, i) => [code(column), column_descriptions[i]]);
        return `## ${name}\n\n${description}\n\n${table(["Column", "Meaning"], rows)}`;
      })
      .join("\n\n"),
  warnings: () =>
    groupsOf("include/npuscope/model/warning_list.def")
      .map(([heading, codes]) => {
        const rows = codes.map((name) => {
          const { severity, effect, meaning } = declared.warnings[name];
          return [code(name), severity, effect, meaning];
        });
        return `## ${heading}\n\n${table(["Warning", "Severity", "Effect", "Meaning"], rows)}`;
      })
      .join("\n\n"),
  "finding codes": () =>
    table(
      ["About", "Codes"],
      groupsOf("server/findings/finding_list.def").map(([heading, codes]) => [
        heading,
        codes.map(findingLink).join(", "),
      ]),
    ),
  settings: () =>
    table(
      ["Setting", "Default", "Meaning"],
      declared.settings.map((setting) => [
        code(setting.name),
        setting.default === "" ? "empty" : setting.default,
        setting.description,
      ]),
    ),
  "link speeds": () => {
    const links = Object.keys(declared.chip_families[0]).filter((key) => key !== "name");
    return table(
      ["Nominal GB/s per link", ...links],
      declared.chip_families
        .filter((family) => links.some((link) => family[link]))
        .map((family) => [family.name, ...links.map((link) => family[link] ?? "")]),
    );
  },
};

for (const { name, text } of pages) {
  const fresh = text.replace(
    REGION,
    (_, start, key, end) => `${start}\n${tables[key]()}\n\n${end}`,
  );
  if (fresh !== text && check) {
    console.error(`docs/${name} is stale: run \`node scripts/reference.js\``);
    process.exitCode = 1;
  } else if (fresh !== text) {
    writeFileSync(join(docs, name), fresh);
  }
}
