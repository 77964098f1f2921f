import { spawnSync } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { inRoot, root } from "./paths.js";
import { TaskError } from "./task.js";

export type Environment = Record<string, string>;

/** Runs a program in the checkout, showing its output, and throws if it fails. */
export function run(program: string, args: string[], env: Environment = {}): void {
  const { error, status, signal } = spawnSync(program, args, {
    cwd: root,
    env: { ...process.env, ...env },
    stdio: ["ignore", "inherit", "inherit"],
  });
  if (status === 0) return;
  const cause = error?.message ?? (signal ? `killed by ${signal}` : `exit status ${status}`);
  throw new TaskError(`\`${basename(program)} ${args.join(" ")}\` failed: ${cause}`);
}

/** Runs a program that an npm dependency provides. */
export function runNpmTool(name: string, args: string[]): void {
  run(inRoot("node_modules/.bin", name), args);
}

/** What a program prints, or `undefined` if it is missing or fails. */
export function outputOf(program: string, args: string[]): string | undefined {
  const { status, stdout } = spawnSync(program, args, { cwd: root, encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

/** Every executable of that name on PATH, in order. */
export function onPath(name: string): string[] {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, name)).filter(isExecutable);
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
