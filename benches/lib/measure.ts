// Everything is CPU time, user and system over all threads, which other work on the machine hardly disturbs.
import { spawnSync } from "node:child_process";
import { requireProgram } from "../../scripts/lib/programs.js";

/** A program and its arguments. */
export type Command = [program: string, ...args: string[]];

/** The median of each side's samples. The sides take turns, so that a change in load touches both. */
export function inTurns(rounds: number, ours: () => number, theirs: () => number): [number, number] {
  const samples = Array.from({ length: rounds }, () => [ours(), theirs()] as const);
  return [median(samples.map(([our]) => our)), median(samples.map(([, their]) => their))];
}

export function median(values: number[]): number {
  return values.sort((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** Microseconds of CPU for one call, averaged over a batch. */
export function callMicroseconds(calls: number, work: () => unknown): number {
  const before = process.cpuUsage();
  for (let call = 0; call < calls; call++) work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / calls;
}

// Status 1 means findings, to willrun and its peers alike.
const TIMED_LOOP = `
  TIMEFORMAT='%3U %3S'
  runs=$1
  shift
  time for ((run = 0; run < runs; run++)); do "$@" >/dev/null 2>&1; (($? <= 1)) || exit; done`;

/** Milliseconds of CPU for one run of a command, averaged over a batch because the clock counts whole ones. */
export function commandMilliseconds(command: Command, cwd: string, runs = 1): number {
  const report = lastLineOfStderr(["bash", "-c", TIMED_LOOP, "bash", String(runs), ...command], cwd);
  const [user, system] = report.split(" ");
  return positive(((Number(user) + Number(system)) * 1000) / runs, command);
}

/** The command's peak resident memory. */
export async function peakMegabytes(command: Command, cwd: string): Promise<number> {
  const kibibytes = lastLineOfStderr([await requireProgram("time"), "--format=%M", ...command], cwd);
  return positive((Number(kibibytes) * 1024) / 1e6, command);
}

function lastLineOfStderr([program, ...args]: Command, cwd: string): string {
  const { stderr } = spawnSync(program, args, {
    cwd,
    env: { ...process.env, LC_ALL: "C" },
    stdio: ["ignore", "ignore", "pipe"],
    encoding: "utf8",
  });
  return stderr.trim().split("\n").at(-1) ?? "";
}

function positive(figure: number, command: Command): number {
  if (figure > 0) return figure;
  throw new Error(`\`${command.join(" ")}\` failed while it was being measured`);
}
