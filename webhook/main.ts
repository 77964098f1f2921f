#!/usr/bin/env node
import { once } from "node:events";
import type { Server } from "node:https";
import type { AddressInfo } from "node:net";
import { type Engine, SetupError } from "willrun";
import { type Flags, parseFlags, StartupError, USAGE } from "./flags.js";
import { loadEngine, readFile } from "./inputs.js";
import { log } from "./log.js";
import { createWebhookServer } from "./server.js";

async function serve(flags: Flags): Promise<void> {
  const server = secureServer(await loadEngine(flags), flags);
  try {
    await once(server.listen(flags.port, flags.host), "listening");
  } catch (error) {
    throw new StartupError(`cannot listen on ${flags.host} port ${flags.port}: ${(error as Error).message}`);
  }
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => drain(server, signal));
  const { address, port } = server.address() as AddressInfo;
  log("info", "listening", { host: address, port });
}

function secureServer(engine: Engine, { certFile, keyFile }: Flags): Server {
  const tls = { cert: readFile(certFile), key: readFile(keyFile) };
  try {
    return createWebhookServer(engine, tls);
  } catch (error) {
    throw new StartupError(`${certFile} and ${keyFile} are not a certificate and its key: ${(error as Error).message}`);
  }
}

/** Answers the requests in flight, and lets the process end. */
function drain(server: Server, signal: string): void {
  log("info", "stopping", { signal });
  server.close();
  // A connection that was busy just now would otherwise stay open for its whole keep-alive time.
  setInterval(() => server.closeIdleConnections(), 100).unref();
}

try {
  const flags = parseFlags(process.argv.slice(2));
  if (flags === "help") console.log(USAGE);
  else await serve(flags);
} catch (error) {
  if (!(error instanceof StartupError || error instanceof SetupError)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 2;
}
