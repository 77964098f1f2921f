// Polls, since a file watch stays with the old file when Kubernetes swaps the link to a Secret or ConfigMap.
import { setTimeout } from "node:timers/promises";
import { Reading } from "./files.js";
import { causeOf, log } from "./log.js";
import { reloadFailed } from "./metrics.js";

const POLL_MS = 500;

type Load = (reading: Reading) => void | Promise<void>;

/** Calls `load` now, and again whenever a file that it read has changed. If it throws it must have changed nothing. */
export async function keepLoaded(what: "certificate" | "config", load: Load): Promise<void> {
  const first = new Reading();
  await load(first);
  reloadFailed.set({ what }, 0);
  void follow(what, load, first);
}

async function follow(what: string, load: Load, first: Reading): Promise<never> {
  for (let reading = first; ; ) {
    await settledChange(reading);
    reading = new Reading();
    try {
      await load(reading);
      reloadFailed.set({ what }, 0);
      log("info", `reloaded the ${what}`);
    } catch (error) {
      reloadFailed.set({ what }, 1);
      log("error", `kept the old ${what}`, { cause: causeOf(error) });
    }
  }
}

/** Waits for a change to last from one poll to the next: a config that is half written may well be a valid one. */
async function settledChange(reading: Reading): Promise<void> {
  for (let last = reading.stampThen; ; ) {
    await setTimeout(POLL_MS, undefined, { ref: false });
    const now = await reading.stampNow();
    if (now === last && now !== reading.stampThen) return;
    last = now;
  }
}
