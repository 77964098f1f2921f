// The command line tool and the wasm package give identical results on everything in examples/.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { relative } from "node:path";
import { describe, it } from "node:test";
import { createEngine } from "willrun";
import { filesUnder, inRoot, root } from "../../scripts/lib/paths.js";
import { willrunJson } from "./support/cli.js";

function manifestsIn(path) {
  return filesUnder(inRoot(path))
    .filter((file) => /\.(ya?ml|json)$/.test(file))
    .map((file) => ({ file: relative(root, file), content: readFileSync(file) }));
}

const examples = manifestsIn("examples");
const clusters = readdirSync(inRoot("examples/clusters"))
  .map((name) => `examples/clusters/${name}`)
  .filter((path) => manifestsIn(path).length > 0);

it("there are clusters and findings to compare", async () => {
  assert.ok(clusters.length > 0);
  assert.ok((await createEngine()).check(examples).summary.errors > 0);
});

for (const cluster of [undefined, ...clusters]) {
  describe(`the CLI and wasm agree with ${cluster ?? "no cluster"}`, async () => {
    const engine = await createEngine({ cluster: cluster && manifestsIn(cluster) });
    const flags = cluster ? ["--cluster", cluster] : [];

    it("on each example", () => {
      for (const { file, content } of examples) {
        assert.deepEqual(engine.check(content, { file }), willrunJson(["check", file, ...flags]), file);
      }
    });

    it("on the plan of all the examples", () => {
      const files = examples.map(({ file }) => file);
      assert.deepEqual(engine.plan(examples, { sort: "gpu" }), willrunJson(["plan", ...files, "--sort=gpu", ...flags]));
    });

    it("on all the examples at once", () => {
      assert.deepEqual(engine.check(examples), willrunJson(["check", ...examples.map(({ file }) => file), ...flags]));
    });
  });
}
