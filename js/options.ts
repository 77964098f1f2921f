/** What each option must be: text, or anything that is checked where it is used. */
type Shape<Options> = Record<keyof Options, "string" | "any">;

/** Refuses a misspelt option, which would otherwise give a clean report that means nothing. */
export function checkOptions<Options extends object>(options: Options, shape: Shape<Options>): void {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new TypeError("options must be an object");
  }
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(shape, name)) {
      throw new TypeError(`there is no option ${JSON.stringify(name)}; there are ${Object.keys(shape).join(", ")}`);
    }
    if (value !== undefined && shape[name as keyof Options] === "string" && typeof value !== "string") {
      throw new TypeError(`${name} must be a string, not ${value === null ? "null" : typeof value}`);
    }
  }
}
