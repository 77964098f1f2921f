// A real Kubernetes control plane on loopback, with no kubelet and no containers.
import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { ProgramName } from "../../../scripts/lib/programs.js";
import { type Certificate, createCertificate } from "./certificate.js";
import type { Outcome } from "./cli.js";
import { exchange, type Reply } from "./https.js";
import { requireProgram, skipWithout } from "./programs.js";
import { waitFor } from "./wait.js";

export interface ControlPlaneOptions {
  scheduler?: boolean;
  /** The controllers to run, such as `["job", "resourcequota"]`. */
  controllers?: string[];
  /** Pods get an account and its token, as in a real cluster. The test must create the accounts. */
  serviceAccounts?: boolean;
  apiServerFlags?: string[];
}

/** The `skip` option for tests that start a control plane. */
export function skipWithoutControlPlane(): Promise<string | false> {
  return skipWithout("etcd", "kube-apiserver", "kubectl", "openssl");
}

export class ControlPlane {
  readonly folder = mkdtempSync(join(tmpdir(), "willrun-control-plane-"));
  /** An administrator's kubeconfig. Use `kubectl --as` for other users. */
  readonly kubeconfig = join(this.folder, "kubeconfig");
  readonly #token = randomUUID();
  readonly #processes = new Map<ProgramName, ChildProcess>();
  readonly #killAll = (): void => {
    for (const child of this.#processes.values()) child.kill("SIGKILL");
  };
  #url = "";
  #authority = "";
  #kubectl = "";

  /** Starts one on free ports and waits until it is ready. The caller must `stop` it. */
  static async start(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
    const plane = new ControlPlane();
    process.on("exit", plane.#killAll);
    try {
      await plane.#boot(options);
      return plane;
    } catch (error) {
      await plane.stop();
      throw error;
    }
  }

  get url(): string {
    return this.#url;
  }

  /** Runs kubectl as the administrator. `input` is its stdin; an object is sent as JSON. */
  async kubectl(args: string[], input: string | object = ""): Promise<Outcome> {
    const isolated = ["--kubeconfig", this.kubeconfig, "--cache-dir", join(this.folder, "cache")];
    const child = spawn(this.#kubectl, [...isolated, ...args]);
    // kubectl may end without reading its input; its status tells what happened.
    child.stdin.on("error", () => {}).end(asText(input));
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    return { status, stdout, stderr };
  }

  /** `kubectl apply`, which must succeed. */
  async apply(manifest: string | object): Promise<void> {
    const { status, stderr } = await this.kubectl(["apply", "--server-side", "-f", "-"], manifest);
    if (status !== 0) throw new Error(`kubectl apply failed: ${stderr}`);
  }

  /** Calls the API as the administrator, which is far cheaper than starting kubectl. */
  request(method: string, path: string, body?: string | object, contentType = "application/json"): Promise<Reply> {
    const headers = { authorization: `Bearer ${this.#token}`, "content-type": contentType };
    return exchange(this.#url + path, { method, headers, ca: this.#authority }, body && asText(body));
  }

  /** Kills the API server, runs `meanwhile`, and starts it again on the same port and data. */
  async restartApiServer(meanwhile: () => Promise<void>): Promise<void> {
    const server = this.#processes.get("kube-apiserver") as ChildProcess;
    server.kill("SIGKILL");
    await once(server, "exit");
    try {
      await meanwhile();
    } finally {
      await this.#spawn("kube-apiserver", server.spawnargs.slice(1));
      await this.#waitUntilServed("/readyz");
    }
  }

  async stop(): Promise<void> {
    const running = [...this.#processes.values()].filter(isRunning);
    const ended = running.map((child) => once(child, "exit"));
    this.#killAll();
    await Promise.all(ended);
    process.off("exit", this.#killAll);
    rmSync(this.folder, { recursive: true, force: true });
  }

  async #boot({
    scheduler = false,
    controllers = [],
    serviceAccounts,
    apiServerFlags = [],
  }: ControlPlaneOptions): Promise<void> {
    this.#kubectl = await requireProgram("kubectl");
    const certificate = await createCertificate(this.folder);
    const [apiPort, clientPort, peerPort] = await freePorts(3);
    const [client, peer] = [`http://127.0.0.1:${clientPort}`, `http://127.0.0.1:${peerPort}`];
    this.#url = `https://127.0.0.1:${apiPort}`;
    this.#authority = certificate.pem;
    this.#writeCredentials(certificate);

    await this.#spawn("etcd", [
      "--data-dir=etcd",
      `--listen-client-urls=${client}`,
      `--advertise-client-urls=${client}`,
      `--listen-peer-urls=${peer}`,
      `--initial-advertise-peer-urls=${peer}`,
      `--initial-cluster=default=${peer}`,
    ]);
    await this.#spawn("kube-apiserver", [
      `--etcd-servers=${client}`,
      `--secure-port=${apiPort}`,
      ...apiServerDefaults(certificate),
      // The first needs a controller to make accounts, and the second a kubelet to lift its taint.
      `--disable-admission-plugins=${serviceAccounts ? "" : "ServiceAccount,"}TaintNodesByCondition`,
      ...apiServerFlags,
    ]);
    await this.#waitUntilServed("/readyz");
    await this.#waitUntilServed("/api/v1/namespaces/default");

    const component = [`--kubeconfig=${this.kubeconfig}`, "--leader-elect=false", "--secure-port=0"];
    if (scheduler) await this.#spawn("kube-scheduler", component);
    if (controllers.length > 0) {
      await this.#spawn("kube-controller-manager", [...component, `--controllers=${controllers.join(",")}`]);
    }
  }

  #writeCredentials({ certFile }: Certificate): void {
    writeFileSync(join(this.folder, "tokens.csv"), `${this.#token},admin,1,system:masters\n`);
    const kubeconfig = {
      apiVersion: "v1",
      kind: "Config",
      clusters: [{ name: "test", cluster: { server: this.#url, "certificate-authority": certFile } }],
      users: [{ name: "admin", user: { token: this.#token } }],
      contexts: [{ name: "test", context: { cluster: "test", user: "admin" } }],
      "current-context": "test",
    };
    writeFileSync(this.kubeconfig, JSON.stringify(kubeconfig));
  }

  async #spawn(name: ProgramName, args: string[]): Promise<void> {
    const program = await requireProgram(name);
    const log = openSync(this.#logFile(name), "w");
    this.#processes.set(name, spawn(program, args, { cwd: this.folder, stdio: ["ignore", log, log] }));
    closeSync(log);
  }

  async #waitUntilServed(path: string): Promise<void> {
    await waitFor(`the API server to serve ${path}`, async () => {
      for (const [name, child] of this.#processes) {
        if (isRunning(child)) continue;
        throw new Error(`${name} ended:\n${readFileSync(this.#logFile(name), "utf8").slice(-2000)}`);
      }
      const reply = await this.request("GET", path).catch(() => undefined);
      return reply?.status === 200;
    });
  }

  #logFile(name: ProgramName): string {
    return join(this.folder, `${name}.log`);
  }
}

function apiServerDefaults({ certFile, keyFile }: Certificate): string[] {
  return [
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    `--tls-cert-file=${certFile}`,
    `--tls-private-key-file=${keyFile}`,
    "--token-auth-file=tokens.csv",
    "--authorization-mode=RBAC",
    "--allow-privileged",
    "--service-account-issuer=https://127.0.0.1",
    `--service-account-key-file=${certFile}`,
    `--service-account-signing-key-file=${keyFile}`,
    "--service-cluster-ip-range=10.96.0.0/16",
  ];
}

/** Holds them all open at once, so that no two are the same. */
async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

function isRunning(child: ChildProcess): boolean {
  return child.exitCode === null && child.signalCode === null;
}

function asText(content: string | object): string {
  return typeof content === "string" ? content : JSON.stringify(content);
}
