const SHORTEST_MS = 500;

/** Pauses that double, and are spread so that replicas do not all return to a recovering server at once. */
export class Backoff {
  #ms = SHORTEST_MS;
  #wake: (() => void) | undefined;

  pause(longestMs: number): Promise<void> {
    const ms = Math.min(this.#ms, longestMs);
    this.#ms = 2 * ms;
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms * (0.5 + Math.random() / 2));
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  /** Ends any pause now, and makes the next the shortest. */
  reset(): void {
    this.#ms = SHORTEST_MS;
    this.#wake?.();
  }
}
