// Carries bytes between HTTPS and the engine. Every decision about a review is the engine's.
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer, type Server } from "node:https";
import { type Engine, ReviewError } from "willrun";
import { log } from "./log.js";

const MAX_BODY_BYTES = 8 * 1024 * 1024;

/** The API server itself gives up after 30 seconds at most. */
const REQUEST_TIMEOUT_MS = 30_000;

/** Longer than the 90 seconds for which the API server keeps an idle connection, so it never reuses a closing one. */
const KEEP_ALIVE_MS = 120_000;

export function createWebhookServer(engine: Engine, tls: { cert: Buffer; key: Buffer }): Server {
  const timeouts = {
    handshakeTimeout: REQUEST_TIMEOUT_MS,
    headersTimeout: REQUEST_TIMEOUT_MS,
    requestTimeout: REQUEST_TIMEOUT_MS,
    keepAliveTimeout: KEEP_ALIVE_MS,
  };
  return createServer({ ...tls, ...timeouts }, (request, response) => route(engine, request, response));
}

function route(engine: Engine, request: IncomingMessage, response: ServerResponse): void {
  const path = request.url?.split("?", 1)[0];
  if (path === "/healthz") {
    sendText(response, 200, "ok");
  } else if (path !== "/validate") {
    sendText(response, 404, "Not found: reviews go to /validate");
  } else if (request.method !== "POST") {
    sendText(response.setHeader("allow", "POST"), 405, "POST an AdmissionReview to /validate");
  } else {
    readBody(request, response, (body) => review(engine, body, response));
  }
}

function readBody(request: IncomingMessage, response: ServerResponse, onBody: (body: Buffer) => void): void {
  const chunks: Buffer[] = [];
  let size = 0;
  request.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) {
      chunks.push(chunk);
    } else if (!response.headersSent) {
      // The rest is read and dropped: closing now could reset the connection before the client reads this.
      chunks.length = 0;
      sendText(response, 413, `A review may be ${MAX_BODY_BYTES} bytes at most`);
    }
  });
  request.on("end", () => {
    if (size <= MAX_BODY_BYTES) onBody(Buffer.concat(chunks, size));
  });
}

function review(engine: Engine, body: Buffer, response: ServerResponse): void {
  try {
    send(response, 200, "application/json", engine.review(body));
  } catch (error) {
    if (error instanceof ReviewError) {
      sendText(response, 400, error.message);
      return;
    }
    // The API server answers a 500 by the webhook's failurePolicy.
    log("error", "review failed", { cause: String(error) });
    sendText(response, 500, "willrun could not judge this request; its log has the cause");
  }
}

function sendText(response: ServerResponse, status: number, line: string): void {
  send(response.setHeader("x-content-type-options", "nosniff"), status, "text/plain; charset=utf-8", `${line}\n`);
}

function send(response: ServerResponse, status: number, type: string, body: string): void {
  response.writeHead(status, { "content-type": type, "content-length": Buffer.byteLength(body) }).end(body);
}
