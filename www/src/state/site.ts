// An engine for a cluster and a config as they are being written.
import { createEngine, type Engine, type EngineOptions, type Position, SetupError } from "willrun";

export interface SiteFault {
  message: string;
  position: Position;
}

export interface Site {
  engine: Engine;
  /** What the engine was made from. */
  options: EngineOptions;
  faults: { cluster?: SiteFault; config?: SiteFault };
}

/** A text that cannot be used counts as none, so that the job's own findings go on. */
export async function openSite(cluster: string, config: string): Promise<Site> {
  const options: EngineOptions = {};
  if (cluster.trim()) options.cluster = { file: "cluster", content: cluster };
  if (config.trim()) options.config = { file: "config", content: config };
  const faults: Site["faults"] = {};
  for (;;) {
    try {
      return { engine: await createEngine(options), options, faults };
    } catch (error) {
      const [, file, line, column, message] = /^(cluster|config):(\d+):(\d+): (.*)/s.exec(setupMessage(error)) ?? [];
      const pane = file === "config" ? "config" : "cluster";
      if (!message || !options[pane]) throw error;
      faults[pane] = { message, position: { line: Number(line), column: Number(column) } };
      delete options[pane];
    }
  }
}

function setupMessage(error: unknown): string {
  return error instanceof SetupError ? error.message : "";
}
