import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { cacheDir } from "./paths.js";
import { announce } from "./task.js";

const MARKER = ".complete";

/** The cache's folder of that name, if it was ever filled to the end. */
export function findCached(name: string): string | undefined {
  const folder = join(cacheDir, name);
  return existsSync(join(folder, MARKER)) ? folder : undefined;
}

/** The cache's folder of that name, which `fill` makes on first use. An interrupted fill starts again. */
export async function cached(name: string, fill: (folder: string) => void): Promise<string> {
  const folder = join(cacheDir, name);
  if (findCached(name)) return folder;

  mkdirSync(cacheDir, { recursive: true });
  const lock = `${folder}.lock`;
  await acquire(lock);
  try {
    if (findCached(name)) return folder;
    // Filled in place rather than renamed, since a conda environment cannot be moved.
    rmSync(folder, { recursive: true, force: true });
    fill(folder);
    writeFileSync(join(folder, MARKER), "");
    return folder;
  } finally {
    rmSync(lock, { force: true });
  }
}

async function acquire(lock: string): Promise<void> {
  for (let attempt = 0; ; attempt++) {
    try {
      writeFileSync(lock, String(process.pid), { flag: "wx" });
      return;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
    if (attempt === 1) announce(`Waiting for the process that holds ${lock}`);
    await setTimeout(500);
    if (isAbandoned(lock)) rmSync(lock, { force: true });
  }
}

function isAbandoned(lock: string): boolean {
  try {
    process.kill(Number(readFileSync(lock, "utf8")), 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
