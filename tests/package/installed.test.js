// Each way of installing gives a program that does the main job without the checkout.
// Run scripts/package first. Everything is unpacked into temporary folders: nothing is installed.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { ownProcessor, packageOf } from "./packages.js";

process.env.NPUSCOPE_BINARY = fileURLToPath(new URL("out-of-reach", import.meta.url));
const { binary, projectRoot, runProgram, startProgram, tempFolder } = await import(
  "../support/program.js"
);
const { eventually, startServer } = await import("../support/server.js");

const run = (program, ...args) => execFileSync(program, args, { encoding: "utf8" });
const read = (...path) => readFileSync(join(...path), "utf8");
const noDpkg = spawnSync("dpkg-deb", ["--version"]).error && "there is no dpkg here";

// Containers often forbid namespaces. Then the checkout is only not pointed to.
const hiding = { HIDE: projectRoot, INSTALLED: "/bin/sh" };
const probe = ["-c", `test ! -e "$HIDE/CMakeLists.txt"`];
const canHide = spawnSync(binary, probe, { env: { ...process.env, ...hiding } }).status === 0;

function optionsFor(t, prefix, more) {
  if (!canHide) t.diagnostic("no user namespaces here: the checkout stays readable");
  return {
    env: { INSTALLED: join(prefix, "bin/npuscope"), HIDE: canHide ? projectRoot : "", ...more },
  };
}

async function output(args, options) {
  const { status, stdout, stderr } = await runProgram(args, options);
  assert.equal(status, 0, stderr);
  return stdout;
}

async function doMainJob(t, prefix) {
  const options = optionsFor(t, prefix);
  const job = join(tempFolder(), "job");
  await output(
    ["demo", job, "--ranks", 4, "--steps", 2, "--layers", 1, "--micro-batches", 2],
    options,
  );
  const server = await startServer(t, options);
  const { captures } = await server.upload(
    execFileSync("tar", ["-czf", "-", "-C", job, "."], { maxBuffer: 2 ** 28 }),
  );
  assert.deepEqual(
    captures.map(({ rank }) => rank),
    [0, 1, 2, 3],
  );

  const { url } = captures[0];
  const [kernel] = (await server.get(`${url}/slices`, { kind: "kernel", limit: 1 })).items;
  const { chain } = await server.get(`${url}/slices/${kernel.id}`);
  assert.deepEqual(
    chain.map(({ role }) => role),
    ["operator", "enqueue", "dequeue", "call", "kernel"],
  );
  assert.ok((await server.get(`${url}/communication`)).totals.transit_ns > 0);

  const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(server.url)).text());
  assert.match(await (await fetch(new URL(script, server.url))).text(), /Launch chain/);
}

/** Starts it as a service manager would, on a free port, and checks that only its health is open. */
async function assertServesClosed(t, prefix, args, env) {
  const own = { NPUSCOPE_DATA: tempFolder(), NPUSCOPE_LISTEN: "127.0.0.1:0" };
  const {
    child,
    output: said,
    ended,
  } = startProgram(args, optionsFor(t, prefix, { ...env, ...own }));
  t.after(() => child.kill());
  const origin = await eventually(() => {
    assert.equal(child.exitCode, null, said.stderr);
    return /^listening on (\S+?)\/?\n/m.exec(said.stdout)?.[1];
  }, "the server to listen");
  assert.equal((await fetch(`${origin}/api/v1/health`)).status, 200);
  assert.equal((await fetch(`${origin}/api/v1/runs`)).status, 401);
  child.kill();
  assert.equal((await ended).status, 0);
}

describe("the tarball", () => {
  /** Unpacked in one place and then moved to another. */
  function unpack() {
    const [folder, prefix] = [tempFolder(), join(tempFolder(), "some other place")];
    run("tar", "-xzf", packageOf(`${ownProcessor}.tar.gz`), "-C", folder);
    assert.equal(readdirSync(folder).length, 1);
    renameSync(join(folder, readdirSync(folder)[0]), prefix);
    return prefix;
  }

  test("does the main job wherever it is put", (t) => doMainJob(t, unpack()));

  test("takes no library from the host, whatever its variables say", () => {
    const prefix = unpack();
    const wrong = tempFolder({ "libzstd.so.1": "not a library" });
    const env = { LD_DEBUG: "libs", LD_LIBRARY_PATH: wrong };
    const { status, stderr } = spawnSync(join(prefix, "bin/npuscope"), ["--version"], { env });
    assert.equal(status, 0, stderr);
    const [, afterShell] = String(stderr).split(/transferring control: \S*sh\n/);
    const loaded = afterShell.match(/(?<=calling init: ).*/g);
    assert.ok(loaded.some((path) => path.includes("libarchive")));
    assert.deepEqual(
      loaded.filter((path) => !path.startsWith(prefix)),
      [],
    );
  });

  test("has the licence of each package that it bundles", { skip: noDpkg }, () => {
    const folder = join(unpack(), "share/doc/npuscope/libraries");
    const names = read(folder, "versions.txt").match(/^\S+/gm);
    for (const name of ["libc6", "libacl1", "libzstd1"]) assert.ok(names.includes(name), name);
    assert.deepEqual(
      names.filter((name) => !existsSync(join(folder, name, "copyright"))),
      [],
    );
  });
});

describe("the Debian package", { skip: noDpkg }, () => {
  function unpack() {
    const root = tempFolder();
    run("dpkg-deb", "--extract", packageOf(".deb"), root);
    return root;
  }

  test("does the main job", (t) => doMainJob(t, join(unpack(), "usr")));

  test("depends on the system's libraries and bundles none", () => {
    assert.match(run("dpkg-deb", "--field", packageOf(".deb"), "Depends"), /libmicrohttpd/);
    assert.ok(!existsSync(join(unpack(), "usr/lib/npuscope")));
  });

  test("has a service that asks for tokens", async (t) => {
    const root = unpack();
    const [, words] = /^ExecStart=\/usr\/bin\/npuscope (.*)$/m.exec(
      read(root, "lib/systemd/system/npuscope.service"),
    );
    await assertServesClosed(t, join(root, "usr"), words.split(" "));
  });

  test("asks for tokens under the Dockerfile's command and environment", async (t) => {
    const dockerfile = read(projectRoot, "Dockerfile");
    const env = Object.fromEntries(
      [...dockerfile.matchAll(/^ENV (\w+)=(.*)$/gm)].map((match) => match.slice(1)),
    );
    await assertServesClosed(
      t,
      join(unpack(), "usr"),
      JSON.parse(/^CMD (.*)$/m.exec(dockerfile)[1]),
      env,
    );
  });
});

describe("cmake --install", () => {
  function install() {
    const prefix = tempFolder();
    run("cmake", "--install", join(projectRoot, "build"), "--prefix", prefix);
    return prefix;
  }

  test("does the main job", (t) => doMainJob(t, install()));

  test("has the manual, and a man page with every option of every command", async (t) => {
    const prefix = install();
    assert.deepEqual(readdirSync(prefix).sort(), ["bin", "share"]);
    assert.ok(existsSync(join(prefix, "share/doc/npuscope/docs/install.md")));
    const page = String(gunzipSync(readFileSync(join(prefix, "share/man/man1/npuscope.1.gz"))));
    const sections = page.replaceAll("\\-", "-").split("\n.SS npuscope ");
    const options = optionsFor(t, prefix);
    const commands = (await output(["--help"], options)).match(/(?<=^ {2})\w+/gm);
    assert.ok(commands.includes("serve"));
    for (const command of commands) {
      const section = sections.find((text) => text.startsWith(`${command} `));
      const help = await output([command, "--help"], options);
      for (const option of help.match(/(?<=^ {2})--[\w-]+/gm) ?? []) {
        assert.ok(section.includes(`\\fB${option}`), `${command} ${option}`);
      }
    }
  });
});
