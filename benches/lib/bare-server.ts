// The least that an admission webhook in Node can do: parse the review, and allow it.
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";

const flag = (name: string): string => process.argv[process.argv.indexOf(name) + 1] ?? "";
const tls = { cert: readFileSync(flag("--tls-cert-file")), key: readFileSync(flag("--tls-private-key-file")) };

const server = createServer({ ...tls, keepAliveTimeout: 120_000 }, (request, response) => {
  if (request.url === "/metrics") {
    const { user, system } = process.cpuUsage();
    response.end(`process_cpu_seconds_total ${(user + system) / 1e6}\n`);
    return;
  }
  const chunks: Buffer[] = [];
  request.on("data", (chunk: Buffer) => chunks.push(chunk));
  request.on("end", () => {
    const { apiVersion, kind, request } = JSON.parse(Buffer.concat(chunks).toString());
    const body = JSON.stringify({ apiVersion, kind, response: { uid: request.uid, allowed: true } });
    response.writeHead(200, { "content-type": "application/json", "content-length": body.length }).end(body);
  });
});

server.listen(0, flag("--host"), () => {
  console.log(JSON.stringify({ message: "listening", port: (server.address() as AddressInfo).port }));
});
