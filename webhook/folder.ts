// Finds the manifests in a folder, just as the command line tool does.
import type { Dirent, Stats } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import ignore, { type Ignore } from "ignore";

/** Any file of the first kind outranks all of the second. Within a kind the nearest wins. */
const IGNORE_FILES = [".ignore", ".gitignore", ".git/info/exclude"];

/** The VS Code extension reads its folders through this too. */
export interface Reading {
  stat(path: string): Stats | undefined;
  file(path: string): Buffer;
  folder(path: string): Dirent[];
}

interface IgnoreFile {
  name: string;
  folder: string;
  patterns: Ignore;
}

/** Hidden names are passed over: a mounted ConfigMap keeps each file a second time, under `..data`. */
export function manifestsIn(folder: string, reading: Reading): string[] {
  const walk = (here: string, outer: IgnoreFile[]): string[] => {
    const inForce = [...ignoreFilesIn(resolve(here), reading), ...outer];
    const entries = reading.folder(here).sort((a, b) => (a.name < b.name ? -1 : 1));
    return entries.flatMap((entry) => {
      const path = join(here, entry.name);
      if (isIgnored(path, entry.isDirectory(), inForce) ?? entry.name.startsWith(".")) return [];
      if (entry.isDirectory()) return walk(path, inForce);
      return /.\.(ya?ml|json)$/i.test(entry.name) && reading.stat(path)?.isFile() ? [path] : [];
    });
  };
  const inherited = foldersAbove(resolve(folder)).flatMap((above) => ignoreFilesIn(above, reading));
  return walk(folder, inherited);
}

function foldersAbove(path: string): string[] {
  return dirname(path) === path ? [] : [dirname(path), ...foldersAbove(dirname(path))];
}

function ignoreFilesIn(folder: string, reading: Reading): IgnoreFile[] {
  return IGNORE_FILES.filter((name) => reading.stat(join(folder, name))?.isFile()).map((name) => {
    const patterns = ignore({ ignorecase: false }).add(reading.file(join(folder, name)).toString());
    return { name, folder, patterns };
  });
}

/** Nothing if no pattern speaks of it. */
function isIgnored(path: string, isFolder: boolean, inForce: IgnoreFile[]): boolean | undefined {
  for (const { folder, patterns } of IGNORE_FILES.flatMap((name) => inForce.filter((file) => file.name === name))) {
    const steps = relative(folder, path).split(sep);
    // Every folder on the way has passed already, or was asked for by name, so only the last step may count.
    const way = steps.slice(0, -1).map((_, last) => `!/${escaped(steps.slice(0, last + 1).join("/"))}/`);
    const { ignored, unignored } = ignore({ ignorecase: false, allowRelativePaths: true })
      .add(patterns)
      .add(way)
      .test(steps.join("/") + (isFolder ? "/" : ""));
    if (ignored || unignored) return ignored;
  }
  return undefined;
}

function escaped(path: string): string {
  return path.replace(/[\\*?[\]]/g, "\\$&");
}
