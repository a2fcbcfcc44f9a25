// Builds the viewer into one flat folder, which the server embeds: node web/build.js OUTDIR
// What is imported with import() becomes a chunk of its own, so the timeline never waits for the
// chart library.
import { cp, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { bundling, web } from "./bundling.js";

const outdir = process.argv[2];
if (!outdir) {
  console.error("usage: node web/build.js OUTDIR");
  process.exit(2);
}

// A chunk's name holds a hash of its content, so those of earlier builds would pile up.
await mkdir(outdir, { recursive: true });
for (const name of await readdir(outdir)) {
  if (/^chunk-[A-Z0-9]{8}\.(js|css)$/.test(name)) await rm(join(outdir, name));
}

const { metafile } = await build({
  ...bundling,
  entryPoints: { app: join(web, "src/main.tsx") },
  outdir,
  chunkNames: "chunk-[hash]",
  splitting: true,
  format: "esm",
  metafile: true,
});
await cp(join(web, "public"), outdir, { recursive: true });

// The chunks that the first script imports are named in the page, so that they load beside it.
const [, app] = Object.entries(metafile.outputs).find(([path]) => basename(path) === "app.js");
const preloads = app.imports
  .filter(({ kind }) => kind === "import-statement")
  .map(({ path }) => `  <link rel="modulepreload" href="${basename(path)}" />\n  `);
const index = join(outdir, "index.html");
const page = await readFile(index, "utf8");
await writeFile(index, page.replace("</head>", `${preloads.join("")}</head>`));
