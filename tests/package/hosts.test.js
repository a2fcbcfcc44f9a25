// Each tarball in build/packages, on a host that is nothing like its builder: a root file system with
// no glibc, or a copy of NPUSCOPE_OLD_ROOTS/<processor>, that keeps its authorities as openEuler does.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { tempFolder } from "../support/program.js";
import { ownProcessor, packagesOf } from "./packages.js";

const NAMESPACES = ["--user", "--map-root-user", "--mount", "--pid", "--fork", "--kill-child"];
const skip =
  spawnSync("unshare", [...NAMESPACES, "true"]).status !== 0 && "no user namespaces here";

const ENTER = `
  root=$1; mkdir -p $root/bin $root/dev $root/proc $root/tmp $root/opt $root/etc/pki/tls/certs
  cp /bin/busybox $root/opt/busybox; [ -e $root/bin/sh ] || ln -s /opt/busybox $root/bin/sh
  tar -xzf "$2" --no-same-owner -C $root/opt; ln -s /opt/$(basename "$2" .tar.gz)/bin/npuscope $root/opt/npuscope
  echo '127.0.0.1 profiles.test' >$root/etc/hosts
  openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout $root/tmp/key.pem -out $root/tmp/cert.pem \\
    -subj /CN=test -addext subjectAltName=DNS:profiles.test 2>/dev/null
  rm -rf $root/etc/ssl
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
  npuscope serve --auth --listen 127.0.0.1:0 --tls-cert cert.pem --tls-key key.pem >address &
  until grep -qs listening address; do kill -0 $!; sleep 0.1; done
  export NPUSCOPE_SERVER=https://profiles.test:$(sed 's/.*://' address)
  npuscope push job --quiet 2>&1 || true
  cp cert.pem /etc/pki/tls/certs/ca-bundle.crt
  run=$(npuscope push job --quiet)
  echo '{"id":1,"method":"tools/call","params":{"name":"sql","arguments":{"run":"'\${run##*/}'","sql":"SELECT code FROM finding"}}}' |
    npuscope mcp --server $NPUSCOPE_SERVER
  cat /proc/$!/comm; kill $!; wait $!
  npuscope analyze job`;

for (const tarball of packagesOf(".tar.gz")) {
  const name = basename(tarball);
  test(`${name} serves with workers, looks a name up and speaks TLS`, { skip }, () => {
    const [, processor] = /-linux-(\w+)\./.exec(name);
    const root = tempFolder();
    const old = process.env.NPUSCOPE_OLD_ROOTS && join(process.env.NPUSCOPE_OLD_ROOTS, processor);
    if (old) {
      assert.ok(existsSync(old), old);
      execFileSync("cp", ["-a", `${old}/.`, root]);
    }
    const words = [root, tarball, processor === ownProcessor ? "" : "emulated", WORK];
    const { status, stdout, stderr } = spawnSync(
      "unshare",
      [...NAMESPACES, "sh", "-ec", ENTER, "sh", ...words],
      { encoding: "utf8" },
    );
    assert.equal(status, 0, stdout + stderr);
    assert.match(stdout, /cannot trust https:\/\/profiles\.test/);
    assert.match(stdout, /ai_cpu_fallback.*"isError":false/);
    assert.match(stdout, /^npuscope\n.*AI CPU/ms);
  });
}
