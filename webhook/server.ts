// Carries bytes between HTTPS and the engine. Every decision about a review is the engine's.
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer, type Server } from "node:https";
import type { AddressInfo } from "node:net";
import type { SecureContextOptions, TLSSocket } from "node:tls";
import { type Decision, ReviewError } from "willrun";
import { type Flags, StartupError } from "./flags.js";
import type { Judge } from "./judge.js";
import { causeOf, log } from "./log.js";
import { countDecision, countRefusal, type Refusal, register } from "./metrics.js";
import { clientCheck } from "./tls.js";

const MAX_BODY_BYTES = 8 * 1024 * 1024;

/** Longer than the 90 seconds for which the API server keeps an idle connection, so it never reuses a closing one. */
const KEEP_ALIVE_MS = 120_000;

/** The API server answers each of these by the webhook's failurePolicy. */
const STATUS_OF: Record<Refusal, number> = { malformed: 400, unauthenticated: 403, "too-large": 413, failed: 500 };

export class WebhookServer {
  readonly #judge: Judge;
  readonly #flags: Flags;
  readonly #server: Server;
  readonly #isTrusted: (socket: TLSSocket) => boolean;
  #isDraining = false;

  constructor(judge: Judge, flags: Flags) {
    this.#judge = judge;
    this.#flags = flags;
    this.#isTrusted = clientCheck(flags);
    const options = {
      requestCert: flags.clientCaFile !== undefined,
      rejectUnauthorized: false,
      handshakeTimeout: flags.requestTimeoutMs,
      headersTimeout: flags.requestTimeoutMs,
      requestTimeout: flags.requestTimeoutMs,
      connectionsCheckingInterval: 1000,
      keepAliveTimeout: KEEP_ALIVE_MS,
    };
    this.#server = createServer(options, (request, response) => this.#route(request, response));
  }

  /** Open connections go on under the old ones. */
  useCredentials(options: SecureContextOptions): void {
    this.#server.setSecureContext(options);
  }

  async listen(): Promise<AddressInfo> {
    const { host, port } = this.#flags;
    try {
      await once(this.#server.listen(port, host), "listening");
    } catch (error) {
      throw new StartupError(`cannot listen on ${host} port ${port}: ${causeOf(error)}`);
    }
    this.#server.on("error", (error) => log("error", "cannot accept a connection", { cause: causeOf(error) }));
    return this.#server.address() as AddressInfo;
  }

  /** Takes no new connection, and resolves once the requests in flight are answered or out of time. */
  drain(): Promise<void> {
    this.#isDraining = true;
    return new Promise((resolve) => {
      this.#server.close(() => resolve());
      // A closed server no longer times its clients out.
      setTimeout(resolve, this.#flags.requestTimeoutMs).unref();
    });
  }

  #route(request: IncomingMessage, response: ServerResponse): void {
    switch (request.url?.split("?", 1)[0]) {
      case "/validate":
        this.#receive(request, response);
        break;
      case "/healthz":
        this.#sendText(response, 200, "ok");
        break;
      case "/readyz":
        if (this.#isDraining) this.#sendText(response, 503, "stopping");
        else if (this.#judge.isReady) this.#sendText(response, 200, "ok");
        else this.#sendText(response, 503, "waiting for the cluster's facts");
        break;
      case "/metrics":
        register.metrics().then(
          (text) => this.#send(response, 200, register.contentType, text),
          (error) => this.#sendText(response, 500, causeOf(error)),
        );
        break;
      default:
        this.#sendText(response, 404, "Not found: reviews go to /validate");
    }
  }

  #receive(request: IncomingMessage, response: ServerResponse): void {
    if (request.method !== "POST") {
      this.#sendText(response.setHeader("allow", "POST"), 405, "POST an AdmissionReview to /validate");
    } else if (!this.#isTrusted(request.socket as TLSSocket)) {
      this.#refuse(response, "unauthenticated", "Reviews are taken only with a trusted client certificate");
    } else {
      readBody(
        request,
        (body) => void this.#review(body, response),
        () => this.#refuse(response, "too-large", `A review may be ${MAX_BODY_BYTES} bytes at most`),
      );
    }
  }

  async #review(body: Buffer, response: ServerResponse): Promise<void> {
    const began = performance.now();
    let decision: Decision;
    try {
      await endOfTurn();
      decision = await this.#judge.decide(body);
    } catch (error) {
      if (error instanceof ReviewError) return this.#refuse(response, "malformed", error.message);
      log("error", "review failed", { cause: String(error) });
      return this.#refuse(response, "failed", "willrun could not judge this request; its log has the cause");
    }
    countDecision(decision, (performance.now() - began) / 1000);
    this.#send(response, 200, "application/json", decision.response);
    if (decision.subject) log("info", "review", { outcome: decision.outcome, ...decision.subject });
  }

  #refuse(response: ServerResponse, refusal: Refusal, line: string): void {
    countRefusal(refusal);
    this.#sendText(response, STATUS_OF[refusal], line);
  }

  #sendText(response: ServerResponse, status: number, line: string): void {
    response.setHeader("x-content-type-options", "nosniff");
    this.#send(response, status, "text/plain; charset=utf-8", `${line}\n`);
  }

  #send(response: ServerResponse, status: number, type: string, body: string): void {
    if (this.#isDraining) response.setHeader("connection", "close");
    response.writeHead(status, { "content-type": type, "content-length": Buffer.byteLength(body) }).end(body);
  }
}

let turn: Promise<void> | undefined;

/**
 * Reviews that came together are judged one after another, and only then answered. Going back and forth between
 * TLS and the engine would drive each out of the processor's caches, and cost half as much again.
 */
function endOfTurn(): Promise<void> {
  turn ??= new Promise((resolve) => {
    setImmediate(() => {
      turn = undefined;
      resolve();
    });
  });
  return turn;
}

function readBody(request: IncomingMessage, onBody: (body: Buffer) => void, onTooLarge: () => void): void {
  const chunks: Buffer[] = [];
  let size = 0;
  request.on("data", (chunk: Buffer) => {
    // The rest of an oversized body is read and dropped: closing could reset the connection before the answer is read.
    if (size > MAX_BODY_BYTES) return;
    size += chunk.length;
    chunks.push(chunk);
    if (size > MAX_BODY_BYTES) {
      chunks.length = 0;
      onTooLarge();
    }
  });
  request.on("end", () => {
    if (size <= MAX_BODY_BYTES) onBody((chunks.length === 1 && chunks[0]) || Buffer.concat(chunks, size));
  });
}
