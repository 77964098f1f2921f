// Makes objects that are as small as their schema allows, but for one value deep inside that is picked at random.
import type { Schema } from "../../../scripts/schemas/notation.js";

export type Random = (below: number) => number;

const TEXTS = ["", "a", "A b", "a.b/c", "x:y", "4Gi", "4GB", " 4Gi", "Gi", "1e1.5", "0.5", "10.0.0.1", "10.0.0.0/8"];
const TIMES = ["2026-01-31", "2026-02-30T00:00:00Z", "2026-01-31T09:30:00.5+01:00", "2026-01-31t09:30:00z"];
const VALUES: unknown[] = [
  ...[...TEXTS, ...TIMES, "a".repeat(300), null, true, 0, -1, 7, 0.5, 70_000, 2 ** 31, 1e30],
  ...[[], [null], ["a", "a"], [{}], [{ name: "a" }, { name: "a" }], {}, { a: null }, { a: "b" }, { a: 1 }],
];

export function seeded(seed: number): Random {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

export class Prober {
  constructor(
    private readonly random: Random,
    private readonly components: Record<string, Schema> = {},
  ) {}

  probe(given: Schema, stopsIn = 14): unknown {
    const schema = this.resolve(given);
    const fields = Object.entries(schema.properties ?? {});
    if (this.random(stopsIn) === 0) return this.leaf(schema);
    if (schema.items) return [this.probe(schema.items)];
    if (typeof schema.additionalProperties === "object") return { Key: this.probe(schema.additionalProperties) };
    if (fields.length === 0) return this.leaf(schema);
    // Of two fields the larger is taken, or few probes would reach the depths of a pod.
    const [first, second] = [this.pick(fields), this.pick(fields)];
    const [name, field] = this.resolve(first[1]).properties || first[1].items ? first : second;
    return { ...(this.smallest(schema) as object), [name]: this.probe(field) };
  }

  private leaf(schema: Schema): unknown {
    const valid = this.smallest(schema);
    const twice = schema.items && [this.smallest(schema.items), this.smallest(schema.items)];
    const near = ["minimum", "maximum"].flatMap((key) =>
      key in schema ? [-1, 0, 1].map((by) => Number(schema[key]) + by) : [],
    );
    return this.random(3) === 0 ? this.pick([twice ?? valid, ...near, ...(schema.enum ?? [])]) : this.pick(VALUES);
  }

  private smallest(given: Schema): unknown {
    const schema = this.resolve(given);
    if (schema.enum) return schema.enum[0];
    if (schema.items)
      return Array.from({ length: Number(schema.minItems ?? 0) }, () => this.smallest(schema.items ?? {}));
    if (schema.type === "object") {
      return Object.fromEntries(
        (schema.required ?? []).map((name) => [name, this.smallest(schema.properties?.[name] ?? {})]),
      );
    }
    if (schema.type === "string") return schema.format === "date-time" ? "2026-01-31T09:30:00Z" : "a";
    return schema.type === "boolean" ? true : (schema.minimum ?? 1);
  }

  private resolve(schema: Schema): Schema {
    const reference = (schema.allOf as Schema[] | undefined)?.[0]?.$ref ?? schema.$ref;
    return this.components[reference?.split("/").at(-1) ?? ""] ?? schema;
  }

  private pick<T>(items: T[]): T {
    return items[this.random(items.length)] as T;
  }
}
