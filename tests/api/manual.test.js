// The pages for a newcomer do what they say, and every link in the manual leads somewhere.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { runPage } from "../support/manual.js";
import { projectRoot } from "../support/program.js";

const read = (path) => readFileSync(join(projectRoot, path), "utf8");
const squeezed = (text) => text.replace(/\s+/g, " ").trim();

for (const page of ["tutorial.md", "quick-start.zh.md"]) {
  test(`${page} runs, and prints what it shows`, async () => {
    const printed = squeezed((await runPage(page)).stdout);
    const shown = [...read(`docs/${page}`).matchAll(/^```text\n(.*?)^```$/gms)];
    assert.ok(shown.length > 0);
    for (const part of shown.flatMap((block) => block[1].split(/^ *\.\.\.$/m))) {
      assert.ok(printed.includes(squeezed(part)), `${part}\nis not in\n${printed}`);
    }
  });
}

test("each link leads to a file and a heading, and the README to each page", () => {
  const docs = readdirSync(join(projectRoot, "docs")).filter((name) => name.endsWith(".md"));
  const anchorsOf = (path) =>
    [...read(path).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, "")
        .replaceAll(" ", "-"),
    );
  const pages = [
    "README.md",
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    ...docs.map((name) => `docs/${name}`),
  ];
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\(([\w./-]*)(?:#([^)]+))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      const leads =
        existsSync(join(projectRoot, target)) && (!anchor || anchorsOf(target).includes(anchor));
      return leads ? [] : [`${page} ${link}`];
    }),
  );
  assert.deepEqual(broken, []);
  assert.deepEqual(
    docs.filter((name) => !read("README.md").includes(`(docs/${name}`)),
    [],
  );
});
