// What the page keeps in the browser. A tab has its own, and a new tab starts from what was last kept by any.
// The browser may refuse all of it, and then even naming a store throws.

const STORES = ["sessionStorage", "localStorage"] as const;

function keyOf(name: string): string {
  return `willrun:${new URL(".", location.href).pathname}:${name}`;
}

export function recall(name: string): unknown {
  try {
    return JSON.parse(sessionStorage.getItem(keyOf(name)) ?? localStorage.getItem(keyOf(name)) ?? "null");
  } catch {
    return null;
  }
}

/** Says whether it will survive a reload. */
export function keep(name: string, value: unknown): boolean {
  const json = JSON.stringify(value);
  const [isKept = false] = STORES.map((store) => {
    try {
      globalThis[store].setItem(keyOf(name), json);
      return true;
    } catch {
      return false;
    }
  });
  return isKept;
}
