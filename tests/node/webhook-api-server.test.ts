// The webhook behind a real etcd and kube-apiserver, as a user of kubectl meets it.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { ControlPlane, skipWithoutControlPlane } from "./support/control-plane.js";
import { job, nodeWith } from "./support/jobs.js";
import { waitFor } from "./support/wait.js";
import { register, startWebhook, type Webhook } from "./support/webhook.js";

const RAY_CLUSTER_CRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: rayclusters.ray.io}
spec:
  group: ray.io
  scope: Namespaced
  names: {kind: RayCluster, plural: rayclusters}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`;

function rayCluster(name, team) {
  const container = { name: "ray", image: "rayproject/ray:2.50.0", resources: { limits: { cpu: 2, memory: "8Gi" } } };
  const template = { metadata: { labels: { team } }, spec: { containers: [container] } };
  const spec = { headGroupSpec: { rayStartParams: {}, template } };
  return { apiVersion: "ray.io/v1", kind: "RayCluster", metadata: { name }, spec };
}

describe("the webhook behind a real API server", { skip: await skipWithoutControlPlane() }, () => {
  let plane: ControlPlane;
  let webhook: Webhook;
  const create = (object, ...flags) => plane.kubectl(["create", "-f", "-", ...flags], object);
  const patch = (name, change, ...flags) =>
    plane.kubectl(["patch", "raycluster", name, "--type=merge", "-p", JSON.stringify(change), ...flags]);
  const assertPassed = ({ status, stderr }) => assert.equal(status, 0, stderr);

  before(async () => {
    plane = await ControlPlane.start();
    await plane.apply(RAY_CLUSTER_CRD);
    await waitFor(
      "the CRD to be served",
      async () => (await create(rayCluster("older", "deep learning"))).status === 0,
    );

    const nodes = join(plane.folder, "nodes.json");
    writeFileSync(nodes, JSON.stringify(nodeWith(8)));
    webhook = await startWebhook(["--cluster", nodes]);
    await register(webhook, plane, ["batch", "ray.io"]);
    await waitFor("the webhook to be called", async () => (await create(job({ gpus: 9 }), "--dry-run=server")).status);
  });

  after(async () => {
    await plane?.stop();
    await webhook?.stop();
  });

  it("lets a good job in without a word", async () => {
    assert.deepEqual(await create(job({ name: "good" })), {
      status: 0,
      stdout: "job.batch/good created\n",
      stderr: "",
    });
  });

  it("denies a job that no node can hold, and stores nothing", async () => {
    const { status, stderr } = await create(job({ name: "too-big", gpus: 9 }));
    assert.equal(status, 1);
    assert.match(stderr, /denied the request: Job "too-big" has 1 error/);
    assert.match(stderr, /^error\[accelerator\/exceeds-node\]: .*9 nvidia.com\/gpu/m);
    assert.match(stderr, /^ {2}at: spec\.template\.spec\.containers\[0\]\.resources\.limits\[nvidia.com\/gpu\]$/m);
    assert.match(stderr, /^ {2}help: \S/m);
    assert.match((await plane.kubectl(["get", "job", "too-big"])).stderr, /NotFound/);
  });

  it("shows a warning in kubectl, and lets the job in", async () => {
    const outcome = await create(job({ name: "no-cpu", cpu: null }));
    assertPassed(outcome);
    assert.match(outcome.stderr, /^Warning: cpu\/undetectable: /m);
  });

  it("denies a bad label inside a custom resource, which the API server alone accepts", async () => {
    assert.match((await create(rayCluster("newer", "deep learning"))).stderr, /error\[label\/syntax\]/);
    assertPassed(await create(rayCluster("newer", "deep-learning")));
  });

  it("lets an object that is already faulty be changed and deleted, but not gain an error", async () => {
    assertPassed(await patch("older", { metadata: { labels: { stage: "test" } } }));
    assertPassed(await patch("older", { status: { state: "failed" } }, "--subresource=status"));
    const worse = await patch("older", { spec: rayCluster("older", "machine learning").spec });
    assert.match(worse.stderr, /error\[label\/syntax\].*machine learning/);
    assertPassed(await plane.kubectl(["delete", "raycluster", "older"]));
  });
});
