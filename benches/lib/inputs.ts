import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { SchemaObject } from "ajv";
import { load } from "js-yaml";
import { inRoot } from "../../scripts/lib/paths.js";
import { TaskError } from "../../scripts/lib/task.js";

/** One job: a 4.4 kB RayCluster. */
export const typicalJob = inRoot("benches/inputs/typical.yaml");

/** A rough form of four of willrun's rules, for conftest. */
export const regoPolicy = inRoot("benches/inputs/four-rules.rego");

export const REPOSITORY_FILES = 2000;

const REPOSITORY_KINDS = ["job", "jobset", "pytorchjob", "raycluster", "tfjob"];

/** Fills `folder` with equal numbers of five kinds of job, each under a name of its own. */
export function writeRepository(folder: string): void {
  mkdirSync(folder, { recursive: true });
  for (const kind of REPOSITORY_KINDS) {
    const manifest = readFileSync(inRoot(`benches/inputs/${kind}.yaml`), "utf8");
    for (let copy = 0; copy < REPOSITORY_FILES / REPOSITORY_KINDS.length; copy++) {
      writeFileSync(join(folder, `${kind}-${copy}.yaml`), manifest.replaceAll("train-0", `train-${copy}`));
    }
  }
}

/** A CRD's schema has Kubernetes' own keywords and formats, which ajv does not know. */
export const AJV_OPTIONS = { strict: false, validateFormats: false, allErrors: true };

interface Crd {
  spec?: { versions?: { name: string; schema: { openAPIV3Schema: SchemaObject } }[] };
}

/** The schema of ray.io/v1 RayCluster, from KubeRay's CRD. */
export function rayClusterSchema(crdFile: string): SchemaObject {
  if (!existsSync(crdFile)) {
    throw new TaskError(`ajv needs KubeRay's ray.io_rayclusters.yaml, which is not at ${crdFile}: pass --ray-crd FILE`);
  }
  const crd = load(readFileSync(crdFile, "utf8")) as Crd | null;
  const version = crd?.spec?.versions?.find(({ name }) => name === "v1");
  if (!version) throw new TaskError(`${crdFile} is not a CRD with a version v1`);
  return version.schema.openAPIV3Schema;
}
