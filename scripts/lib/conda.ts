import { join } from "node:path";
import { cached, findCached } from "./cache.js";
import { onPath, run } from "./process.js";
import { announce, TaskError } from "./task.js";

/** Packages that are installed together. The name holds their version, so a new version gets a new folder. */
export interface CondaEnvironment {
  name: string;
  packages: string[];
}

/** The environment's `bin` folder, if it is already installed. */
export function findCondaBin({ name }: CondaEnvironment): string | undefined {
  const folder = findCached(name);
  return folder && join(folder, "bin");
}

export function findCondaTool(): string | undefined {
  return ["micromamba", "mamba", "conda"].flatMap(onPath)[0];
}

/** The environment's `bin` folder, installing it on first use. */
export async function installCondaBin({ name, packages }: CondaEnvironment): Promise<string> {
  const installed = await cached(name, (folder) => {
    const conda = findCondaTool();
    if (!conda) throw new TaskError(`there is no micromamba, mamba or conda to install ${packages.join(", ")} with`);
    announce(`Installing ${packages.join(", ")} into ${folder}`);
    run(conda, ["create", "--yes", "--quiet", "-p", folder, "--override-channels", "-c", "conda-forge", ...packages]);
  });
  return join(installed, "bin");
}
