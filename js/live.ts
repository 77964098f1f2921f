import type { WatchedResource } from "./bindings/types.js";
import { liveFact, liveHeader, watchedResources } from "./bindings/willrun.js";
import { SetupError } from "./errors.js";
import { guarded } from "./instance.js";
import { loadModule, type WasmSource } from "./load.js";

/** Turns a live cluster's objects into cluster facts: a header and the facts, joined by line breaks, are one input. */
export interface LiveFacts {
  /** What to list and watch. */
  resources: WatchedResource[];
  /** What a snapshot keeps of the object, if anything. Throws a `SetupError` if no engine could be made with it. */
  fact(object: object): string | undefined;
  /** Says of which kinds all objects are there, and of which some may be missing. */
  header(serverVersion: string, kinds: { complete: string[]; partial: string[] }): string;
}

export async function createLiveFacts(wasm?: WasmSource): Promise<LiveFacts> {
  await loadModule(wasm);
  return {
    resources: guarded(Error, watchedResources),
    fact(object) {
      const text = JSON.stringify(object);
      return guarded(SetupError, () => liveFact(text));
    },
    header: (version, { complete, partial }) => guarded(Error, () => liveHeader(version, complete, partial)),
  };
}
