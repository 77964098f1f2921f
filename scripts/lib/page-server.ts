// Serves the built page from a subfolder on loopback, for the tests and the benchmark.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname } from "node:path";
import { inRoot } from "./paths.js";

const FOLDER = "/tools/will-run/";
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export interface PageServer {
  address: string;
  close(): void;
}

export async function servePage(): Promise<PageServer> {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://127.0.0.1");
    const file = pathname.slice(FOLDER.length) || "index.html";
    const body = pathname.startsWith(FOLDER) && (await readFile(inRoot("www/dist", file)).catch(() => false));
    if (body) response.writeHead(200, { "content-type": TYPES[extname(file)] ?? "text/plain" }).end(body);
    else response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    address: `http://127.0.0.1:${(server.address() as AddressInfo).port}${FOLDER}`,
    close: () => server.close(),
  };
}
