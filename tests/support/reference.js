// The real captures that conformance tests read. They are not part of the repository.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { projectRoot } from "./program.js";

const root = resolve(projectRoot, process.env.NPUSCOPE_REFERENCE ?? "../shared/data");
const missing = `no reference data in ${root} (NPUSCOPE_REFERENCE names another folder)`;

export const hasReference = existsSync(root);
if (!hasReference && process.env.NPUSCOPE_REQUIRE_REFERENCE === "1") {
  throw new Error(missing);
}

/** Options for a test or suite: test("name", needsReference, async () => ...). */
export const needsReference = { skip: hasReference ? false : missing };

export const referencePath = (...parts) => join(root, ...parts);
