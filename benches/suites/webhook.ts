// The webhook under load, against a bare Node HTTPS server that parses the same review and allows it.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { buildWebhook } from "../../scripts/lib/outputs.js";
import { inRoot } from "../../scripts/lib/paths.js";
import { creationReview, job, nodeWith } from "../../tests/node/support/jobs.js";
import { startWebhook, type Webhook } from "../../tests/node/support/webhook.js";
import { typicalJob } from "../lib/inputs.js";
import { sendReviews } from "../lib/load.js";
import { median } from "../lib/measure.js";
import type { Context, Row } from "../lib/suite.js";

const CONNECTIONS = 16;
const ROUNDS = 10;
const ROUND_REVIEWS = 20_000;
const PEER = "bare Node HTTPS";

interface Round {
  wall: number;
  cpu: number;
  p99: number;
  megabytes: number;
  /** Less the young generation, which V8 enlarges in steps up to a fixed size, whatever is kept. */
  lasting: number;
}

export default async function webhook({ buildPackage, scratch }: Context): Promise<Row[]> {
  await buildPackage();
  await buildWebhook();
  const nodes = join(scratch, "nodes.json");
  writeFileSync(nodes, nodeList(100));
  const servers: Webhook[] = [];
  try {
    const bare = { program: inRoot("benches/lib/bare-server.ts"), nodeFlags: ["--import", "tsx"] };
    servers.push(await startWebhook(["--cluster", nodes]));
    servers.push(await startWebhook([], bare));
    return await compare(...(servers as [Webhook, Webhook]));
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
}

async function compare(ours: Webhook, bare: Webhook): Promise<Row[]> {
  const { text } = await ours.request("POST", "/validate", creationReview(job({ gpus: 9 })));
  assert.equal(JSON.parse(text).response.allowed, false, "the webhook does not judge by its Nodes");

  const review = creationReview(load(readFileSync(typicalJob, "utf8")) as object);
  const rounds: [Round, Round][] = [];
  for (let count = 0; count <= ROUNDS; count++) rounds.push([await round(ours, review), await round(bare, review)]);
  const [warmUp, ...measured] = rounds;
  const sides = (figure: keyof Round) => ({
    ours: median(measured.map(([our]) => our[figure])),
    peer: { name: PEER, value: median(measured.map(([, their]) => their[figure])) },
  });
  const peak = Math.max(...rounds.map(([our]) => our.megabytes));
  const growth = Math.max(...rounds.map(([our]) => our.lasting)) - (warmUp?.[0].lasting ?? 0);
  return [
    { work: "Webhook under load, wall time a review", unit: "µs", ...sides("wall"), required: 0.6 },
    { work: "Webhook under load, CPU a review", unit: "µs", ...sides("cpu") },
    { work: "Webhook under load, p99 wall time", unit: "ms", ...sides("p99"), required: 0.5 },
    { work: "Webhook's memory, 200,000 reviews", unit: "MB", ours: peak, required: 150 },
    { work: "Its growth, young generation aside", unit: "MB", ours: growth, required: 15 },
  ];
}

async function round(server: Webhook, review: string): Promise<Round> {
  const before = await server.metric("process_cpu_seconds_total");
  const { milliseconds, p99 } = await sendReviews(server, review, {
    connections: CONNECTIONS,
    requests: ROUND_REVIEWS,
  });
  const megabytes = (await server.metric("process_resident_memory_bytes")) / 1e6;
  return {
    wall: (milliseconds * 1000) / ROUND_REVIEWS,
    cpu: (((await server.metric("process_cpu_seconds_total")) - before) * 1e6) / ROUND_REVIEWS,
    p99,
    megabytes,
    lasting: megabytes - (await server.metric('nodejs_heap_space_size_total_bytes{space="new"}')) / 1e6,
  };
}

function nodeList(count: number): string {
  const items = Array.from({ length: count }, (_, index) => ({ ...nodeWith(8), metadata: { name: `gpu-${index}` } }));
  return JSON.stringify({ apiVersion: "v1", kind: "List", items });
}
