// What a real API server says of an object, and of what the controllers would make from it.
import assert from "node:assert/strict";
import type { ControlPlane } from "../support/control-plane.js";

export interface Answer {
  /** `at once`: the object itself. `later`: something made from it. `unknown`: it hangs on what the cluster holds. */
  refused: "no" | "at once" | "later" | "unknown";
  reason: string;
  warnings: string;
  /** The object as the server would store it. */
  stored?: object;
}

/** Admission looks for these objects; and in a usual cluster it names a service account, which here is switched off. */
const HANGS_ON_CLUSTER = /no PriorityClass with name|RuntimeClass .* not found|when serviceAccountName is not set/;

export async function prepare(plane: ControlPlane): Promise<void> {
  await plane.apply({
    apiVersion: "scheduling.k8s.io/v1",
    kind: "PriorityClass",
    metadata: { name: "high" },
    value: 0,
  });
  await plane.apply({ apiVersion: "node.k8s.io/v1", kind: "RuntimeClass", metadata: { name: "nvidia" }, handler: "a" });
}

export async function ask(plane: ControlPlane, object): Promise<Answer> {
  const group = object.apiVersion === "v1" ? "api" : "apis";
  const path = `/${group}/${object.apiVersion}/namespaces/default/${object.kind.toLowerCase()}s`;
  const post = () => plane.request("POST", `${path}?dryRun=All&fieldValidation=Strict`, object);
  // An idle connection may close just as it is used again. If a new one closes too, the server's validation panicked.
  const reply = await post()
    .catch(post)
    .catch(() => undefined);
  if (!reply) {
    assert.equal((await plane.request("GET", "/livez")).status, 200, "the API server has gone");
    return { refused: "at once", reason: "the server dropped the connection", warnings: "" };
  }
  const body = JSON.parse(reply.text);
  if (reply.status !== 201) {
    const hangsOnClass = Boolean(object.spec?.runtimeClassName) && body.message.includes("Overhead");
    return {
      refused: hangsOnClass || HANGS_ON_CLUSTER.test(body.message) ? "unknown" : "at once",
      reason: body.message,
      warnings: "",
    };
  }
  const accepted: Answer = { refused: "no", reason: "", warnings: reply.headers.warning ?? "", stored: body };
  for (const child of madeFrom(body)) {
    const { refused, reason } = await ask(plane, child);
    if (refused !== "no") return { ...accepted, refused: refused === "unknown" ? refused : "later", reason };
  }
  return accepted;
}

function madeFrom({ kind, metadata: { name }, spec }) {
  const make = (apiVersion, kind, name, { metadata: { labels, annotations, finalizers } = {}, spec }) => ({
    apiVersion,
    kind,
    metadata: { name, labels, annotations, finalizers },
    spec,
  });
  if (kind === "CronJob") return [make("batch/v1", "Job", `${name}-29000000`, spec.jobTemplate)];
  if (!spec?.template) return [];
  const pod = structuredClone(make("v1", "Pod", "pod", spec.template));
  if (kind !== "StatefulSet") return [pod];

  const claims = spec.volumeClaimTemplates ?? [];
  const others = (pod.spec.volumes ?? []).filter((volume) =>
    claims.every(({ metadata }) => metadata.name !== volume.name),
  );
  const ofClaims = new Map(
    claims.map(({ metadata: { name } }) => [name, { name, persistentVolumeClaim: { claimName: "a" } }]),
  );
  Object.assign(pod.spec, {
    volumes: [...ofClaims.values(), ...others],
    hostname: `${name}-0`,
    subdomain: spec.serviceName,
  });
  pod.metadata.labels = { ...pod.metadata.labels, "controller-revision-hash": `${name}-5d4f8b7c9d` };
  return [pod, ...claims.map((claim) => make("v1", "PersistentVolumeClaim", "claim", claim))];
}
