// Seeded pods under seeded LimitRanges and ResourceQuotas: willrun gives an error exactly when the API server refuses.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { willrunJson } from "./support/cli.js";
import { ControlPlane, skipWithoutControlPlane } from "./support/control-plane.js";
import { waitFor } from "./support/wait.js";

const NAMESPACES = 30;
const PODS_EACH = 20;
const GPU = "nvidia.com/gpu";

let state = 5;
function pick<T>(...choices: T[]): T {
  state = (state * 48271) % 2147483647;
  return choices[state % choices.length];
}
const rarely = (value) => pick(undefined, undefined, undefined, value);
const sizes = (cpu, memory) => ({ cpu: pick(undefined, cpu), memory: pick(undefined, memory) });

function limitRange() {
  const container = {
    type: "Container",
    min: rarely(sizes("500m", "1Gi")),
    defaultRequest: rarely(sizes(1, "1Gi")),
    default: pick(undefined, sizes(2, "2Gi")),
    max: rarely(sizes(4, "8Gi")),
    maxLimitRequestRatio: rarely(sizes(2, "1.5")),
  };
  const pod = {
    type: "Pod",
    min: rarely(sizes(1, "1Gi")),
    max: sizes(6, "8Gi"),
    maxLimitRequestRatio: rarely(sizes(2, 2)),
  };
  return { limits: pick([container], [container], [pod], [container, pod]) };
}

function quota() {
  const keys = {
    cpu: 6,
    "requests.memory": "6Gi",
    "limits.cpu": 8,
    "limits.memory": "8Gi",
    [`requests.${GPU}`]: 1,
    [GPU]: 0,
  };
  const hard = {
    pods: pick(9, 9, 0),
    ...Object.fromEntries(Object.entries(keys).filter(() => pick(true, false, false))),
  };
  return { hard, scopes: pick(undefined, undefined, ["Terminating"], ["NotTerminating"], ["NotBestEffort"]) };
}

function container(name: string) {
  const requests = sizes(pick("250m", 1, 2, 3), pick("1G", "1Gi", "2Gi"));
  const limits = { ...sizes(pick(3, 4, 5), pick("2Gi", "4Gi")), [GPU]: rarely(1) };
  const even = { limits: { cpu: 2, memory: "2Gi" } };
  return {
    name,
    image: "registry.example/train:1",
    resources: pick({}, { requests }, { limits }, { requests, limits }, even),
  };
}

function pod(name: string, namespace: string) {
  const spec = {
    activeDeadlineSeconds: pick(undefined, 60),
    resources: rarely(pick({ limits: { cpu: 5, memory: "6Gi" } }, { requests: { cpu: 4 } })),
    initContainers: rarely([{ ...container("init"), restartPolicy: pick(undefined, "Always") }]),
    containers: pick([container("main")], [container("main"), container("side")]),
  };
  return { apiVersion: "v1", kind: "Pod", metadata: { name, namespace }, spec };
}

test("admission agrees with the API server", { skip: await skipWithoutControlPlane() }, async (context) => {
  const plane = await ControlPlane.start();
  context.after(() => plane.stop());
  const facts: object[] = [];
  const pods: ReturnType<typeof pod>[] = [];
  for (let index = 0; index < NAMESPACES; index++) {
    const namespace = `team-${index}`;
    const base = `/api/v1/namespaces/${namespace}`;
    await plane.request("POST", "/api/v1/namespaces", { metadata: { name: namespace } });
    const range = { apiVersion: "v1", kind: "LimitRange", metadata: { name: "sizes", namespace }, spec: limitRange() };
    if ((await plane.request("POST", `${base}/limitranges`, range)).status === 201) facts.push(range);
    const team = { apiVersion: "v1", kind: "ResourceQuota", metadata: { name: "team", namespace }, spec: quota() };
    if ((await plane.request("POST", `${base}/resourcequotas`, team)).status === 201) {
      const status = {
        hard: team.spec.hard,
        used: Object.fromEntries(Object.keys(team.spec.hard).map((key) => [key, 0])),
      };
      await plane.request("PATCH", `${base}/resourcequotas/team/status`, { status }, "application/merge-patch+json");
      facts.push(team);
    }
    for (let each = 0; each < PODS_EACH; each++) pods.push(pod(`pod-${index}-${each}`, namespace));
  }
  const submit = (one) => plane.request("POST", `/api/v1/namespaces/${one.metadata.namespace}/pods?dryRun=All`, one);
  // The plugins read from a cache, which has every earlier quota once it has this last one.
  await plane.request("POST", "/api/v1/namespaces/default/resourcequotas", {
    metadata: { name: "last" },
    spec: { hard: { pods: 0 } },
  });
  const full = { status: { hard: { pods: 0 }, used: { pods: 0 } } };
  await plane.request(
    "PATCH",
    "/api/v1/namespaces/default/resourcequotas/last/status",
    full,
    "application/merge-patch+json",
  );
  const probe = {
    metadata: { name: "probe", namespace: "default" },
    spec: { containers: [{ name: "main", image: "probe" }] },
  };
  await waitFor("the quotas to apply", async () => (await submit(probe)).status === 403);

  const file = join(plane.folder, "facts.json");
  const list = (items: object[]) => JSON.stringify({ apiVersion: "v1", kind: "List", items });
  writeFileSync(file, list(facts));
  const { diagnostics } = willrunJson(["check", "-", "--cluster", file, "--kubernetes-version", "1.34"], {
    input: list(pods),
  });
  const disagreements: string[] = [];
  let admitted = 0;
  for (const one of pods) {
    const reply = await submit(one);
    const error = diagnostics.find((found) => found.severity === "error" && found.object.name === one.metadata.name);
    if (reply.status === 201) admitted++;
    if ((reply.status === 201) !== (error === undefined)) {
      const bound = facts.filter((fact) => JSON.stringify(fact).includes(`"${one.metadata.namespace}"`));
      disagreements.push(`${error?.message ?? reply.body}\n${JSON.stringify([one.spec, bound])}`);
    }
  }
  assert.deepEqual(disagreements, []);
  assert.ok(admitted > pods.length / 5 && admitted < (pods.length * 4) / 5, `${admitted} pods were admitted`);
});
