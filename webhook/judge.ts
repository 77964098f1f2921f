// Holds the engine, and replaces it when the files or the live facts change.
import { setImmediate, setTimeout } from "node:timers/promises";
import { createReviewer, type Decision, type Reviewer } from "willrun";
import type { Inputs } from "./inputs.js";
import { causeOf, log } from "./log.js";
import { rebuildDuration } from "./metrics.js";
import { LiveCluster } from "./watch/live-cluster.js";

/** A denial that came after the API server's timeout would be no denial. */
const CATCH_UP_MS = 2000;

export class Judge {
  #engine: Reviewer;
  #files: Inputs = { cluster: [] };
  /** The live facts in the engine, and the newest that have come. */
  #live: Uint8Array[] | undefined;
  #latest: Uint8Array[] | undefined;
  /** Settles when the last change so far is in force, or has been refused. */
  #swapped: Promise<unknown> = Promise.resolve();
  #cluster: LiveCluster | undefined;

  static async create(): Promise<Judge> {
    return new Judge(await createReviewer({}, setImmediate));
  }

  private constructor(engine: Reviewer) {
    this.#engine = engine;
  }

  /** It has all the facts that it is meant to have, though they may have aged. */
  get isReady(): boolean {
    return !this.#cluster || this.#live !== undefined;
  }

  useFiles(files: Inputs): Promise<void> {
    return this.#inTurn(() => this.#rebuild(files, this.#live));
  }

  async watch(kubeconfig: string | undefined): Promise<LiveCluster> {
    this.#cluster = await LiveCluster.start(kubeconfig, (live) => {
      this.#latest = live;
      this.#inTurn(async () => {
        if (this.#latest === live) await this.#rebuild(this.#files, live);
      }).catch((error) => log("error", "kept the old cluster facts", { cause: causeOf(error) }));
    });
    return this.#cluster;
  }

  /** Waits only for a scale request's object, or before it denies. */
  async decide(body: Buffer): Promise<Decision> {
    const decision = this.#engine.decide(body);
    const isFinal = decision.wants === undefined && decision.outcome !== "denied";
    return this.#cluster && !isFinal ? this.#reconsider(body, decision, this.#cluster) : decision;
  }

  async #reconsider(body: Buffer, first: Decision, cluster: LiveCluster): Promise<Decision> {
    const engine = this.#engine;
    const scaled = first.wants === undefined ? undefined : await cluster.read(first.wants);
    const decision = scaled === undefined ? first : this.#engine.decide(body, scaled);
    if (decision.outcome !== "denied") return decision;
    // One `kubectl apply` may hold a queue and, a few milliseconds later, the job that names it.
    await Promise.race([cluster.catchUp().then(() => this.#swapped), setTimeout(CATCH_UP_MS)]);
    return this.#engine === engine ? decision : this.#engine.decide(body, scaled);
  }

  #inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.#swapped.then(change);
    this.#swapped = done.catch(() => {});
    return done;
  }

  /** The old engine answers until the new one is whole. */
  async #rebuild(files: Inputs, live: Uint8Array[] | undefined): Promise<void> {
    const stopTimer = rebuildDuration.startTimer();
    const slices = (live ?? []).map((content) => ({ file: "the live cluster", content }));
    const fresh = await createReviewer({ ...files, cluster: [...slices, ...files.cluster] }, setImmediate);
    const old = this.#engine;
    [this.#engine, this.#files, this.#live] = [fresh, files, live];
    old.free();
    stopTimer();
  }
}
