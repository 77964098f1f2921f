import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { filesUnder, inRoot, root, targetDir } from "./paths.js";
import { announce } from "./task.js";

/** A hash of the names and contents of files and folders in the checkout. */
export function fingerprint(paths: string[]): string {
  const hash = createHash("sha256");
  for (const file of paths.flatMap((path) => filesUnder(inRoot(path)))) {
    const content = readFileSync(file);
    hash.update(`${relative(root, file)}\0${content.length}\0`).update(content);
  }
  return hash.digest("hex").slice(0, 16);
}

export interface Step {
  name: string;
  inputs: string[];
  outputs: string[];
  /** A quick build never stands in for a full one, but a full one does for a quick one. */
  quick?: boolean;
  build(): void | Promise<void>;
}

/** Runs a build step, unless its inputs and outputs are as they were after it last ran. */
export async function buildIfStale({ name, inputs, outputs, quick = false, build }: Step): Promise<void> {
  const stampFile = join(targetDir, "stamps", name.replaceAll(" ", "-"));
  const source = fingerprint([...inputs, "scripts/lib"]);
  const stamp = (isQuick: boolean): string => `${isQuick ? "quick" : "full"} ${source} ${fingerprint(outputs)}`;
  const last = existsSync(stampFile) ? readFileSync(stampFile, "utf8") : undefined;
  if (last === stamp(false) || (quick && last === stamp(true))) return;

  announce(`Building the ${name}${quick ? " (quick)" : ""}`);
  rmSync(stampFile, { force: true });
  await build();
  mkdirSync(dirname(stampFile), { recursive: true });
  writeFileSync(stampFile, stamp(quick));
}
