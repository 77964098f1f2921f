// npm start [-- --port N] [--open]
import { parseArgs } from "node:util";
import { buildPackage, PAGE_CONFIG } from "../lib/outputs.js";
import { inRoot } from "../lib/paths.js";
import { TaskError } from "../lib/task.js";

export default async function start(args: string[]): Promise<void> {
  const { values } = parseArgs({ args, options: { port: { type: "string" }, open: { type: "boolean" } } });
  const port = Number(values.port ?? 5173);
  if (!Number.isInteger(port) || port < 0 || port > 65535) {
    throw new TaskError(`--port must be a number from 0 to 65535, not ${JSON.stringify(values.port)}`);
  }
  await buildPackage(true);

  const { createServer } = await import("vite");
  const server = await createServer({
    configFile: inRoot(PAGE_CONFIG),
    server: { host: "127.0.0.1", port, strictPort: values.port !== undefined, open: values.open ?? false },
  });
  try {
    await server.listen();
  } catch (error) {
    await server.close();
    throw new TaskError(`cannot serve the page: ${(error as Error).message}`);
  }
  server.printUrls();
}
