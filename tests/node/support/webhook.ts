import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { inRoot, root } from "../../../scripts/lib/paths.js";
import { createCertificate } from "./certificate.js";
import type { ControlPlane } from "./control-plane.js";
import { exchange, type Reply } from "./https.js";
import { waitFor } from "./wait.js";

export const webhookProgram = inRoot("dist/webhook/main.js");

export interface Webhook {
  url: string;
  /** The authority that a client must trust. */
  pem: string;
  /** The lines it has logged so far, parsed. */
  logs: Record<string, unknown>[];
  request(method: string, path: string, body?: string | Uint8Array): Promise<Reply>;
  /** Sends SIGTERM and gives the exit status. */
  stop(): Promise<number | null>;
}

/** Starts the built webhook on a free port of loopback, with a new certificate. */
export async function startWebhook(flags: string[] = [], nodeFlags: string[] = []): Promise<Webhook> {
  const folder = mkdtempSync(join(tmpdir(), "willrun-webhook-"));
  const { certFile, keyFile, pem } = await createCertificate(folder);
  const listen = ["--host", "127.0.0.1", "--port", "0", "--tls-cert-file", certFile, "--tls-private-key-file", keyFile];
  const child = spawn(process.execPath, [...nodeFlags, webhookProgram, ...listen, ...flags], {
    cwd: root,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(child, "close").finally(() => rmSync(folder, { recursive: true }));
  const logs: Webhook["logs"] = [];
  createInterface(child.stdout).on("line", (line) => logs.push(JSON.parse(line)));

  const { port } = await waitFor("the webhook to listen", () => {
    if (child.exitCode !== null) throw new Error(`the webhook ended with status ${child.exitCode}`);
    return logs.find(({ message }) => message === "listening");
  });
  const url = `https://127.0.0.1:${port}`;
  return {
    url,
    pem,
    logs,
    request: (method, path, body) => exchange(url + path, { method, ca: pem }, body),
    async stop() {
      if (!child.killed) child.kill("SIGTERM");
      const [status] = await ended;
      return status;
    },
  };
}

/** Makes the API server send the webhook every change in those API groups. It takes a moment to come into force. */
export function register({ url, pem }: Webhook, plane: ControlPlane, apiGroups: string[]): Promise<void> {
  return plane.apply({
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "ValidatingWebhookConfiguration",
    metadata: { name: "willrun" },
    webhooks: [
      {
        name: "validate.willrun.example",
        clientConfig: { url: `${url}/validate`, caBundle: Buffer.from(pem).toString("base64") },
        rules: [{ apiGroups, apiVersions: ["*"], resources: ["*/*"], operations: ["CREATE", "UPDATE", "DELETE"] }],
        admissionReviewVersions: ["v1"],
        sideEffects: "None",
        failurePolicy: "Fail",
        timeoutSeconds: 30,
      },
    ],
  });
}
