// Reads files, and notices when what was read has changed.
import { type Dirent, readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { stat } from "node:fs/promises";
import { StartupError } from "./flags.js";

/** One pass over some files and folders. It remembers each path that it tried, found or not. */
export class Reading {
  readonly #stamps = new Map<string, string>();

  /** Nothing if there is no such file. Links are followed. */
  stat(path: string): Stats | undefined {
    let stats: Stats | undefined;
    try {
      stats = statSync(path);
    } catch {
      // A caller that needs the file learns the cause by reading it.
    }
    if (!this.#stamps.has(path)) this.#stamps.set(path, stampOf(stats));
    return stats;
  }

  bytes(path: string): Buffer {
    this.stat(path);
    return readFileSync(path);
  }

  list(folder: string): Dirent[] {
    this.stat(folder);
    return readdirSync(folder, { withFileTypes: true });
  }

  /** As `bytes`, with an error that names the file. */
  file(path: string): Buffer {
    try {
      return this.bytes(path);
    } catch (error) {
      throw new StartupError(`cannot read ${path}: ${(error as Error).message}`);
    }
  }

  /** The state of all those paths, as it was when they were read. */
  get stampThen(): string {
    return [...this.#stamps.values()].join();
  }

  async stampNow(): Promise<string> {
    const stamps = [...this.#stamps.keys()].map((path) => stat(path).then(stampOf, () => stampOf(undefined)));
    return (await Promise.all(stamps)).join();
  }
}

function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "absent";
}
