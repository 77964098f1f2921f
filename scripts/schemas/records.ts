// Stores each distinct record once, and one that resembles another as its difference from that.
import { type Fields, line } from "./notation.js";

interface Stored {
  name: string;
  fields: Fields;
}

export class Records {
  readonly lines: string[] = [];
  readonly #byContent = new Map<string, Stored>();
  readonly #usesOfName = new Map<string, number>();

  /** Lets new records be, or start from, those of another table. Its names are not given out again. */
  buildOn(table: Map<string, Fields>): void {
    for (const [name, fields] of table) {
      if (name.startsWith("@")) continue;
      this.#byContent.set(line("", fields), { name, fields });
      const [wanted = name, uses = "1"] = name.split(".");
      this.#usesOfName.set(wanted, Math.max(Number(uses), this.#usesOfName.get(wanted) ?? 0));
    }
  }

  /** Gives the record's name in the table: `wanted`, with a number if that is taken. */
  add(wanted: string, fields: Fields): string {
    const content = line("", fields);
    const known = this.#byContent.get(content);
    if (known) return known.name;

    let shortest = content;
    for (const base of this.#byContent.values()) {
      const changes = ` <${base.name}${difference(base.fields, fields)}`;
      if (changes.length < Math.min(shortest.length, content.length * 0.75)) shortest = changes;
    }
    const uses = (this.#usesOfName.get(wanted) ?? 0) + 1;
    this.#usesOfName.set(wanted, uses);
    const name = uses === 1 ? wanted : `${wanted}.${uses}`;
    this.#byContent.set(content, { name, fields });
    this.lines.push(name + shortest);
    return name;
  }
}

function difference(base: Fields, fields: Fields): string {
  const removed = [...base.keys()].filter((field) => !fields.has(field)).map((field) => ` -${field}`);
  const changed = new Map([...fields].filter(([field, shape]) => base.get(field) !== shape));
  return removed.join("") + line("", changed);
}
