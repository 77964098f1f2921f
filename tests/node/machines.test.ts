import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createEngine, RecipeError } from "willrun";
import { inRoot } from "../../scripts/lib/paths.js";
import { willrun, willrunJson } from "./support/cli.js";

const engine = await createEngine();

test("the package and the command line write the same cluster", () => {
  const path = inRoot("examples/jobs/pytorchjob.yaml");
  const { yaml } = engine.cluster({ jobs: readFileSync(path, "utf8"), name: "ml" });
  assert.equal(yaml, willrun(["cluster", path, "--name", "ml"]).stdout);
  assert.deepEqual(engine.check(yaml).diagnostics, []);
});

test("a cluster for images is named after their framework", () => {
  const images = ["pytorch/pytorch:2.5.1"];
  assert.match(engine.cluster({ images, commit: "1a2b3c4d", random: 6 }).yaml, /name: dlc-pt-cluster-1a2b3c4-7\n/);
  assert.match(engine.cluster({ images, pr: true }).yaml, /-0000000-\d+\n.*desiredCapacity: 1\n/s);
  assert.throws(() => engine.cluster({ images: [...images, "tensorflow/tensorflow"] }), RecipeError);
});

test("the package and the command line list the same machines", () => {
  const listed = willrunJson(["machines", "--accelerator", "neuron", "--min-gpus", "2"]);
  assert.deepEqual(engine.machines({ accelerator: "neuron", minGpus: 2 }), listed);
  assert.throws(() => engine.machines({ name: "g5.xlrage" }), /did you mean `g5.xlarge`/);
});
