// Pods under each Pod Security Standard: willrun reports an error exactly when the API server refuses.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { willrunJson } from "./support/cli.js";
import { ControlPlane, skipWithoutControlPlane } from "./support/control-plane.js";

const LOCKED_DOWN = {
  allowPrivilegeEscalation: false,
  capabilities: { drop: ["ALL"] },
  runAsNonRoot: true,
  seccompProfile: { type: "RuntimeDefault" },
};

const OF_CONTAINER = [
  {},
  ...Object.keys(LOCKED_DOWN).map((key) => ({ [key]: undefined })),
  ...["IPC_LOCK", "CHOWN", "NET_BIND_SERVICE"].map((name) => ({ capabilities: { drop: ["ALL"], add: [name] } })),
  { allowPrivilegeEscalation: true },
  { allowPrivilegeEscalation: true, privileged: true },
  { runAsUser: 0 },
  { runAsNonRoot: false },
  { seccompProfile: { type: "Unconfined" } },
  { appArmorProfile: { type: "Unconfined" } },
  ...["container_engine_t", "spc_t"].map((type) => ({ seLinuxOptions: { type } })),
  ...[{ level: "s0:c1" }, { user: "" }, { user: "root" }, { role: "sysadm_r" }].map((it) => ({ seLinuxOptions: it })),
  { procMount: "Default" },
];

const OF_POD = [
  ...["hostNetwork", "hostPID", "hostIPC"].flatMap((key) => [{ [key]: true }, { [key]: false }]),
  ...[{ hostPath: { path: "/mnt" } }, { nfs: { server: "files", path: "/" } }, { emptyDir: { medium: "Memory" } }].map(
    (source) => ({ volumes: [{ name: "data", ...source }] }),
  ),
  { securityContext: { runAsUser: 0 } },
  { securityContext: { seccompProfile: { type: "Unconfined" } } },
  { securityContext: { runAsNonRoot: false } },
  ...["net.ipv4.tcp_rmem", "net/ipv4/tcp_rmem", "net.ipv4.tcp_keepalive_time", "net.core.somaxconn"].map((name) => ({
    securityContext: { sysctls: [{ name, value: "1" }] },
  })),
  { initContainers: [{ name: "init", image: "init" }] },
];

const main = (changes, others = {}) => ({
  containers: [{ name: "main", image: "train", securityContext: { ...LOCKED_DOWN, ...changes }, ...others }],
});
const SPECS = [
  ...OF_CONTAINER.map((changes) => main(changes)),
  ...OF_POD.map((fields) => ({ ...main({}), ...fields })),
  main({}, { ports: [{ containerPort: 80, hostPort: 80 }] }),
  ...["", "localhost"].map((host) => main({}, { readinessProbe: { httpGet: { host, port: 80 } } })),
  main({}, { lifecycle: { preStop: { httpGet: { host: "localhost", port: 80 } } } }),
  ...[{}, { procMount: "Unmasked" }, { runAsUser: 0 }].map((changes) => ({ ...main(changes), hostUsers: false })),
  ...[{}, { runAsNonRoot: true }].map((securityContext) => ({
    ...main({}, { securityContext }),
    os: { name: "windows" },
  })),
];

test("Pod Security agrees with the API server", { skip: await skipWithoutControlPlane() }, async (context) => {
  const plane = await ControlPlane.start();
  context.after(() => plane.stop());
  const pinned = ["baseline-18", "baseline-30", "restricted-7", "restricted-21", "restricted-24"];
  for (const level of ["privileged", "baseline", "restricted", ...pinned]) {
    const [standard, minor] = level.split("-");
    const labels = {
      "pod-security.kubernetes.io/enforce": standard,
      "pod-security.kubernetes.io/enforce-version": minor ? `v1.${minor}` : "latest",
    };
    const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: level, labels } };
    await plane.request("POST", "/api/v1/namespaces", namespace);
    const file = join(plane.folder, `${level}.json`);
    writeFileSync(file, JSON.stringify(namespace));

    const items = SPECS.map((spec, index) => ({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name: `pod-${index}`, namespace: level },
      spec,
    }));
    const input = JSON.stringify({ apiVersion: "v1", kind: "List", items });
    const { diagnostics } = willrunJson(["check", "-", "--cluster", file, "--kubernetes-version", "1.34"], { input });
    const faulted = diagnostics.filter(({ rule }) => rule === "k8s/pod-security").map(({ object }) => object.name);
    for (const pod of items) {
      const { status } = await plane.request("POST", `/api/v1/namespaces/${level}/pods?dryRun=All`, pod);
      assert.equal(status, faulted.includes(pod.metadata.name) ? 403 : 201, `${level}: ${JSON.stringify(pod.spec)}`);
    }
  }
});
