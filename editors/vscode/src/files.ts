// Finds and reads a config and its cluster facts.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { workspace } from "vscode";
import type { NamedContent } from "willrun";

export const CONFIG_NAME = ".willrun.yaml";

/** The folders that are searched for the config, nearest first. If there is one, it lies in the last. */
export function searchedFolders(folder: string): string[] {
  const isLast = existsSync(join(folder, CONFIG_NAME)) || dirname(folder) === folder;
  return isLast ? [folder] : [folder, ...searchedFolders(dirname(folder))];
}

export function readFile(path: string): NamedContent {
  const file = workspace.asRelativePath(path);
  const found = statSync(path, { throwIfNoEntry: false });
  // A device or a pipe would hang every extension.
  if (!found?.isFile()) throw new Error(`cannot read ${file}: ${found ? "it is not a file" : "no such file"}`);
  return { file, content: readFileSync(path) };
}

/** Each file comes once, however many of the paths lead to it. */
export function readCluster(paths: string[]): NamedContent[] {
  const files = paths.flatMap((path) => {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return readFile(path);
    const found = manifestsUnder(path);
    if (found.length === 0) throw new Error(`${path} holds no YAML or JSON with cluster facts`);
    return found.map((file) => ({ ...readFile(file), discovered: true }));
  });
  return files.filter(({ file }, index) => files.findIndex((first) => first.file === file) === index);
}

function manifestsUnder(folder: string): string[] {
  const visible = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !name.startsWith("."));
  const paths = visible.map((entry) => ({ path: join(folder, entry.name), isFolder: entry.isDirectory() }));
  paths.sort((a, b) => (a.path < b.path ? -1 : 1));
  return paths.flatMap(({ path, isFolder }) =>
    isFolder ? manifestsUnder(path) : /\.(ya?ml|json)$/i.test(path) ? path : [],
  );
}
