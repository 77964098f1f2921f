// Just enough of an API server to list and watch Nodes, and to fail as a real one can.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { createCertificate } from "../support/certificate.js";
import { folder, writeKubeconfig } from "./helpers.js";

export class StandInApi {
  nodes = [];
  /** The status with which to answer a path, whatever is asked. */
  failures = new Map();
  /** Each request for Nodes, as its query. */
  asked = [];
  /** The open watch of Nodes. */
  watch;
  kubeconfig;
  #version = 1;

  static async start(test) {
    const [api, { pem, keyFile }] = [new StandInApi(), await createCertificate(folder, "api")];
    const server = createServer({ cert: pem, key: readFileSync(keyFile) }, (...exchange) => api.#answer(...exchange));
    await once(server.listen(0, "127.0.0.1"), "listening");
    test.after(() => server.close().closeAllConnections());
    api.kubeconfig = writeKubeconfig(`https://127.0.0.1:${server.address().port}`, pem, "token");
    return api;
  }

  /** Sends an event down the watch, and gives its resource version. */
  emit(type, object) {
    const resourceVersion = String(++this.#version);
    const event = { type, object: { ...object, metadata: { ...object.metadata, resourceVersion } } };
    this.watch.write(`${JSON.stringify(event)}\n`);
    return resourceVersion;
  }

  #answer(request, response) {
    const { pathname, searchParams } = new URL(request.url, "https://127.0.0.1");
    const [query, isNodes] = [Object.fromEntries(searchParams), pathname === "/api/v1/nodes"];
    if (isNodes) this.asked.push(query);
    const status = this.failures.get(pathname) ?? (pathname.startsWith("/apis/") ? 404 : 200);
    response.writeHead(status);
    if (status !== 200) return response.end("{}");
    if (pathname === "/version") return response.end('{"gitVersion": "v1.34.3"}');
    if (query.watch) {
      if (isNodes) this.watch = response;
      return response.flushHeaders();
    }
    // One item a page, and without its type.
    const [all, at] = [isNodes ? this.nodes : [], Number(query.continue ?? 0)];
    const items = all.slice(at, at + 1).map(({ apiVersion, kind, ...item }) => item);
    const metadata = { resourceVersion: String(this.#version), continue: at + 1 < all.length ? String(at + 1) : "" };
    return response.end(JSON.stringify({ apiVersion: "v1", metadata, items }));
  }
}
