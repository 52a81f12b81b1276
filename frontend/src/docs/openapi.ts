/** The parts of an OpenAPI document that the reference shows. */

export interface Schema {
  $ref?: string;
  type?: string;
  format?: string;
  const?: unknown;
  enum?: unknown[];
  default?: unknown;
  examples?: unknown[];
  description?: string;
  anyOf?: Schema[];
  items?: Schema;
  prefixItems?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  minimum?: number;
  maximum?: number;
}

export interface Parameter {
  name: string;
  in: string;
  required?: boolean;
  description?: string;
  schema: Schema;
}

export type Content = Record<string, { schema?: Schema }>;

export interface Operation {
  summary?: string;
  description?: string;
  tags?: string[];
  parameters?: Parameter[];
  security?: object[];
  requestBody?: { content: Content };
  responses: Record<string, { content?: Content }>;
}

export interface Route extends Operation {
  method: string;
  path: string;
}

export interface Api {
  info: { summary: string; description: string; version: string };
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

export function routesOf(api: Api): Route[] {
  return Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      path,
      method: method.toUpperCase(),
    })),
  );
}

const nameOf = (reference: string) => reference.split("/").at(-1) as string;

export function typeOf(schema: Schema): string {
  if (schema.$ref) return nameOf(schema.$ref);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.const) return JSON.stringify(schema.const);
  if (schema.prefixItems) return `[${schema.prefixItems.map(typeOf).join(", ")}]`;
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  const { type = "any", format, minimum, maximum } = schema;
  const hasRange = minimum !== undefined && Number.isSafeInteger(maximum);
  return hasRange ? `${type}, ${minimum} to ${maximum}` : (format ?? type);
}

/** The object that a schema is, refers to or lists, if any. */
export function objectIn(api: Api, schema: Schema | undefined): Schema | undefined {
  if (!schema || schema.properties) return schema;
  if (schema.$ref) return objectIn(api, api.components.schemas[nameOf(schema.$ref)]);
  return (schema.anyOf ?? [schema.items]).map((it) => objectIn(api, it)).find(Boolean);
}
