import assert from "node:assert/strict";
import { describePage } from "./site.js";
import { example, settles } from "./visitor.js";

const COMMENTED = `# Nightly run 😀
apiVersion: batch/v1
kind: Job
metadata:
    name: 'train'   # keep it short
    annotations: {note: unseen by the form}
spec:
    template:
        spec:
            restartPolicy: Never
            containers:
            -   name: main
                # Pinned by the release.
                image: registry.example/train:1
                resources:
                    limits:
                        cpu: 2 # measured
                        memory: 8Gi
`;

await describePage("editing on the page", (journey) => {
  journey("a commented manifest keeps all else when it is edited through the form", async (visitor) => {
    await visitor.paste(COMMENTED);
    await visitor.type(visitor.field("Name"), "tune");
    await visitor.type(visitor.field("Image"), "other:2");
    await visitor.type(visitor.field("CPU"), "500m");
    await visitor.field("Accelerator").selectOption("NVIDIA GPU");
    const edited = COMMENTED.replace("'train'", "'tune'").replace("registry.example/train:1", "other:2");
    await visitor.seesText(`${edited.replace("cpu: 2", "cpu: 500m")}${" ".repeat(24)}nvidia.com/gpu: 1\n`);
    await visitor.seesRules();
  });

  journey("what is typed into one field is one step to undo", async (visitor) => {
    await visitor.paste(COMMENTED);
    await visitor.type(visitor.field("Memory"), "16Gi");
    await visitor.field("CPU").clear();
    await visitor.page.keyboard.type("12");
    await visitor.page.keyboard.press("ControlOrMeta+z");
    await visitor.seesText(COMMENTED.replace("8Gi", "16Gi"));
    assert.equal(await visitor.field("CPU").inputValue(), "2");
    await visitor.button("Undo").click();
    await visitor.seesText(COMMENTED);
    await visitor.button("Redo").click();
    await visitor.seesText(COMMENTED.replace("8Gi", "16Gi"));
  });

  journey("labels are added and removed by keyboard, and a key cannot be doubled", async (visitor) => {
    const [job, { keyboard }] = [example("jobs/pytorchjob"), visitor.page];
    await visitor.button("Add a label").press("Enter");
    await visitor.page.locator(".labelKey input:focus").waitFor();
    await keyboard.type("team");
    await visitor.seesAt(visitor.field("Label 2 key"), /already there/);
    await keyboard.type("-lead");
    await keyboard.press("Tab");
    await keyboard.type("no");
    await visitor.seesText(job.replace("language\n", 'language\n    team-lead: "no"\n'));
    await keyboard.press("Tab");
    await keyboard.press("Enter");
    await visitor.seesText(job);
  });

  journey("the form waits while the text is broken", async (visitor) => {
    await visitor.editor.press("ControlOrMeta+End");
    await visitor.page.keyboard.type("a: b: c");
    await visitor.seesRules("yaml/syntax");
    assert.match(await visitor.page.getByRole("region", { name: "Form" }).textContent(), /The form waits.*line 33/);
    assert.equal(await visitor.field("Name").isDisabled(), true);
    await visitor.meetsNoBarrier();
    await visitor.paste(COMMENTED);
    assert.equal(await visitor.field("Name").isEnabled(), true);
    assert.equal(await visitor.field("Name").inputValue(), "train");
  });

  journey("typing beside a finding's message changes only what is typed", async (visitor) => {
    const [job, { keyboard }] = [example("jobs/pytorchjob"), visitor.page];
    await visitor.editor.getByText("language").click();
    await keyboard.press("End");
    await keyboard.type(" and more");
    await keyboard.press("Backspace");
    await keyboard.press("Enter");
    await keyboard.type("a: b c");
    await keyboard.press("ArrowRight");
    await keyboard.type("my-");
    await visitor.seesText(job.replace("language\n", "language and mor\n    a: b c\nmy-"));
    await keyboard.press("ControlOrMeta+End");
    await keyboard.type("x: [1\n2");
    await settles(
      () =>
        visitor.editor
          .locator(".cm-line")
          .allTextContents()
          .then((lines) => lines.slice(-2).join("|")),
      /^x: \[1\| *2$/,
    );
  });

  journey("the form shows one of several jobs", async (visitor) => {
    await visitor.paste(`${COMMENTED}---\n${COMMENTED}`);
    await visitor.page.getByLabel("The text has 2 jobs").selectOption({ index: 1 });
    await visitor.type(visitor.field("Name"), "second");
    await visitor.seesText(`${COMMENTED}---\n${COMMENTED.replace("'train'", "'second'")}`);
  });

  journey("markup in a name stays text", async (visitor) => {
    const markup = "<img src=x id=planted>";
    await visitor.field("Name").fill(markup);
    await visitor.seesAt(visitor.field("Name"), new RegExp(markup));
    assert.ok((await visitor.findings.textContent()).includes(`PyTorchJob ${markup}`));
    assert.ok((await visitor.editor.locator(".cm-finding").first().textContent()).includes(markup));
    assert.equal(await visitor.page.locator("#planted").count(), 0);
  });

  journey("a file is dropped or opened, and one that is not text keeps the draft", async (visitor) => {
    await visitor.drop(visitor.editor, "job.yaml", COMMENTED.replaceAll("\n", "\r\n"));
    await visitor.seesText(COMMENTED);
    await visitor.drop(visitor.editor, "model.bin", "\0\u0001");
    await settles(() => visitor.page.getByRole("alert").textContent(), /model\.bin is not text/);
    await visitor.seesText(COMMENTED);

    const chooser = visitor.page.waitForEvent("filechooser");
    await visitor.button("Open a job's file").click();
    const buffer = Buffer.from(`\uFEFF${example("jobs/pod")}`, "utf16le");
    await (await chooser).setFiles({ name: "pod.yaml", mimeType: "text/yaml", buffer });
    await visitor.seesText(example("jobs/pod"));
    assert.equal(await visitor.page.getByRole("alert").count(), 0);
  });

  journey("a long file is checked once typing pauses", async (visitor) => {
    const jobs = Array.from({ length: 200 }, (_, index) => COMMENTED.replace("'train'", `train-${index}`));
    await visitor.drop(visitor.editor, "jobs.yaml", jobs.join("---\n"));
    await visitor.page.getByLabel("The text has 200 jobs").selectOption({ index: 199 });
    await visitor.type(visitor.field("CPU"), "");
    await visitor.seesRules("cpu/undetectable");
  });
});
