// Sends one review over and over. Node's HTTP client would cost more than the servers that it is to measure.
import { once } from "node:events";
import { connect } from "node:tls";

export interface Load {
  /** Of wall-clock time, for all the requests. */
  milliseconds: number;
  /** The time within which 99 of 100 were answered. */
  p99: number;
}

/** Each connection has one request in flight, as the API server's have. Every answer must allow the review. */
export async function sendReviews(
  server: { url: string; pem: string },
  review: string,
  { connections, requests }: { connections: number; requests: number },
): Promise<Load> {
  const { hostname: host, port } = new URL(server.url);
  const headers = [`host: ${host}`, "content-type: application/json", `content-length: ${Buffer.byteLength(review)}`];
  const request = Buffer.from(["POST /validate?timeout=10s HTTP/1.1", ...headers, "", review].join("\r\n"));
  const sockets = Array.from({ length: connections }, () =>
    connect({ host, port: Number(port), ca: server.pem }).setNoDelay(),
  );
  await Promise.all(sockets.map((socket) => once(socket, "secureConnect")));

  const latencies = new Float64Array(requests);
  let [sent, answered] = [0, 0];
  const began = performance.now();
  await new Promise<void>((resolve, reject) => {
    for (const socket of sockets) {
      let sentAt = 0;
      const send = (): void => {
        sentAt = performance.now();
        if (sent++ < requests) socket.write(request);
      };
      // An answer is small, and written at once, so it comes as one TLS record.
      socket.on("error", reject).on("data", (answer: Buffer) => {
        if (!answer.includes('"allowed":true')) reject(new Error(`the review was not allowed: ${answer}`));
        latencies[answered++] = performance.now() - sentAt;
        if (answered === requests) resolve();
        else send();
      });
      send();
    }
  }).finally(() => sockets.map((socket) => socket.destroy()));
  return { milliseconds: performance.now() - began, p99: latencies.sort()[Math.floor(requests * 0.99)] ?? Number.NaN };
}
