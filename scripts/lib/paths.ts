import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** The checkout. */
export const root = fileURLToPath(new URL("../..", import.meta.url));

/** Where downloaded tools live. Every checkout shares it. */
export const cacheDir = resolve(
  process.env.WILLRUN_CACHE_DIR || join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "willrun"),
);

export const targetDir = resolve(root, process.env.CARGO_TARGET_DIR || "target");

export function inRoot(...parts: string[]): string {
  return resolve(root, ...parts);
}

/** The file itself, or every file under the folder, in a fixed order. A missing path has none. */
export function filesUnder(path: string): string[] {
  if (!existsSync(path)) return [];
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesUnder(join(path, name)));
}
