import { setTimeout } from "node:timers/promises";

/** Polls until `probe` returns something truthy, and returns that. `what` ends "gave up waiting for …". */
export async function waitFor<T>(
  what: string,
  probe: () => T | Promise<T>,
  timeoutMs = 180_000,
): Promise<NonNullable<T>> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const result = await probe();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`);
    await setTimeout(200);
  }
}
