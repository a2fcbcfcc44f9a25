// Reads the parts of an OpenAPI 3.1 document that the reference page shows. Pure.

export interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  const?: unknown;
  enum?: unknown[];
  default?: unknown;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  allOf?: Schema[];
  oneOf?: Schema[];
  anyOf?: Schema[];
}

export interface Parameter {
  $ref?: string;
  name: string;
  required?: boolean;
  description?: string;
  schema?: Schema;
}

export interface Message {
  $ref?: string;
  description?: string;
  content?: Record<string, { schema?: Schema }>;
}

interface Described {
  tags?: string[];
  summary?: string;
  description?: string;
  "x-role"?: string;
  parameters?: Parameter[];
  requestBody?: Message;
  responses: Record<string, Message>;
}

const METHODS = ["get", "post", "put", "patch", "delete"] as const;
type PathItem = { parameters?: Parameter[] } & { [Method in (typeof METHODS)[number]]?: Described };

export interface OpenApi {
  info: { description: string };
  paths: Record<string, PathItem>;
}

export interface Operation extends Described {
  method: string;
  path: string;
  role: string;
  parameters: Parameter[];
}

/** What a `$ref` points to, under the keys that stand beside it. */
export function resolve<T extends { $ref?: string }>(api: OpenApi, node: T): T {
  const { $ref, ...own } = node;
  if (!$ref) return node;
  const keys = $ref.split("/").slice(1);
  const target = keys.reduce<object>((parent, key) => Reflect.get(parent, key) ?? {}, api);
  return { ...resolve(api, target as T), ...own };
}

export function operationsOf(api: OpenApi): Operation[] {
  return Object.entries(api.paths).flatMap(([path, item]) =>
    METHODS.flatMap((method) => {
      const described = item[method];
      if (!described) return [];
      const parameters = [...(item.parameters ?? []), ...(described.parameters ?? [])];
      return {
        ...described,
        method: method.toUpperCase(),
        path,
        role: described["x-role"] ?? (method === "get" ? "viewer" : "editor"),
        parameters: parameters.map((parameter) => resolve(api, parameter)),
      };
    }),
  );
}

/** One level of a schema, with its `$ref` followed and its `allOf` merged. */
export function flatten(api: OpenApi, schema: Schema): Schema {
  const { allOf = [], ...own } = resolve(api, schema);
  if (allOf.length === 0) return own;
  const parts = [...allOf.map((part) => flatten(api, part)), own];
  const properties = Object.assign({}, ...parts.map((part) => part.properties));
  return Object.assign({}, ...parts, Object.keys(properties).length > 0 && { properties });
}

const choicesOf = (schema: Schema) => schema.oneOf ?? schema.anyOf;

/** "integer | null", "string[]", `"json" | "csv"`. */
export function typeOf(api: OpenApi, schema: Schema): string {
  const flat = flatten(api, schema);
  const values = flat.enum ?? ("const" in flat ? [flat.const] : undefined);
  const types = [flat.type ?? (flat.properties ? "object" : "any")].flat();
  const names =
    values?.map((value) => JSON.stringify(value)) ??
    choicesOf(flat)?.map((choice) => typeOf(api, choice)) ??
    types.map((type) => {
      const item = type === "array" && flat.items && typeOf(api, flat.items);
      return !item ? type : item.includes("|") ? `(${item})[]` : `${item}[]`;
    });
  return [...new Set(names)].join(" | ");
}

/** The keys of an object, of the items of an array, or of any of several choices. */
export function keysOf(api: OpenApi, schema: Schema): Record<string, Schema> {
  const flat = flatten(api, schema);
  const inner = flat.items ? [flat.items] : (choicesOf(flat) ?? []);
  return Object.assign({}, ...inner.map((part) => keysOf(api, part)), flat.properties);
}
