// The one wasm instance that all engines share, and its replacement after a trap.
import { __wbg_reset_state } from "./bindings/willrun.js";
import { TrapError } from "./errors.js";

type ErrorClass = new (message: string) => Error;

let traps = 0;
let broken = false;

/** Changes with every trap. What was made inside the instance under another number is gone. */
export function generation(): number {
  return traps;
}

/**
 * Makes a call into wasm. `call` must throw nothing of its own.
 *
 * Rust refuses an input by throwing a string, which becomes a `Refusal`. Anything else means that the call was cut
 * short: Rust's stack and allocator may be half updated, so the instance is never used again.
 */
export function guarded<T>(Refusal: ErrorClass, call: () => T): T {
  try {
    // Left until now, since whatever caused the trap, such as a full stack, might have failed the reset as well.
    if (broken) __wbg_reset_state();
    broken = false;
    return call();
  } catch (thrown) {
    if (typeof thrown === "string") throw new Refusal(thrown);
    broken = true;
    traps++;
    throw new TrapError(thrown);
  }
}
