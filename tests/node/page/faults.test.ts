import assert from "node:assert/strict";
import { describePage } from "./journeys.js";
import { example, settles } from "./visitor.js";

const JOB = example("jobs/pytorchjob");

await describePage("findings on the page", (journey) => {
  journey("it opens on a valid example, with its totals", async (visitor) => {
    await visitor.seesText(JOB);
    await visitor.seesRules();
    assert.deepEqual(await visitor.region("Totals").getByRole("definition").allTextContents(), [
      "4",
      "4",
      "24",
      "128 GiB",
    ]);
  });

  journey("mixed frameworks are made and fixed in the form", async (visitor) => {
    const image = visitor.field("Image", "Worker");
    const original = await image.inputValue();
    await image.fill("tensorflow/tensorflow:2.17.0-gpu");
    await visitor.seesRules("framework/mixed");
    await visitor.seesGates("passed", "passed", "passed", "not checked", "failed");
    await visitor.seesAt(image, /TensorFlow/);
    assert.equal(await image.getAttribute("aria-invalid"), "true");
    assert.match(await visitor.editor.locator(".cm-finding").textContent(), /^Error .*TensorFlow/);
    await settles(() => visitor.page.getByRole("status").textContent(), /^1 error\. .*TensorFlow/);
    await image.fill(original);
    await visitor.seesRules();
    await visitor.seesText(JOB);
  });

  journey("an undetectable CPU is made and fixed in the form", async (visitor) => {
    await visitor.field("Template").selectOption("jobs/raycluster");
    const cpu = visitor.field("CPU").last();
    await visitor.type(cpu, "");
    await visitor.seesRules("cpu/undetectable");
    await visitor.seesAt(cpu, /autoscaler/);
    await visitor.type(cpu, "4");
    await visitor.seesIn("Ray autoscaler", /gpu1 to 44\sCPU · 1\sGPU/);
    await visitor.seesRules();
  });

  journey("a bad label is made and fixed in the form, and its finding leads to its field", async (visitor) => {
    const value = visitor.field("Label 1 value");
    await visitor.type(value, "language models");
    await visitor.seesRules("label/syntax");
    await visitor.findings.getByRole("button", { name: /has a space/ }).click();
    await visitor.hasFocus(value);
    await visitor.seesAt(value, /language models/);
    await visitor.type(value, "language-models");
    await visitor.seesRules();
  });

  journey("too many GPUs for a machine type are corrected by fixes, which can be undone", async (visitor) => {
    const count = visitor.field("Count", "Worker");
    await visitor.type(visitor.field("Machine type", "Worker"), "p3.16xlarge");
    await visitor.type(count, "9");
    await visitor.seesAt(count, /9 nvidia\.com\/gpu.*p3\.16xlarge/);
    await visitor.region("Form").getByRole("button", { name: "Ask for 8" }).click();
    await visitor.hasFocus(count);
    assert.equal(await count.inputValue(), "8");
    await visitor.button("Undo").click();
    await visitor.findings.getByRole("button", { name: "Ask for 8" }).click();
    await visitor.seesRules("runtime/shared-memory");
    await visitor.findings.locator(".fixes").getByRole("button").first().click();
    await visitor.seesRules();
    await visitor.page.keyboard.press("ControlOrMeta+z");
    await visitor.seesRules("runtime/shared-memory");
  });

  journey("a finding leads to its place past wide characters, and explains its rule", async (visitor) => {
    await visitor.paste(
      JOB.replace("labels:\n    team: language", "annotations: {a: 😀}\n  labels: {😀: x, team: a b}"),
    );
    await visitor.button("line 8").last().click();
    await settles(() => visitor.editor.evaluate((editor) => editor.getRootNode().getSelection().toString()), "a b");
    const finding = visitor.findings.locator(".finding").first();
    await finding.getByText("About").click();
    await settles(() => finding.locator(".explanation").textContent(), /Reported.*Follows /s);
  });

  journey("every template is free of findings, with and without a cluster, and no fault is", async (visitor) => {
    const templates = await visitor.choicesOf("Template", "jobs/");
    const seesNone = async () => {
      for (const id of templates) {
        await visitor.field("Template").selectOption(id);
        assert.match(await visitor.region("Answer").textContent(), /No findings|It will run/, id);
      }
    };
    assert.ok(templates.length >= 10);
    await seesNone();
    for (const id of await visitor.choicesOf("Template", "faults/")) {
      await visitor.field("Template").selectOption(id);
      assert.notEqual(await visitor.findings.count(), 0, id);
    }
    await visitor.button("Try a sample").click();
    await seesNone();
  });
});
