// Turns CRDs into the records and kinds of a table.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { type Fields, plainShape, readTable, type Schema, typeOf, word } from "./notation.js";
import { Records } from "./records.js";

interface Definition {
  spec: { group: string; names: { kind: string }; versions: Version[] };
}

interface Version {
  name: string;
  served: boolean;
  deprecated?: boolean;
  subresources?: { status?: unknown };
  schema: { openAPIV3Schema: Schema };
}

/** Each pattern in use, and the name under which src/schema/pattern.rs checks it. */
const PATTERNS: Record<string, string> = {
  "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$": "label",
  "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$": "subdomain",
  "^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$":
    "qualifiedName",
  "[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*": "hasLowerCase",
  "^[^:]+$": "noColon",
  "^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$": "reason",
  "^[a-z0-9]([a-z0-9-]*[a-z0-9])?$": "label",
  "^[a-z]([-a-z0-9]*[a-z0-9])?$": "serviceName",
  "^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?$": "anyCaseLabel",
  "^[a-zA-Z0-9][-a-zA-Z0-9]*$": "stepName",
  "^[-a-zA-Z0-9_]+$": "parameterName",
  "^[-a-zA-Z0-9_{}.]+$": "artifactName",
  "^[a-zA-Z_][a-zA-Z0-9_]*$": "identifier",
  "^[a-z0-9-]+$": "lowerCase",
  "^[a-z][a-z0-9-]*$": "lowerCaseWord",
  "^/.*": "absolutePath",
  "^\\d+(\\.\\d+)?$": "decimal",
  "^([0-9]|[1-9][0-9]|100)%$": "percent",
};

const BOUNDS: Record<string, string> = {
  minimum: "min",
  minLength: "min",
  minItems: "min",
  minProperties: "min",
  maximum: "max",
  maxLength: "max",
  maxItems: "max",
  maxProperties: "max",
};

/** A keyword outside this list and `BOUNDS` stops the generator, so that no constraint is lost unnoticed. */
const KEYWORDS = new Set([
  ...["type", "format", "properties", "additionalProperties", "items", "required", "enum", "default", "pattern"],
  ...["nullable", "description", "anyOf", "x-kubernetes-int-or-string", "x-kubernetes-preserve-unknown-fields"],
  ...["x-kubernetes-list-type", "x-kubernetes-list-map-keys", "x-kubernetes-map-type", "x-kubernetes-validations"],
]);

/** Names that say too little without that of the record around them. */
const VAGUE = new Set(["spec", "template", "metadata", "status"]);

export const records = new Records();
const builtIn = readTable("kubernetes");

/** Where a generator departs from the plain reading of a CRD. */
interface Dialect {
  /** A shape that stands for the whole schema, whose record would be called `name`. */
  shape(schema: Schema, name: string): string | undefined;
  /** The built-in type that the schema copies, or adds fields to. */
  twin(schema: Schema): string | undefined;
  /** The name of a pattern that `PATTERNS` lacks, or "" to leave it unchecked. */
  pattern(pattern: string): string | undefined;
}

export const dialect: Dialect = { shape: () => undefined, twin: () => undefined, pattern: () => undefined };

/** `twin` names the built-in type that the schema is a copy of, if it is one. */
export function shapeOf(schema: Schema, name: string, twin?: string): string {
  const special = dialect.shape(schema, name);
  if (special) return special;
  const unknown = Object.keys(schema).find((keyword) => !KEYWORDS.has(keyword) && !(keyword in BOUNDS));
  if (unknown) throw new Error(`${name} uses "${unknown}", which the notation lacks`);
  return [formOf(schema, name, twin), ...attributes(schema)].join(";");
}

function formOf(schema: Schema, name: string, twin?: string): string {
  if (schema["x-kubernetes-int-or-string"]) return isQuantity(schema) ? "quantity" : "intOrString";
  if (schema["x-kubernetes-preserve-unknown-fields"] && !schema.properties) {
    if (name.endsWith("Template")) return "podTemplate";
    return typeOf(schema) === "object" ? "{any}" : "any";
  }
  if (typeOf(schema) !== "object" || schema.additionalProperties) {
    return plainShape(schema, (inner) => shapeOf(inner, name.replace(/ies$/, "y").replace(/s$/, ""), twin));
  }
  const type = twin ?? twinOf(schema) ?? dialect.twin(schema);
  const record = records.add(type ?? name, fieldsOf(schema, name, type));
  return schema["x-kubernetes-preserve-unknown-fields"] ? `${record};open` : record;
}

function isQuantity(schema: Schema): boolean {
  return schema.pattern?.includes("[KMGTPE]i") ?? false;
}

function twinOf({ properties = {} }: Schema): string | undefined {
  if (properties.containers && properties.hostPID) return "PodSpec";
  return properties.spec && twinOf(properties.spec) === "PodSpec" ? "PodTemplateSpec" : undefined;
}

function fieldsOf(schema: Schema, name: string, twin?: string): Fields {
  const fields: Fields = new Map();
  for (const [field, property] of Object.entries(schema.properties ?? {})) {
    const title = field.charAt(0).toUpperCase() + field.slice(1);
    const inKubernetes = builtIn.get(twin ?? "")?.get(field) ?? "";
    const shape = shapeOf(property, VAGUE.has(field) ? name + title : title, /\b[A-Z]\w*/.exec(inKubernetes)?.[0]);
    // The server fills in defaults before it looks for required fields.
    const isRequired = schema.required?.includes(field) && property.default === undefined;
    fields.set(field, shape + (isRequired ? ";required" : "") + (/;since=\d+/.exec(inKubernetes)?.[0] ?? ""));
  }
  return fields;
}

function* attributes(schema: Schema): Generator<string> {
  for (const [keyword, bound] of Object.entries(BOUNDS)) {
    if (schema[keyword] !== undefined) yield `${bound}=${schema[keyword]}`;
  }
  if (schema.enum) yield `enum=${schema.enum.map(word).sort().join(",")}`;
  if (schema.pattern && !isQuantity(schema)) {
    const name = PATTERNS[schema.pattern] ?? dialect.pattern(schema.pattern);
    if (name === undefined) throw new Error(`The pattern ${schema.pattern} has no name`);
    if (name) yield `pattern=${name}`;
  }
  const keys = schema["x-kubernetes-list-map-keys"];
  if (Array.isArray(keys)) yield `unique=${keys.map(word).join(",")}`;
  if (schema["x-kubernetes-list-type"] === "set") yield "unique";
  if (schema.nullable) yield "nullable";
  if (schema.default !== undefined)
    yield typeof schema.default === "object" ? "default" : `default=${word(schema.default)}`;
}

export function rootOf(kind: string, version: Version): string {
  const { properties: { apiVersion: _, metadata: __, status, ...own } = {}, required = [] } =
    version.schema.openAPIV3Schema;
  const hasOwnStatus = version.subresources?.status !== undefined;
  const fields = fieldsOf({ properties: status && !hasOwnStatus ? { ...own, status } : own, required }, kind);
  fields.set("apiVersion", "string").set("kind", "string").set("metadata", "objectMeta");
  // The server drops such a status from what is submitted, and does not validate it.
  if (hasOwnStatus) fields.set("status", "any");
  return records.add(kind, fields) + (version.deprecated ? ";deprecated" : "");
}

/** Each CRD under `folder`, with its path from there, in the order of the paths. */
export function definitions(folder: string): [string, Definition["spec"]][] {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".yaml"));
  return files.sort().map((file) => [file, (load(readFileSync(join(folder, file), "utf8")) as Definition).spec]);
}
