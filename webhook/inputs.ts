// Reads the files that the engine is made from, finding them as the command line tool does.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, normalize } from "node:path";
import { clusterPaths, createEngine, type Engine, type NamedContent } from "willrun";
import { type Flags, StartupError } from "./flags.js";

interface ClusterFile extends NamedContent {
  content: Buffer;
}

export async function loadEngine({ cluster, config: configFile, kubernetesVersion }: Flags): Promise<Engine> {
  const config = configFile === undefined ? undefined : { file: configFile, content: readFile(configFile) };
  const given = readCluster(cluster);
  const configured = config ? (await clusterPaths(config)).map((path) => besideFile(config.file, path)) : [];
  const more = readCluster(configured).filter((file) => !given.some(({ content }) => content.equals(file.content)));
  return createEngine({ cluster: [...given, ...more], config, kubernetesVersion });
}

export function readFile(path: string): Buffer {
  return reading(path, () => readFileSync(path));
}

function besideFile(file: string, path: string): string {
  return isAbsolute(path) ? path : join(dirname(file), path);
}

/** Each file comes once, however many of the paths lead to it. */
function readCluster(paths: string[]): ClusterFile[] {
  const files = new Map<string, ClusterFile>();
  for (const path of paths.map(normalize)) {
    const discovered = reading(path, () => statSync(path).isDirectory());
    const found = discovered ? manifestsIn(path) : [path];
    if (found.length === 0) throw new StartupError(`${path} holds no .yaml, .yml or .json file`);
    for (const file of found) {
      if (!files.has(file)) files.set(file, { file, content: readFile(file), discovered });
    }
  }
  return [...files.values()];
}

/** Hidden names are passed over: a mounted ConfigMap keeps each file a second time, under `..data`. */
function manifestsIn(folder: string): string[] {
  return reading(folder, () => readdirSync(folder, { withFileTypes: true }))
    .filter(({ name }) => !name.startsWith("."))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return manifestsIn(path);
      return /\.(ya?ml|json)$/i.test(entry.name) ? [path] : [];
    });
}

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new StartupError(`cannot read ${path}: ${(error as Error).message}`);
  }
}
