/** Writes one JSON line. Callers never pass a request's body, which can hold secrets. */
export function log(level: "info" | "error", message: string, fields: Record<string, unknown> = {}): void {
  console.log(JSON.stringify({ time: new Date().toISOString(), level, message, ...fields }));
}
