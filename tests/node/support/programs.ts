import { existsSync } from "node:fs";
import { join } from "node:path";
import { targetDir } from "../../../scripts/lib/paths.js";
import { type ProgramName, requireProgram } from "../../../scripts/lib/programs.js";
import { TaskError } from "../../../scripts/lib/task.js";

export { requireProgram };

/**
 * The `skip` option for tests that need outside programs: `false`, or why one cannot be had.
 * Under CI=true it throws instead.
 *
 *     describe("…", { skip: await skipWithout("chromium") }, …)
 */
export async function skipWithout(...programs: ProgramName[]): Promise<string | false> {
  try {
    for (const program of programs) await requireProgram(program);
    return false;
  } catch (error) {
    if (!(error instanceof TaskError) || process.env.CI === "true") throw error;
    return error.message;
  }
}

/** The command line tool: WILLRUN_BIN, or else the debug build, or else the release build. */
export function findCli(): string {
  const built = ["debug", "release"].map((profile) => join(targetDir, profile, "willrun")).find(existsSync);
  const cli = process.env.WILLRUN_BIN || built;
  if (!cli) throw new Error("willrun is not built: run `cargo build`, or set WILLRUN_BIN");
  return cli;
}
