import { spawnSync } from "node:child_process";
import { root } from "../../../scripts/lib/paths.js";
import { findCli } from "./programs.js";

export interface Outcome {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Runs the command line tool in the checkout, or in `cwd`. */
export function willrun(args: string[], { input = "", cwd = root, path = process.env.PATH } = {}): Outcome {
  const { error, status, stdout, stderr } = spawnSync(findCli(), args, {
    input,
    cwd,
    env: { ...process.env, PATH: path },
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (error && status === null) throw error;
  return { status, stdout, stderr };
}

/** What `check` or `plan` prints with `--format json`. Findings are no failure here; a refused run is. */
export function willrunJson(args: string[], options: { input?: string; cwd?: string } = {}) {
  const { status, stdout, stderr } = willrun([...args, "--format", "json"], options);
  if (status !== 0 && status !== 1) throw new Error(`willrun ${args.join(" ")} ended with ${status}: ${stderr}`);
  return JSON.parse(stdout);
}
