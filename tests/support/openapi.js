// Holds replies against the OpenAPI document that the server gives.
import assert from "node:assert/strict";
import Ajv from "ajv/dist/2020.js";

const pointerPart = (key) => encodeURIComponent(key.replaceAll("~", "~0").replaceAll("/", "~1"));

/** Makes the schema of each value in a reply refuse the keys that it does not describe. */
function close(key, node) {
  const shut = (schema) =>
    ["$ref", "properties", "allOf", "anyOf", "oneOf"].some((word) => schema?.[word])
      ? { ...schema, unevaluatedProperties: false }
      : schema;
  if (key === "properties") {
    return Object.fromEntries(Object.entries(node).map(([name, part]) => [name, shut(part)]));
  }
  return ["schema", "items", "additionalProperties"].includes(key) ? shut(node) : node;
}

export class Contract {
  constructor(text) {
    this.document = JSON.parse(text);
    this.ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false });
    this.ajv.addSchema(JSON.parse(text, close), "api");
    // Where two templates match, the one that spells a segment out comes first.
    this.templates = Object.keys(this.document.paths)
      .sort()
      .map((template) => [template, new RegExp(`^${template.replace(/\{\w+\}/g, "[^/]+")}$`)]);
  }

  at(keys) {
    return keys.reduce((node, key) => node?.[key], this.document);
  }

  /** `path` is below /api/v1, with no query. `body` is the parsed JSON, if it was JSON. */
  check(method, path, status, contentType, body) {
    const verb = method === "HEAD" ? "get" : method.toLowerCase();
    const [template] =
      this.templates.find(([name, form]) => form.test(path) && this.at(["paths", name, verb])) ??
      [];
    const what = `${method} ${path} (${status})`;
    let keys = ["components", "responses", "Problem"];
    if (template) {
      const responses = ["paths", template, verb, "responses"];
      const listed = [String(status), ...(status >= 400 ? ["4XX", "default"] : [])];
      const key = listed.find((name) => this.at([...responses, name]));
      assert.ok(key, `${what}: the OpenAPI document lacks this status: ${JSON.stringify(body)}`);
      keys = this.at([...responses, key])
        .$ref?.slice(2)
        .split("/") ?? [...responses, key];
    } else {
      assert.ok(status === 404 || status === 405, `${what} is not in the OpenAPI document`);
    }
    if (!contentType) {
      return;
    }
    keys = [...keys, "content", contentType.split(";")[0]];
    assert.ok(this.at(keys), `${what}: the OpenAPI document lacks ${contentType}`);
    if (body !== undefined) {
      const validate = this.ajv.getSchema(`api#/${[...keys, "schema"].map(pointerPart).join("/")}`);
      assert.ok(validate, `${what}: the OpenAPI document has no schema`);
      if (!validate(body)) {
        const [{ instancePath, message, params }] = validate.errors;
        assert.fail(`${what}: ${instancePath} ${message} ${JSON.stringify(params)}`);
      }
    }
  }
}
