// How the scripts come by outside programs, on a PATH that holds only stand-ins.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { it } from "node:test";
import { root } from "../../scripts/lib/paths.js";

/** `programs` maps a name to the shell script that stands in for it. Each call is recorded. */
function machine(test, programs) {
  const folder = mkdtempSync(join(tmpdir(), "willrun-machine-"));
  test.after(() => rmSync(folder, { recursive: true }));
  const [bin, cache, log] = ["bin", "cache", "calls"].map((name) => join(folder, name));
  mkdirSync(bin);
  writeFileSync(log, "");
  const install = (name, script) =>
    writeFileSync(join(bin, name), `#!/bin/sh\necho "${name} $1" >>'${log}'\n${script}\n`, { mode: 0o755 });
  for (const [name, script] of Object.entries(programs)) install(name, script);

  function evaluate(expression, env = {}) {
    const script = `import { requireProgram, skipWithout } from "./tests/node/support/programs.ts";
      import { wasmCargo } from "./scripts/lib/rust.ts";
      console.log(await ${expression});`;
    const { status, stdout, stderr } = spawnSync(process.execPath, ["--import", "tsx", "--input-type=module"], {
      cwd: root,
      input: script,
      encoding: "utf8",
      env: { PATH: bin, WILLRUN_CACHE_DIR: cache, ...env },
    });
    return { status, value: stdout.trim(), stderr };
  }
  return { bin, cache, install, evaluate, calls: () => readFileSync(log, "utf8") };
}

const CONDA = 'while [ "$1" != -p ]; do shift; done; /bin/mkdir -p "$2/bin"';
const RUSTC_WITHOUT_WASM = '[ "$1" = --version ] && echo "rustc 1.999.0" || echo /absent';

it("takes a program from PATH when its version suits", (test) => {
  const { bin, evaluate } = machine(test, { kubectl: 'echo "Client Version: v1.34.1"', conda: "exit 1" });
  assert.equal(evaluate('requireProgram("kubectl")').value, join(bin, "kubectl"));
});

it("installs a program once when the version on PATH does not suit", (test) => {
  const { cache, evaluate, calls } = machine(test, { kubectl: 'echo "Client Version: v1.20.2"', mamba: CONDA });
  for (const program of ["kubectl", "etcd"]) {
    assert.equal(evaluate(`requireProgram("${program}")`).value, join(cache, "kubernetes-1.34.3/bin", program));
  }
  assert.equal(calls().match(/mamba create/g).length, 1);
});

it("does not take a failed or killed installation for a finished one", (test) => {
  const { cache, install, evaluate, calls } = machine(test, { conda: `${CONDA}; exit 1` });
  assert.match(evaluate('skipWithout("etcd")').value, /no suitable etcd is on PATH, and `conda create .*` failed/);
  install("conda", `${CONDA}; kill -9 $PPID`);
  assert.equal(evaluate('requireProgram("etcd")').status, null);
  install("conda", CONDA);
  assert.equal(evaluate('requireProgram("etcd")').value, join(cache, "kubernetes-1.34.3/bin/etcd"));
  assert.equal(calls().match(/conda create/g).length, 3);
});

it("skips with the reason when a program cannot be had, but fails under CI=true", (test) => {
  const { evaluate } = machine(test, {});
  assert.match(evaluate('skipWithout("etcd")').value, /there is no micromamba, mamba or conda/);
  const { status, stderr } = evaluate('skipWithout("etcd")', { CI: "true" });
  assert.equal(status, 1);
  assert.match(stderr, /no suitable etcd/);
});

it("turns to conda when rustup cannot download the wasm target, and says so when there is none", (test) => {
  const { install, evaluate, calls } = machine(test, { rustc: RUSTC_WITHOUT_WASM, rustup: '[ "$1" = --version ]' });
  assert.match(evaluate("wasmCargo()").stderr, /Rust with the wasm32-unknown-unknown target is needed/);
  install("micromamba", CONDA);
  assert.equal(evaluate("wasmCargo()").status, 0);
  assert.match(calls(), /rustup target\nmicromamba create/);
});
