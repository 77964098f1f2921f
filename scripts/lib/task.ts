/** A failure whose message says all there is to say, so it is shown without a stack trace. */
export class TaskError extends Error {}

interface Task {
  default(args: string[]): void | Promise<void>;
}

/** Runs the default export of `scripts/tasks/<name>.ts`. */
export async function runTask([name, ...args]: string[]): Promise<void> {
  const task: Task = await import(`../tasks/${name}.js`);
  try {
    await task.default(args);
  } catch (error) {
    if (!(error instanceof TaskError || isUsageError(error))) throw error;
    console.error(`error: ${error.message}`);
    process.exitCode = error instanceof TaskError ? 1 : 2;
  }
}

function isUsageError(error: unknown): error is Error {
  return error instanceof Error && "code" in error && String(error.code).startsWith("ERR_PARSE_ARGS");
}

/** Says what is about to happen, on stderr so that a task's own output stays clean. */
export function announce(step: string): void {
  console.error(`> ${step}`);
}
