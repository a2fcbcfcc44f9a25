// Builds the report as one page, which the server embeds: node web/build-report.js OUTDIR
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { bundling, web } from "./bundling.js";

const { outputFiles } = await build({
  ...bundling,
  entryPoints: [join(web, "src/report/main.tsx")],
  outdir: process.argv[2],
  format: "iife",
  write: false,
});
const parts = Object.fromEntries(
  outputFiles.map(({ path, text }) => [path.endsWith(".css") ? "STYLE" : "SCRIPT", text]),
);
const page = await readFile(join(web, "src/report/page.html"), "utf8");
await writeFile(
  join(process.argv[2], "report.html"),
  page.replace(/\/\* (STYLE|SCRIPT) \*\//g, (_, name) => parts[name]),
);
