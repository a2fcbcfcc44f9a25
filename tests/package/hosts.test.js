// Each tarball in build/packages, on a host that is nothing like its builder: a root file system with
// no glibc, or a copy of NPUSCOPE_OLD_ROOTS/<processor>, that keeps its authorities as openEuler does.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { projectRoot, tempFolder } from "../support/program.js";
import { ownProcessor, packagesOf } from "./packages.js";

const nameServer = join(projectRoot, "tests/package/name_server.js");
const busybox = ["bin", "usr/bin"]
  .map((folder) => join(projectRoot, "build/busybox-static", folder, "busybox"))
  .find(existsSync);
const NAMESPACES = [
  "--user",
  "--map-root-user",
  "--mount",
  "--net",
  "--pid",
  "--fork",
  "--kill-child",
];
const skip =
  spawnSync("unshare", [...NAMESPACES, "true"]).status !== 0 && "no user namespaces here";

const ENTER = `
  root=$1; mkdir -p $root/bin $root/dev $root/proc $root/tmp $root/opt $root/etc/pki/tls/certs
  cp "$6" $root/opt/busybox; [ -e $root/bin/sh ] || ln -s /opt/busybox $root/bin/sh
  tar -xzf "$2" --no-same-owner -C $root/opt; ln -s /opt/$(basename "$2" .tar.gz)/bin/npuscope $root/opt/npuscope
  echo '127.0.0.1 listed.test' >$root/etc/hosts; echo 'nameserver 127.0.0.1' >$root/etc/resolv.conf
  openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout $root/tmp/key.pem -out $root/tmp/cert.pem \\
    -subj /CN=test -addext subjectAltName=DNS:listed.test,DNS:served.test 2>/dev/null
  rm -rf $root/etc/ssl
  "$6" ip link set lo up; node "$5" &
  mount --rbind /dev $root/dev; mount -t proc none $root/proc
  if [ "$3" ]; then
    mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
    printf ':aarch64:M:18:\\\\xb7\\\\x00::%s:F' "$(command -v qemu-aarch64-static)" >/proc/sys/fs/binfmt_misc/register
  fi
  exec env -i PATH=/opt/tools:/opt LD_LIBRARY_PATH=/lib64:/lib /usr/sbin/chroot $root /opt/busybox sh -ec "$4"`;

const WORK = `
  /opt/busybox mkdir /opt/tools; /opt/busybox --install -s /opt/tools; cd /tmp
  npuscope demo job --ranks 2 --steps 2 --layers 1 --fault ai_cpu
  export NPUSCOPE_TOKEN=$(npuscope token create --name me --role admin)
  npuscope serve --auth --tls-cert cert.pem --tls-key key.pem >address &
  until grep -qs listening address; do kill -0 $!; sleep 0.1; done
  npuscope push job --quiet --retries 0 --server https://listed.test:8710 2>&1 || true
  export NPUSCOPE_SERVER=https://served.test:8710
  cp cert.pem /etc/pki/tls/certs/ca-bundle.crt
  run=$(npuscope push job --quiet)
  echo '{"id":1,"method":"tools/call","params":{"name":"sql","arguments":{"run":"'\${run##*/}'","sql":"SELECT code FROM finding"}}}' |
    npuscope mcp --server $NPUSCOPE_SERVER
  cat /proc/$!/comm; kill $!; wait $!
  npuscope analyze job`;

for (const tarball of packagesOf(".tar.gz")) {
  const name = basename(tarball);
  test(`${name} serves with workers, looks names up and speaks TLS`, { skip }, () => {
    assert.ok(busybox, "scripts/install-tools --test unpacks busybox");
    const [, processor] = /-linux-(\w+)\./.exec(name);
    const root = tempFolder();
    const old = process.env.NPUSCOPE_OLD_ROOTS && join(process.env.NPUSCOPE_OLD_ROOTS, processor);
    if (old) {
      assert.ok(existsSync(old), old);
      execFileSync("cp", ["-a", `${old}/.`, root]);
    }
    const words = [
      root,
      tarball,
      processor === ownProcessor ? "" : "emulated",
      WORK,
      nameServer,
      busybox,
    ];
    const { status, stdout, stderr } = spawnSync(
      "unshare",
      [...NAMESPACES, "sh", "-ec", ENTER, "sh", ...words],
      { encoding: "utf8" },
    );
    assert.equal(status, 0, stdout + stderr);
    assert.match(stdout, /cannot trust https:\/\/listed\.test/);
    assert.match(stdout, /ai_cpu_fallback.*"isError":false/);
    assert.match(stdout, /^npuscope\n.*AI CPU/ms);
  });
}
