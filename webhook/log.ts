/** Writes one JSON line. Callers never pass a body or a finding's message, either of which can hold secrets. */
export function log(level: "info" | "warn" | "error", message: string, fields: object = {}): void {
  console.log(JSON.stringify({ time: new Date().toISOString(), level, message, ...fields }));
}

export function causeOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The wasm module reports a panic on the console, where it may quote the text it was reading. Keeps just the place. */
export function logPanics(): void {
  const write = console.error;
  console.error = (...parts: unknown[]) => {
    const place = /^panicked at (\S+):/.exec(String(parts[0]))?.[1];
    if (place) log("error", "panic", { place });
    else write(...parts);
  };
}
