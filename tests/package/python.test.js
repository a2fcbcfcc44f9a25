// The Python package, installed as a user would: from its wheel, and from a git URL.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { projectRoot, tempFolder } from "../support/program.js";
import { ownProcessor, packageOf } from "./packages.js";

const python = join(projectRoot, "scripts/python");

function assertWorks(source) {
  const cwd = tempFolder();
  const run = (program, args, env) =>
    execFileSync(program, args, { cwd, env: { ...process.env, ...env }, encoding: "utf8" });
  const offline = ["--quiet", "--no-index", "--no-build-isolation", "--root-user-action=ignore"];
  run(python, ["-m", "pip", "install", ...offline, "--target", "site", source]);
  run("tar", ["-xzf", packageOf(`${ownProcessor}.tar.gz`), "--strip-components=1"]);
  const version = run("bin/npuscope", ["--version"]).trim().split(" ").pop();
  assert.ok(readdirSync(join(cwd, "site")).some((name) => name.startsWith(`npuscope-${version}`)));
  assert.ok(readdirSync(join(cwd, "site/npuscope")).includes("py.typed"));

  run("bin/npuscope", ["demo", "job", "--ranks", "1", "--fault", "ai_cpu"]);
  const program = "import npuscope; print(npuscope.open('job').findings())";
  const env = { PYTHONPATH: "site", PATH: `${cwd}/bin:${process.env.PATH}`, NPUSCOPE_BINARY: "" };
  // With -S, nothing but the standard library is there.
  assert.match(run(python, ["-S", "-c", program], env), /ai_cpu_fallback/);
}

test("the wheel does the main job", () => assertWorks(packageOf(".whl")));

test("so does an install from a git URL", () => {
  const repository = tempFolder();
  cpSync(join(projectRoot, "python"), join(repository, "python"), { recursive: true });
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  for (const words of [["init"], ["add", "."], ["commit", "-m", "All"]]) {
    execFileSync("git", ["-C", repository, ...author, ...words], { stdio: "ignore" });
  }
  assertWorks(`git+file://${repository}#subdirectory=python`);
});
