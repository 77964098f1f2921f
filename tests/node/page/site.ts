// Serves the built page from a subfolder, and opens it in Chromium.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { extname } from "node:path";
import { after, before, describe, it } from "node:test";
import { type Browser, type BrowserContextOptions, chromium } from "playwright-core";
import { inRoot } from "../../../scripts/lib/paths.js";
import { requireProgram, skipWithout } from "../support/programs.js";
import { Visitor } from "./visitor.js";

const FOLDER = "/tools/will-run/";
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export type Journey = (
  name: string,
  steps: (visitor: Visitor) => Promise<void>,
  device?: BrowserContextOptions,
) => void;

async function serve(): Promise<Server> {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://127.0.0.1");
    const file = pathname.slice(FOLDER.length) || "index.html";
    const body = pathname.startsWith(FOLDER) && (await readFile(inRoot("www/dist", file)).catch(() => false));
    if (body) response.writeHead(200, { "content-type": TYPES[extname(file)] }).end(body);
    else response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

/** Each journey gets a fresh page, and fails on a console error, a breach of the policy or an outside request. */
export async function describePage(title: string, journeys: (journey: Journey) => void): Promise<void> {
  describe(title, { skip: await skipWithout("chromium") }, () => {
    let server: Server;
    let browser: Browser;
    before(async () => {
      server = await serve();
      browser = await chromium.launch({ executablePath: await requireProgram("chromium") });
    });
    after(async () => {
      await browser?.close();
      server?.close();
    });

    journeys((name, steps, device) =>
      it(name, async (test) => {
        const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}${FOLDER}`;
        const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...device });
        test.after(() => page.close());
        const complaints = [];
        page.on("pageerror", (error) => complaints.push(error.message));
        page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
        page.on("request", (request) => request.url().startsWith(address) || complaints.push(request.url()));
        await page.goto(address);
        await page.getByRole("main").waitFor();
        await steps(new Visitor(page));
        assert.deepEqual(complaints, []);
      }),
    );
  });
}
