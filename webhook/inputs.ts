// Reads the files that the engine is made from, finding them as the command line tool does.
import { realpathSync } from "node:fs";
import path from "node:path";
import { createProjectReader, type SetupContents } from "willrun";
import type { Reading } from "./files.js";
import type { Flags } from "./flags.js";

export interface Inputs extends SetupContents {
  kubernetesVersion?: string;
}

export async function readInputs({ config, cluster, kubernetesVersion }: Flags, reading: Reading): Promise<Inputs> {
  const reader = await createProjectReader({
    path,
    stat: (file) => reading.stat(file),
    read: (file) => reading.bytes(file),
    list: (folder) => reading.list(folder),
    realPath: realpathSync,
  });
  return { ...reader.read({ config, cluster }), kubernetesVersion };
}
