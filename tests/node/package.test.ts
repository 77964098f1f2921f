// pkg/ as a user installs it: in a folder of its own, from Node, a worker, a browser and a bundler.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import { Worker } from "node:worker_threads";
import { chromium } from "playwright-core";
import { build, preview } from "vite";
import { createEngine } from "willrun";
import { inRoot } from "../../scripts/lib/paths.js";
import { job, nodeWith } from "./support/jobs.js";
import { requireProgram, skipWithout } from "./support/programs.js";

const project = mkdtempSync(join(tmpdir(), "willrun-user-"));
after(() => rmSync(project, { recursive: true }));
cpSync(inRoot("pkg"), join(project, "node_modules/willrun"), { recursive: true });

function write(name, text) {
  writeFileSync(join(project, name), text);
  return join(project, name);
}

const [cluster, manifest] = [nodeWith(8), job({ gpus: 9 })];
const expected = (await createEngine({ cluster })).check(manifest);

/** A module that checks the job, and passes the report to `deliver`. */
function userModule(deliver, { from = "willrun", prelude = "", wasm = "undefined" } = {}) {
  return `import { createEngine } from "${from}";
    ${prelude}
    const engine = await createEngine({ cluster: ${JSON.stringify(cluster)}, wasm: ${wasm} });
    (${deliver})(engine.check(${JSON.stringify(manifest)}));`;
}

function inNode(options) {
  const file = write("main.mjs", userModule("(report) => console.log(JSON.stringify(report))", options));
  return JSON.parse(execFileSync(process.execPath, [file], { encoding: "utf8" }));
}

describe("in Node", () => {
  it("finds its own module", () => {
    assert.equal(expected.summary.errors, 1);
    assert.deepEqual(inNode(), expected);
  });

  it("takes the module as a URL, a path, bytes or compiled", () => {
    const prelude = `import { readFileSync } from "node:fs";
      import { fileURLToPath } from "node:url";
      const path = fileURLToPath(import.meta.resolve("willrun/willrun.wasm"));`;
    const url = 'import.meta.resolve("willrun/willrun.wasm")';
    for (const wasm of [url, "path", "readFileSync(path)", "new WebAssembly.Module(readFileSync(path))"]) {
      assert.deepEqual(inNode({ prelude, wasm }), expected);
    }
  });

  it("says why the module cannot be loaded, and tries again", () => {
    const prelude = `import { rejects } from "node:assert";
      await rejects(createEngine({ wasm: "absent.wasm" }), { name: "LoadError", message: /absent.wasm/ });
      await rejects(createEngine({ wasm: new Uint8Array(8) }), { name: "LoadError" });`;
    assert.deepEqual(inNode({ prelude }), expected);
  });

  it("runs in a worker", async () => {
    const prelude = 'import { parentPort } from "node:worker_threads";';
    const file = write("thread.mjs", userModule("(report) => parentPort.postMessage(report)", { prelude }));
    assert.deepEqual(await once(new Worker(file, { execArgv: [] }), "message"), [expected]);
  });
});

it("has types that hold under strict tsc", () => {
  const file = write(
    "typed.mts",
    `import { createEngine, type Diagnostic } from "willrun";
    const report = (await createEngine({ cluster: "" })).check("", { file: "job.yaml" });
    const first: Diagnostic | undefined = report.diagnostics[0];
    export const line: number | undefined = first?.range.start.line;
    export const isPending = first?.gate === "placement";
    // @ts-expect-error: no such gate
    export const isLate = first?.gate === "runtime";
    // @ts-expect-error: no such severity
    export const fatal = first?.severity === "fatal";
    // @ts-expect-error: a count is a number
    export const errors: string = report.summary.errors;`,
  );
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
  const { status, stdout } = spawnSync(inRoot("node_modules/.bin/tsc"), [...flags, file], { cwd: project });
  assert.equal(status, 0, String(stdout));
});

describe("in a browser", { skip: await skipWithout("chromium") }, () => {
  /** Writes a page that checks the job on its own thread and in a worker. */
  function writePage(from) {
    write("worker.js", userModule("(report) => postMessage(report)", { from }));
    const prelude = `const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
      const fromWorker = new Promise((resolve) => { worker.onmessage = ({ data }) => resolve(data); });`;
    write(
      "page.js",
      userModule("async (report) => { window.reports = [report, await fromWorker]; }", { from, prelude }),
    );
    write("index.html", '<!doctype html><script type="module" src="./page.js"></script>');
  }

  async function reportsFrom(test, outDir) {
    const listen = { host: "127.0.0.1", port: 0 };
    const server = await preview({ root: project, logLevel: "error", build: { outDir }, preview: listen });
    test.after(() => server.close());
    const browser = await chromium.launch({ executablePath: await requireProgram("chromium") });
    test.after(() => browser.close());
    const page = await browser.newPage();
    page.on("pageerror", (error) => test.diagnostic(error.message));
    await page.goto(server.resolvedUrls.local[0]);
    return (await page.waitForFunction("window.reports", undefined, { timeout: 120_000 })).jsonValue();
  }

  it("runs as plain modules", async (test) => {
    writePage("./node_modules/willrun/index.js");
    assert.deepEqual(await reportsFrom(test, "."), [expected, expected]);
  });

  it("runs when bundled by Vite", async (test) => {
    writePage("willrun");
    await build({ root: project, logLevel: "error", worker: { format: "es" } });
    assert.deepEqual(await reportsFrom(test, "dist"), [expected, expected]);
  });
});
