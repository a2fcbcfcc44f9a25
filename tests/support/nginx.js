// A real nginx as a company's sign-in proxy. It checks passwords, and names the user and the groups.
import { spawn } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { projectRoot, tempFolder } from "./program.js";
import { eventually } from "./server.js";

/** Its connections come from here, so that a test's own, from 127.0.0.1, are not the proxy's. */
export const PROXY_ADDRESS = "127.0.0.2";
export const PASSWORD = "test-password";

async function freePort() {
  const probe = createServer();
  await new Promise((done) => probe.listen(0, "127.0.0.1", done));
  const { port } = probe.address();
  await new Promise((done) => probe.close(done));
  return port;
}

/** `groups` is {user: "a,b"}. Gives the proxy's origin. */
export async function startSignInProxy(t, server, groups) {
  const port = await freePort();
  const users = Object.entries(groups);
  const folder = tempFolder({
    passwords: users.map(([user]) => `${user}:{PLAIN}${PASSWORD}\n`).join(""),
  });
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid pid; error_log stderr;
    events {}
    http {
      access_log off;
      ${temporary.map((name) => `${name}_temp_path ${name};`).join(" ")}
      map $remote_user $groups { ${users.map((pair) => `"${pair.join('" "')}";`).join(" ")} }
      server {
        listen 127.0.0.1:${port};
        client_max_body_size 0;
        auth_basic company;
        auth_basic_user_file passwords;
        location / {
          proxy_pass ${server.origin};
          proxy_bind ${PROXY_ADDRESS};
          proxy_set_header Host $http_host;
          proxy_set_header X-Forwarded-User $remote_user;
          proxy_set_header X-Forwarded-Groups $groups;
        }
      }
    }`,
  );
  const program = [join(projectRoot, "build/nginx/usr/sbin/nginx"), "/usr/sbin/nginx"];
  const child = spawn(
    program.find(existsSync) ?? "nginx",
    ["-p", folder, "-c", join(folder, "nginx.conf"), "-e", "stderr"],
    { stdio: ["ignore", "ignore", "pipe"] },
  );
  let said = "";
  child.stderr.on("data", (text) => {
    said += text;
  });
  t.after(() => child.kill());
  const origin = `http://127.0.0.1:${port}`;
  await eventually(() => {
    if (child.exitCode !== null) throw new Error(said);
    return fetch(origin).catch(() => false);
  }, "nginx");
  return origin;
}
