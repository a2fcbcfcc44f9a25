// Lets a test import the viewer's TypeScript.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** Imports modules of web/src, such as "kit/format.ts", as one: they share their state. */
export async function importSource(...paths) {
  const { outputFiles } = await build({
    stdin: {
      contents: paths.map((path) => `export * from ${JSON.stringify(`./${path}`)};`).join("\n"),
      resolveDir: fileURLToPath(new URL("../../web/src", import.meta.url)),
    },
    bundle: true,
    format: "esm",
    loader: { ".css": "empty" },
    write: false,
  });
  return import(
    `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`
  );
}
