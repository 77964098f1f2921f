import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { inRoot } from "../../../scripts/lib/paths.js";
import { describePage } from "./site.js";
import { example, settles } from "./visitor.js";

const JOB = example("jobs/pytorchjob");

const ONE_GPU_NODE = `apiVersion: v1
kind: Node
metadata: {name: gpu-1}
status: {allocatable: {cpu: "64", memory: 500Gi, pods: "110", nvidia.com/gpu: "4"}}
`;

function examplesIn(folder: string): string[] {
  return readdirSync(inRoot("examples", folder)).map((file) => `${folder}/${file.replace(/\.\w+$/, "")}`);
}

await describePage("findings on the page", (journey) => {
  journey("it opens on a sound example, with its totals", async (visitor) => {
    await visitor.seesText(JOB);
    await visitor.seesRules();
    assert.deepEqual(await visitor.findings.getByRole("definition").allTextContents(), ["4", "4", "24", "128Gi"]);
  });

  journey("mixed frameworks are made and mended in the form", async (visitor) => {
    const image = visitor.field("Image", "Worker");
    const original = await image.inputValue();
    await image.fill("tensorflow/tensorflow:2.17.0-gpu");
    await visitor.seesRules("framework/mixed");
    await visitor.seesAt(image, /TensorFlow/);
    assert.equal(await image.getAttribute("aria-invalid"), "true");
    assert.match(await visitor.editor.locator(".cm-finding").textContent(), /^Error .*TensorFlow/);
    await settles(() => visitor.page.getByRole("status").textContent(), /^1 error\. .*TensorFlow/);
    await image.fill(original);
    await visitor.seesRules();
    await visitor.seesText(JOB);
  });

  journey("an undetectable CPU is made and mended in the form", async (visitor) => {
    await visitor.field("Template").selectOption("jobs/raycluster");
    const cpu = visitor.field("CPU").last();
    await visitor.type(cpu, "");
    await visitor.seesRules("cpu/undetectable");
    await visitor.seesAt(cpu, /autoscaler/);
    await visitor.type(cpu, "4");
    await visitor.seesRules();
  });

  journey("a bad label is made in the editor and mended in the form", async (visitor) => {
    await visitor.editor.getByText("language").click();
    await visitor.page.keyboard.press("End");
    await visitor.page.keyboard.type(" models");
    const value = visitor.field("Label 1 value");
    await visitor.seesRules("label/syntax");
    await visitor.seesAt(value, /language models/);
    assert.equal(await value.inputValue(), "language models");
    await visitor.type(value, "language-models");
    await visitor.seesRules();
  });

  journey("too many GPUs for a machine type are mended by the fix, which can be undone", async (visitor) => {
    const count = visitor.field("Count", "Worker");
    await visitor.type(visitor.field("Machine type", "Worker"), "p3.16xlarge");
    await visitor.type(count, "9");
    await visitor.seesRules("accelerator/exceeds-node");
    await visitor.seesAt(count, /p3\.16xlarge/);
    await visitor.findings.locator(".fixes").getByRole("button").first().click();
    await visitor.seesRules();
    assert.equal(await count.inputValue(), "8");
    await visitor.button("Undo").click();
    await visitor.seesRules("accelerator/exceeds-node");
  });

  journey("a pasted cluster is checked against, and a bad one says why", async (visitor) => {
    const cluster = visitor.page.getByRole("textbox", { name: "Cluster facts" });
    await visitor.field("Count", "Worker").fill("5");
    await visitor.button("Paste").click();
    await visitor.paste(ONE_GPU_NODE, cluster);
    await visitor.seesRules("accelerator/exceeds-node");
    await visitor.paste(ONE_GPU_NODE.replace('"64"', "many"), cluster);
    await settles(() => visitor.page.getByRole("alert").textContent(), /cannot be used.*many.*line 4/);
    await visitor.seesRules();
    await visitor.field("Cluster to check against").selectOption("None");
    await settles(() => visitor.page.getByRole("alert").count(), 0);
  });

  journey("a finding leads to its place past wide characters, and explains its rule", async (visitor) => {
    await visitor.paste(
      JOB.replace("labels:\n    team: language", "annotations: {a: 😀}\n  labels: {😀: x, team: a b}"),
    );
    await visitor.button(/^Error line 8 .*a b/).click();
    await settles(() => visitor.editor.evaluate((editor) => editor.getRootNode().getSelection().toString()), "a b");
    const finding = visitor.findings.locator(".finding").first();
    await finding.getByText("About").click();
    await settles(() => finding.locator(".explanation").textContent(), /Reported.*Follows /s);
  });

  journey("every example can be chosen, and no sound one has an error", async (visitor) => {
    for (const id of examplesIn("jobs")) {
      await visitor.field("Template").selectOption(id);
      assert.deepEqual(await visitor.findings.locator(".finding.error").allTextContents(), [], id);
    }
    for (const id of examplesIn("faults")) {
      await visitor.field("Template").selectOption(id);
      assert.equal(await visitor.field("Template").inputValue(), id);
    }
  });

  journey("every sample cluster can be used", async (visitor) => {
    const picker = visitor.field("Cluster to check against");
    for (const id of examplesIn("clusters")) {
      await picker.selectOption(id);
      await settles(() => visitor.findings.textContent(), /The cluster has room for \d of 4 pods/);
      await picker.selectOption("None");
      await settles(() => visitor.findings.textContent(), /Not checked/);
    }
  });
});
