// Reads the files that the engine is made from, finding them as the command line tool does.
import { dirname, isAbsolute, join, normalize } from "node:path";
import { clusterPaths, type NamedContent } from "willrun";
import type { Reading } from "./files.js";
import { type Flags, StartupError } from "./flags.js";
import { manifestsIn } from "./folder.js";

interface File extends NamedContent {
  content: Buffer;
}

export interface Inputs {
  cluster: File[];
  config?: File;
  kubernetesVersion?: string;
}

export async function readInputs(flags: Flags, reading: Reading): Promise<Inputs> {
  const config = flags.config === undefined ? undefined : { file: flags.config, content: reading.file(flags.config) };
  const given = readCluster(flags.cluster, reading);
  const configured = config ? (await clusterPaths(config)).map((path) => besideFile(config.file, path)) : [];
  const isNew = (file: File) => !given.some(({ content }) => content.equals(file.content));
  const cluster = [...given, ...readCluster(configured, reading).filter(isNew)];
  return { cluster, config, kubernetesVersion: flags.kubernetesVersion };
}

function besideFile(file: string, path: string): string {
  return isAbsolute(path) ? path : join(dirname(file), path);
}

/** Each file comes once, however many of the paths lead to it. */
function readCluster(paths: string[], reading: Reading): File[] {
  const files = new Map<string, File>();
  for (const path of paths.map(normalize)) {
    const discovered = reading.stat(path)?.isDirectory();
    const found = discovered ? manifestsIn(path, reading) : [path];
    if (found.length === 0) throw new StartupError(`${path} holds no .yaml, .yml or .json file`);
    for (const file of found) {
      if (!files.has(file)) files.set(file, { file, content: reading.file(file), discovered });
    }
  }
  return [...files.values()];
}
