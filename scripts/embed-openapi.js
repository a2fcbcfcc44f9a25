// Joins the parts in api/openapi into FOLDER/openapi.json, which the binary completes and serves.
// The parts are OpenAPI, less what would only repeat itself:
//
// - Every operation gets the `default` response Problem.
// - A `{name}` in a path gets the parameter of that name in common.yaml, unless it has its own.
// - A body or response that is only JSON gives its `schema` without `content`.
// - `required: all` names every property.
// - A `$ref` may have `properties` of its own.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";

const parts = new URL("../api/openapi/", import.meta.url);
const read = (name) => parse(readFileSync(new URL(name, parts), "utf8"), { maxAliasCount: -1 });

function completeSchema(_key, node) {
  if (node?.required === "all") node.required = Object.keys(node.properties);
  if (!node?.$ref || !node.properties) return node;
  // Generators only understand `allOf`.
  const { $ref, description, ...own } = node;
  return { description, allOf: [{ $ref }, { type: "object", ...own }] };
}

function completeMessage(message) {
  if (message?.schema) {
    message.content = { "application/json": { schema: message.schema } };
    delete message.schema;
  }
}

function completeOperation(path, shared, operation) {
  const given = [...shared, ...(operation.parameters ?? [])];
  const lacking = [...path.matchAll(/\{(\w+)\}/g)]
    .map(([, name]) => ({ name, $ref: `#/components/parameters/${name}` }))
    .filter(({ name, $ref }) => !given.some((own) => own.$ref === $ref || own.name === name))
    .map(({ $ref }) => ({ $ref }));
  if (lacking.length > 0) operation.parameters = [...lacking, ...(operation.parameters ?? [])];
  operation.responses.default ??= { $ref: "#/components/responses/Problem" };
  [operation.requestBody, ...Object.values(operation.responses)].forEach(completeMessage);
}

const document = { ...read("common.yaml"), paths: {} };
for (const name of readdirSync(parts).sort()) {
  const { paths, components = {} } = read(name);
  Object.assign(document.paths, paths);
  for (const [section, members] of Object.entries(components)) {
    Object.assign(document.components[section], members);
  }
}
for (const [path, { parameters = [], ...operations }] of Object.entries(document.paths)) {
  for (const operation of Object.values(operations)) completeOperation(path, parameters, operation);
}
Object.values(document.components.responses).forEach(completeMessage);
writeFileSync(join(process.argv[2], "openapi.json"), JSON.stringify(document, completeSchema));
