// The command line tool against kubeconform, where that is on PATH. It gets one local schema, and downloads none.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onPath } from "../../scripts/lib/process.js";
import { REPOSITORY_FILES, rayClusterSchema, typicalJob } from "../lib/inputs.js";
import { type Command, commandMilliseconds, inTurns } from "../lib/measure.js";
import type { Context, Row } from "../lib/suite.js";

export default async function kubeconform({ cli, rayCrd, scratch }: Context): Promise<Row[]> {
  const [peer] = onPath("kubeconform");
  if (!peer) return [];
  const [willrun, job] = [await cli(), readFileSync(typicalJob, "utf8")];
  writeFileSync(join(scratch, "raycluster.json"), JSON.stringify(rayClusterSchema(rayCrd)));
  mkdirSync(join(scratch, "jobs"));
  for (let copy = 0; copy < REPOSITORY_FILES; copy++) {
    writeFileSync(join(scratch, `jobs/${copy}.yaml`), job.replaceAll("train-0", `train-${copy}`));
  }
  const flags = ["-schema-location", join(scratch, "{{ .ResourceKind }}.json"), "-summary", "-output", "json"];
  const { stdout } = spawnSync(peer, [...flags, "jobs"], { cwd: scratch, encoding: "utf8" });
  assert.equal(JSON.parse(stdout).summary.valid, REPOSITORY_FILES, "kubeconform did not check every file");

  const row = (work: string, path: string, runs: number): Row => {
    const time = (command: Command) => () => commandMilliseconds(command, scratch, runs);
    const [ours, value] = inTurns(3, time([willrun, "check", "--format", "json", path]), time([peer, ...flags, path]));
    return { work, unit: "ms", ours, peer: { name: "kubeconform", value } };
  };
  return [row("2,000 RayClusters", "jobs", 1), row("One RayCluster, cold process", "jobs/0.yaml", 20)];
}
