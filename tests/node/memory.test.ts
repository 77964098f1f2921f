// One instance serves for ever, so no call may leave anything behind in it. `CHECKS` makes a longer run.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createEngine } from "willrun";
import { initSync } from "../../pkg/bindings/willrun.js";
import { filesUnder, inRoot } from "../../scripts/lib/paths.js";

const CHECKS = Number(process.env.CHECKS ?? 20_000);

test("the wasm memory stays as it is after the first checks", async () => {
  const engine = await createEngine({ cluster: readFileSync(inRoot("examples/clusters/pools.yaml")) });
  const files = ["jobs", "faults"].flatMap((folder) => filesUnder(inRoot("examples", folder)));
  const texts = [...files.map((file) => readFileSync(file, "utf8")), "a: [", "{"];
  // The module is loaded, so this only gives its exports.
  const { memory } = initSync();
  const bytesAfter = (checks) => {
    for (let done = 0; done < checks; done++) engine.check(texts[done % texts.length], { file: `job-${done}.yaml` });
    return memory.buffer.byteLength;
  };
  const warm = bytesAfter(2000);
  assert.equal(bytesAfter(CHECKS), warm);
});
