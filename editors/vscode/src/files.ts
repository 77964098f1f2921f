// Finds and reads a config and its cluster facts.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { workspace } from "vscode";
import type { NamedContent } from "willrun";
import { manifestsIn, type Reading } from "../../../webhook/folder.js";

export const CONFIG_NAME = ".willrun.yaml";

const DISK: Reading = {
  stat: (path) => (existsSync(path) ? statSync(path) : undefined),
  file: (path) => readFileSync(path),
  folder: (path) => readdirSync(path, { withFileTypes: true }),
};

/** The folders that are searched for the config, nearest first. If there is one, it lies in the last. */
export function searchedFolders(folder: string): string[] {
  const isLast = existsSync(join(folder, CONFIG_NAME)) || dirname(folder) === folder;
  return isLast ? [folder] : [folder, ...searchedFolders(dirname(folder))];
}

export function readFile(path: string): NamedContent {
  const file = workspace.asRelativePath(path);
  const found = DISK.stat(path);
  // A device or a pipe would hang every extension.
  if (!found?.isFile()) throw new Error(`cannot read ${file}: ${found ? "it is not a file" : "no such file"}`);
  return { file, content: readFileSync(path) };
}

/** Each file comes once, however many of the paths lead to it. */
export function readCluster(paths: string[]): NamedContent[] {
  const files = paths.flatMap((path) => {
    if (!DISK.stat(path)?.isDirectory()) return readFile(path);
    const found = manifestsIn(path, DISK);
    if (found.length === 0) throw new Error(`${path} holds no YAML or JSON with cluster facts`);
    return found.map((file) => ({ ...readFile(file), discovered: true }));
  });
  return files.filter(({ file }, index) => files.findIndex((first) => first.file === file) === index);
}
