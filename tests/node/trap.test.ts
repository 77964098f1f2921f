// Real traps, in the module as it ships: its memory is capped, and it is given more than fits.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setFlagsFromString } from "node:v8";
import { createEngine, createReviewer, TrapError } from "willrun";
import { creationReview, job, nodeWith } from "./support/jobs.js";

const MEMORY_BYTES = 16 * 1024 * 1024;
setFlagsFromString(`--wasm-max-mem-pages=${MEMORY_BYTES / 65536}`);

/** Fails as it is copied in. */
const tooLarge = new Uint8Array(MEMORY_BYTES);
/** Fits as text, and fails deep inside Rust as its tree grows. */
const tooDense = JSON.stringify({ ...job(), padding: new Array(2_000_000).fill(0) });

const findings = (engine, input) => engine.check(input).diagnostics.map(({ rule, severity }) => `${severity} ${rule}`);

describe("after a trap", () => {
  it("the call throws a clear error, and the next has the same cluster and config", async () => {
    const engine = await createEngine({ cluster: nodeWith(8), config: { rules: { "cpu/undetectable": "error" } } });
    const faulty = job({ gpus: 9, cpu: null });
    const expected = findings(engine, faulty);
    assert.deepEqual(expected.toSorted(), ["error accelerator/exceeds-node", "error cpu/undetectable"]);

    for (const [input, Cause] of [
      [tooLarge, Error],
      [tooDense, WebAssembly.RuntimeError],
    ]) {
      assert.throws(
        () => engine.check(input),
        (error) =>
          error instanceof TrapError && error.cause instanceof Cause && /next call starts afresh/.test(error.message),
      );
      assert.deepEqual(findings(engine, faulty), expected);
    }
  });

  it("other engines keep their own facts, even if the caller has reused the bytes", async () => {
    const bytes = Buffer.from(JSON.stringify(nodeWith(2)));
    const [small, large] = [await createEngine({ cluster: bytes }), await createEngine({ cluster: nodeWith(8) })];
    bytes.fill(0);
    assert.throws(() => large.check(tooLarge), TrapError);
    assert.deepEqual(findings(small, job({ gpus: 4 })), ["error accelerator/exceeds-node"]);
    assert.deepEqual(findings(large, job({ gpus: 4 })), []);
  });

  it("freeing an engine of the old instance does not harm the new one", async () => {
    const old = await createEngine();
    assert.throws(() => old.check(tooLarge), TrapError);
    const fresh = await createEngine({ cluster: nodeWith(2) });
    old.free();
    assert.deepEqual(findings(fresh, job({ gpus: 4 })), ["error accelerator/exceeds-node"]);
  });

  it("between the slices of a reviewer, that reviewer still gets all its facts", async () => {
    const bystander = await createEngine();
    const cluster = [2, 4].map((gpus) => ({ ...nodeWith(gpus), metadata: { name: `gpus-${gpus}` } }));
    const reviewer = await createReviewer({ cluster }, async () => assert.throws(() => bystander.check(tooLarge)));
    const outcomes = [4, 5].map((gpus) => reviewer.decide(creationReview(job({ gpus }))).outcome);
    assert.deepEqual(outcomes, ["allowed", "denied"]);
  });

  it("in createEngine, engines can still be made and used", async () => {
    const engine = await createEngine();
    await assert.rejects(createEngine({ cluster: tooDense }), TrapError);
    assert.deepEqual(findings(engine, job()), []);
    assert.deepEqual(findings(await createEngine(), job()), []);
  });
});

describe("within a small memory", () => {
  it("freed engines and finished checks give their memory back", async () => {
    const padded = (object) => JSON.stringify(object).padEnd(MEMORY_BYTES / 16);
    for (let round = 0; round < 40; round++) {
      const engine = await createEngine({ cluster: padded(nodeWith(8)) });
      assert.equal(engine.check(padded(job({ gpus: 9 }))).summary.errors, 1);
      engine.free();
    }
  });
});
