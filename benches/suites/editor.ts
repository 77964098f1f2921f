// `willrun lsp` against yaml-language-server, which has the RayCluster schema in a local file and downloads nothing.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { cached } from "../../scripts/lib/cache.js";
import { run } from "../../scripts/lib/process.js";
import { TaskError } from "../../scripts/lib/task.js";
import { rayClusterSchema, typicalJob } from "../lib/inputs.js";
import { LanguageServer } from "../lib/language-server.js";
import { type Command, median } from "../lib/measure.js";
import type { Context, Row } from "../lib/suite.js";

/** The newest that runs on Node 20. */
const PEER = { name: "yaml-language-server", version: "1.25.0" };
const ROUNDS = 5;
const [WARMING_EDITS, EDITS] = [10, 20];

type Figures = Record<"firstWait" | "firstCpu" | "editCpu" | "memory", number>;

export default async function editor({ cli, rayCrd, scratch }: Context): Promise<Row[]> {
  if (!existsSync("/proc/self/schedstat")) throw new TaskError("a running server's CPU time can be read only on Linux");
  const [file, schema] = [join(scratch, "job.yaml"), join(scratch, "schema.json")];
  writeFileSync(schema, JSON.stringify(rayClusterSchema(rayCrd)));
  const off = { enable: false };
  const yaml = { schemas: { [pathToFileURL(schema).href]: "job.yaml" }, schemaStore: off, kubernetesCRDStore: off };
  const [willrun, peer]: [Command, Command] = [[await cli(), "lsp"], await installPeer()];

  const [ours, theirs]: [Figures[], Figures[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(await session(() => new LanguageServer(willrun, file, {})));
    theirs.push(await session(() => new LanguageServer(peer, file, { yaml })));
  }
  const row = (work: string, unit: Row["unit"], figure: keyof Figures, required?: number): Row => {
    const of = (rounds: Figures[]): number => median(rounds.map((round) => round[figure]));
    return { work, unit, ours: of(ours), peer: { name: PEER.name, value: of(theirs) }, required };
  };
  return [
    row("Editor: start to first findings, by the clock", "ms", "firstWait", 20),
    row("Editor: start to first findings", "ms", "firstCpu", 20),
    row("Editor: one edit", "ms", "editCpu", 10),
    row("Editor: peak memory", "MB", "memory", 5),
  ];
}

async function installPeer(): Promise<Command> {
  const { name, version } = PEER;
  const folder = await cached(`${name}-${version}`, (prefix) =>
    run("npm", ["install", "--prefix", prefix, "--ignore-scripts", "--loglevel=error", `${name}@${version}`]),
  );
  return [process.execPath, join(folder, "node_modules", name, "bin", name), "--stdio"];
}

/** Every text has one fault that only a schema shows, so that neither side can answer without having checked it. */
async function session(start: () => LanguageServer): Promise<Figures> {
  const job = readFileSync(typicalJob, "utf8");
  const text = (edit: number): string => job.replace(/ replicas: \d+/, ` replicas: many${edit}`);
  assert.notEqual(text(0), job);
  const started = performance.now();
  const server = start();
  try {
    await server.open(text(0));
    const [firstWait, firstCpu] = [performance.now() - started, server.cpuMilliseconds()];
    for (let edit = 1; edit <= WARMING_EDITS; edit++) await server.change(text(edit));
    const before = server.cpuMilliseconds();
    for (let edit = 1; edit <= EDITS; edit++) await server.change(text(WARMING_EDITS + edit));
    return {
      firstWait,
      firstCpu,
      editCpu: (server.cpuMilliseconds() - before) / EDITS,
      memory: server.peakMegabytes(),
    };
  } finally {
    await server.stop();
  }
}
