// Holds the engine, and replaces it when the files or the live facts change.
import { createEngine, type Decision, type Engine } from "willrun";
import type { Inputs } from "./inputs.js";
import { causeOf, log } from "./log.js";
import { rebuildDuration } from "./metrics.js";
import { LiveCluster } from "./watch/live-cluster.js";

/** What an engine is made from. */
interface Sources {
  files: Inputs;
  live?: Uint8Array;
}

export class Judge {
  #engine: Engine;
  #sources: Sources = { files: { cluster: [] } };
  /** Settles when the last change so far is in force, or has been refused. */
  #swapped: Promise<unknown> = Promise.resolve();
  #cluster: LiveCluster | undefined;

  static async create(): Promise<Judge> {
    return new Judge(await createEngine());
  }

  private constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** It has all the facts that it is meant to have, though they may have aged. */
  get isReady(): boolean {
    return !this.#cluster || this.#sources.live !== undefined;
  }

  useFiles(files: Inputs): Promise<void> {
    return this.#swap({ files });
  }

  async watch(kubeconfig: string | undefined): Promise<LiveCluster> {
    this.#cluster = await LiveCluster.start(kubeconfig, (live) => {
      this.#swap({ live }).catch((error) => log("error", "kept the old cluster facts", { cause: causeOf(error) }));
    });
    return this.#cluster;
  }

  /** Waits only for a scale request's object, or before it denies. */
  decide(body: Buffer): Decision | Promise<Decision> {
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
    await cluster.catchUp();
    await this.#swapped;
    return this.#engine === engine ? decision : this.#engine.decide(body, scaled);
  }

  #swap(change: Partial<Sources>): Promise<void> {
    const swap = this.#swapped.then(async () => {
      const stopTimer = rebuildDuration.startTimer();
      const sources = { ...this.#sources, ...change };
      const { files, live } = sources;
      const cluster = live ? [{ file: "the live cluster", content: live }, ...files.cluster] : files.cluster;
      const [old, fresh] = [this.#engine, await createEngine({ ...files, cluster })];
      [this.#engine, this.#sources] = [fresh, sources];
      old.free();
      stopTimer();
    });
    this.#swapped = swap.catch(() => {});
    return swap;
  }
}
