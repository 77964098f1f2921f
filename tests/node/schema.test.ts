// Holds the schema check against a real API server. SCHEMA_CRDS names a folder of the operators' CRDs, to test our
// tables of them too; SCHEMA_PROBES and SCHEMA_SEED make a longer or another run.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { load } from "js-yaml";
import type { Schema } from "../../scripts/schemas/notation.js";
import { Prober, seeded } from "./schema/probes.js";
import { willrunJson } from "./support/cli.js";
import { ControlPlane, skipWithoutControlPlane } from "./support/control-plane.js";
import { waitFor } from "./support/wait.js";

const { SCHEMA_CRDS, SCHEMA_PROBES = "100", SCHEMA_SEED = "1" } = process.env;
const random = seeded(Number(SCHEMA_SEED));

/** The operators' webhooks fill these in, and none runs here. */
const FILLED_BY_WEBHOOK =
  /failurePolicy\.rules\[\d\]\.name|subdomainPolicy|^Spark.* spec\.type|\.(restartPolicy|type): Unsupported value: ""|tasks\[\d\]\.name: Invalid value: ""/;
/** A server takes one CRD of each name. */
const CLASHING = /^(arena\/kubeflow|training-operator\/kubeflow.org_mpijobs)/;

interface Target {
  apiVersion: string;
  kind: string;
  url: string;
  probe: () => object;
}

describe("the schema check and the API server", { skip: await skipWithoutControlPlane() }, () => {
  let plane: ControlPlane;
  before(async () => {
    plane = await ControlPlane.start();
  });
  after(() => plane.stop());

  /** The probes on which we and the server differ. It refuses with 400 in decoding, and with 422 in validation. */
  async function disagreements(
    target: Target,
    refusals: number[],
    flags: string[] = [],
    probes = Number(SCHEMA_PROBES),
  ) {
    const { apiVersion, kind, url, probe } = target;
    const objects = Array.from({ length: probes }, (_, n) => ({
      apiVersion,
      kind,
      metadata: { name: `p${n}` },
      ...probe(),
    }));
    const input = objects.map((object) => JSON.stringify(object)).join("\n");
    const { diagnostics } = willrunJson(["check", "-", "--kubernetes-version", "1.34", ...flags], { input });
    const ours = new Map<number, string>();
    for (const { rule, severity, message, range } of diagnostics) {
      if (severity === "error" && /^schema\/|run-policy|not-installed/.test(rule))
        ours.set(range.start.line - 1, message);
    }
    assert.ok(ours.size > 0, `no probe of ${kind} is faulty`);

    const found: string[] = [];
    for (const [line, object] of objects.entries()) {
      const { status, text } = await plane.request("POST", `${url}?dryRun=All&fieldValidation=Strict`, object);
      const theirs: string = refusals.includes(status) ? JSON.parse(text).message : "";
      if (Boolean(theirs) === ours.has(line) || FILLED_BY_WEBHOOK.test(theirs)) continue;
      found.push(`${JSON.stringify(object)}: ${theirs || `the server is content, but: ${ours.get(line)}`}`);
    }
    return found;
  }

  /** Installs a CRD without its CEL rules, which are not the schema check's to mirror. */
  async function install(file: string): Promise<Target[]> {
    const withoutRules = (key: string, value: unknown) => (key === "x-kubernetes-validations" ? undefined : value);
    const definition = JSON.parse(JSON.stringify(load(readFileSync(file, "utf8")), withoutRules));
    const { group, names, scope, versions } = definition.spec;
    definition.spec.conversion = undefined;
    await plane.apply(definition);
    const targets = versions.map(({ name, schema }: { name: string; schema: { openAPIV3Schema: Schema } }) => ({
      apiVersion: `${group}/${name}`,
      kind: names.kind,
      url: `/apis/${group}/${name}/${scope === "Namespaced" ? "namespaces/default/" : ""}${names.plural}`,
      probe: () => ({ spec: new Prober(random).probe(schema.openAPIV3Schema.properties?.spec ?? {}, 40) }),
    }));
    await waitFor(
      `${names.kind} to be served`,
      async () => (await plane.request("GET", targets[0].url)).status === 200,
    );
    return targets;
  }

  for (const [apiVersion, kind, plural] of [
    ["v1", "Pod", "namespaces/default/pods"],
    ["v1", "Node", "nodes"],
    ["v1", "Service", "namespaces/default/services"],
    ["batch/v1", "CronJob", "namespaces/default/cronjobs"],
    ["apps/v1", "StatefulSet", "namespaces/default/statefulsets"],
  ] as const) {
    test(`agree on what decodes as a ${kind}`, async () => {
      const base = `${apiVersion === "v1" ? "/api" : "/apis"}/${apiVersion}`;
      const { schemas } = JSON.parse((await plane.request("GET", `/openapi/v3${base}`)).text).components;
      const { properties } =
        schemas[`io.k8s.api.${apiVersion === "v1" ? "core.v1" : apiVersion.replace("/", ".")}.${kind}`];
      const probe = () => {
        const part = random(4) === 0 ? "status" : "spec";
        return { [part]: new Prober(random, schemas).probe(properties[part], 40) };
      };
      assert.deepEqual(await disagreements({ apiVersion, kind, url: `${base}/${plural}`, probe }, [400]), []);
    });
  }

  test("agree on a CRD that is given at run time", async () => {
    const file = fileURLToPath(new URL("schema/widget.yaml", import.meta.url));
    for (const target of await install(file)) {
      assert.deepEqual(await disagreements(target, [400, 422], ["--cluster", file], 5 * Number(SCHEMA_PROBES)), []);
    }
  });

  const files = SCHEMA_CRDS ? readdirSync(SCHEMA_CRDS, { recursive: true, encoding: "utf8" }).sort() : [];
  for (const name of files.filter((file) => file.endsWith(".yaml") && !CLASHING.test(file))) {
    test(`agree on ${name}, by our table and by the CRD`, async () => {
      const file = join(SCHEMA_CRDS ?? "", name);
      for (const target of await install(file)) {
        assert.deepEqual(await disagreements(target, [400, 422]), []);
        assert.deepEqual(await disagreements(target, [400, 422], ["--cluster", file]), []);
      }
    });
  }
});
