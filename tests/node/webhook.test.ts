// The webhook as a process and an HTTPS server. tests/admission.rs covers its decisions.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { after, before, describe, it } from "node:test";
import { createCertificate } from "./support/certificate.js";
import { creationReview, job, nodeWith } from "./support/jobs.js";
import { skipWithout } from "./support/programs.js";
import { waitFor } from "./support/wait.js";
import { startWebhook, type Webhook, webhookProgram } from "./support/webhook.js";

const MIB = 1024 * 1024;

describe("the webhook", { skip: await skipWithout("openssl") }, () => {
  const folder = mkdtempSync(join(tmpdir(), "willrun-test-"));
  let webhook: Webhook;

  function write(name, content) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
    return path;
  }

  async function started(test, ...flags) {
    const own = await startWebhook(...flags);
    test.after(() => own.stop());
    return own;
  }

  async function allows(server, object) {
    const reply = await server.request("POST", "/validate?timeout=10s", creationReview(object));
    assert.equal(reply.status, 200, reply.text);
    assert.equal(reply.headers["content-type"], "application/json");
    return JSON.parse(reply.text).response.allowed;
  }

  before(async () => {
    webhook = await startWebhook(["--cluster", write("nodes.json", nodeWith(8))]);
  });

  after(async () => {
    await webhook?.stop();
    rmSync(folder, { recursive: true });
  });

  it("judges a review by the cluster it was given", async () => {
    assert.equal(await allows(webhook, job({ gpus: 8 })), true);
    assert.equal(await allows(webhook, job({ gpus: 9 })), false);
  });

  it("answers /healthz, and refuses other paths and methods", async () => {
    assert.equal((await webhook.request("GET", "/healthz")).status, 200);
    assert.equal((await webhook.request("POST", "/mutate", "{}")).status, 404);
    const { status, headers } = await webhook.request("GET", "/validate");
    assert.deepEqual([status, headers.allow], [405, "POST"]);
  });

  it("answers 400 to what is not a review", async () => {
    for (const body of ["", "{", "[]", JSON.stringify(job()), Uint8Array.of(0xff, 0xfe)]) {
      const reply = await webhook.request("POST", "/validate", body);
      assert.equal(reply.status, 400);
      assert.match(reply.text, /AdmissionReview/);
    }
  });

  it("takes a body of 8 MiB, and answers 413 to a larger one", async () => {
    const status = async (size) =>
      (await webhook.request("POST", "/validate", creationReview(job()).padEnd(size))).status;
    assert.deepEqual([await status(8 * MIB), await status(8 * MIB + 1), await status(20 * MIB)], [200, 413, 413]);
    assert.equal(await allows(webhook, job()), true);
  });

  it("outlives a client that leaves in the middle of a body", async () => {
    const leaving = await beginReview(webhook);
    leaving.on("error", () => {}).destroy();
    assert.equal(await allows(webhook, job()), true);
  });

  it("answers 500 to the review that traps, and judges the next as before", async (test) => {
    const cramped = await started(test, ["--cluster", join(folder, "nodes.json")], ["--wasm-max-mem-pages=128"]);
    const reply = await cramped.request("POST", "/validate", creationReview(job()).padEnd(8 * MIB));
    assert.equal(reply.status, 500);
    assert.equal(await allows(cramped, job({ gpus: 9 })), false);
    assert.match((await waitFor("the log", () => cramped.logs.find(({ level }) => level === "error"))).cause, /Trap/);
  });

  it("finishes a request in flight after SIGTERM", async (test) => {
    const stopping = await started(test);
    const inFlight = await beginReview(stopping);
    const status = stopping.stop();
    await waitFor("the signal to arrive", () => stopping.logs.some(({ message }) => message === "stopping"));
    const [response] = await once(inFlight.end(creationReview(job())), "response");
    assert.equal((await json(response)).response.allowed, true);
    assert.equal(await status, 0);
  });

  it("reads the config's cluster folder, laid out as a mounted ConfigMap", async (test) => {
    write("site/cluster/..data/nodes.json", nodeWith(2));
    write("site/cluster/README.md", "not: [yaml");
    symlinkSync("..data/nodes.json", join(folder, "site/cluster/nodes.json"));
    const configured = await started(test, ["--config", write("site/config.yaml", "cluster: [cluster/]\n")]);
    assert.equal(await allows(configured, job({ gpus: 2 })), true);
    assert.equal(await allows(configured, job({ gpus: 3 })), false);
  });

  it("ends with status 2 and one line when it is started wrongly", async () => {
    const [{ certFile, keyFile }, other] = [await createCertificate(folder), await createCertificate(folder, "other")];
    const tls = ["--port", "0", "--tls-cert-file", certFile, "--tls-private-key-file", keyFile];
    const cases = [
      [[], /--tls-cert-file/],
      [[...tls, "--prot", "1"], /--prot/],
      [[...tls, "--port", "65536"], /--port must be/],
      [[...tls, "--host", ""], /--host is empty/],
      [[...tls, "--port", new URL(webhook.url).port], /cannot listen.*EADDRINUSE/],
      [[...tls, "--tls-private-key-file", other.keyFile], /other\.key are not a certificate and its key/],
      [[...tls, "--cluster", join(folder, "absent.yaml")], /cannot read .*absent\.yaml/],
      [[...tls, "--cluster", dirname(write("empty/notes.txt", ""))], /empty holds no/],
      [[...tls, "--cluster", write("broken.yaml", "kind: [")], /broken\.yaml/],
      [[...tls, "--config", write("typo.yaml", "rules: {cpu/undetectible: error}")], /cpu\/undetectible/],
    ];
    for (const [flags, cause] of cases) {
      const { status, stderr } = spawnSync(process.execPath, [webhookProgram, ...flags], { timeout: 60_000 });
      assert.equal(status, 2, `${flags}: ${stderr}`);
      assert.match(String(stderr), /^error: .*\n$/);
      assert.match(String(stderr), cause);
    }
  });
});

/** A request whose headers the server has read, and whose body is still to come. */
async function beginReview({ url, pem }: Webhook) {
  const outgoing = request(`${url}/validate`, { method: "POST", ca: pem, headers: { expect: "100-continue" } });
  await once(outgoing, "continue");
  return outgoing;
}
