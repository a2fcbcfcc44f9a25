import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { startServer, useServer } from "../support/server.js";
import { outcome, rawRequest } from "./raw_http.js";

describe("HTTP", () => {
  const server = useServer({ args: ["--allow-host", "proxy.example"] });
  const health = (headers) => rawRequest(server, "GET", "/api/v1/health", headers);

  test("HEAD gives the headers of GET", async () => {
    const { text } = await health();
    const head = await rawRequest(server, "HEAD", "/api/v1/health");
    assert.equal(JSON.parse(text).status, "ok");
    assert.deepEqual([head.status, head.text], [200, ""]);
    assert.equal(Number(head.headers["content-length"]), text.length);
  });

  test("an unknown path or method is a problem", async () => {
    assert.equal((await server.expect(404, "GET", "/nothing")).code, "not_found");
    assert.equal((await server.expect(404, "GET", "/runs/nothing/captures")).code, "not_found");
    const { status, headers } = await server.request("PUT", "/runs/x", { body: "dropped" });
    assert.deepEqual([status, headers.get("allow")], [405, "GET, HEAD, PATCH, DELETE"]);
    for (const path of ["/../lock", "/%2e%2e/catalog.db", "/api/v1/runs/..%2F..%2Flock", "/%ff"]) {
      assert.equal(outcome(await rawRequest(server, "GET", path)), "404 not_found", path);
    }
  });

  test("a query that is no text, or an encoding that never ends, is refused", async () => {
    for (const query of ["q=%ff", "q=a%00b"]) {
      const reply = await rawRequest(server, "GET", `/api/v1/runs?${query}`);
      assert.equal(outcome(reply), "400 bad_parameter");
    }
    const headers = { "Transfer-Encoding": "gzip, chunked" };
    const reply = await rawRequest(server, "POST", "/api/v1/runs", headers);
    assert.equal(outcome(reply), "415 unsupported_encoding");
  });

  test("a foreign Host or Origin is refused", async () => {
    for (const Host of ["localhost:1", "127.0.0.1", "[::1]:80", "PROXY.example:443"]) {
      assert.equal((await health({ Host })).status, 200, Host);
    }
    for (const Host of ["other.example", "127.0.0.1.example", "localhost.example:80"]) {
      assert.equal(outcome(await health({ Host })), "403 foreign_host", Host);
    }
    for (const Origin of [server.origin, "https://proxy.example"]) {
      assert.equal((await health({ Origin })).status, 200, Origin);
    }
    for (const Origin of ["https://other.example", "null", "http://127.0.0.1:1"]) {
      assert.equal(outcome(await health({ Origin })), "403 foreign_origin", Origin);
    }
  });

  test("the viewer comes under a strict policy, and only when it has changed", async () => {
    const { headers, text } = await rawRequest(server, "GET", "/");
    assert.match(text, /<script/);
    assert.match(headers["content-security-policy"], /^default-src 'self';/);
    assert.doesNotMatch(headers["content-security-policy"], /unsafe/);
    const again = await rawRequest(server, "GET", "/", { "If-None-Match": headers.etag });
    assert.deepEqual([again.status, again.text], [304, ""]);
  });

  test("every reference in the OpenAPI document leads somewhere", () => {
    const references = JSON.stringify(server.contract.document).matchAll(/"\$ref":"#\/(.*?)"/g);
    const broken = [...references].filter(([, path]) => !server.contract.at(path.split("/")));
    assert.deepEqual(
      broken.map(([, path]) => path),
      [],
    );
  });
});

test("--base-path moves everything below it", async (t) => {
  const server = await startServer(t, { basePath: "/lab/npu" });
  assert.equal((await server.get("/health")).status, "ok");
  assert.equal((await rawRequest(server, "GET", "/lab/npu/")).status, 200);
  assert.equal((await rawRequest(server, "GET", "/lab/npu")).headers.location, "/lab/npu/");
  for (const path of ["/api/v1/health", "/lab/npux/api/v1/health"]) {
    assert.equal(outcome(await rawRequest(server, "GET", path)), "404 not_found");
  }
});
