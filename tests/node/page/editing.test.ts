import assert from "node:assert/strict";
import { describePage } from "./journeys.js";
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
    await visitor.hasFocus(visitor.field("Label 2 key"));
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

  journey("a command goes to every role in one step, and a variable to one", async (visitor) => {
    const [job, { keyboard }] = [example("jobs/pytorchjob"), visitor.page];
    await visitor.field("Command", "Master").fill("torchrun train.py --note 'a b'");
    await visitor.button("Use this command in the other role too").click();
    const changed = job.replaceAll("finetune.py", "train.py, --note, a b");
    await visitor.seesText(changed);
    await visitor.button("Add a variable").last().press("Enter");
    await visitor.hasFocus(visitor.field("Variable 1 name"));
    await keyboard.type("EPOCHS");
    await keyboard.press("Tab");
    await keyboard.type("3");
    const env = ["env:", "  - name: EPOCHS", '    value: "3"'].map((line) => `${" ".repeat(14)}${line}\n`);
    await visitor.seesText(changed + env.join(""));
  });

  journey("a Ray group is added, named and removed", async (visitor) => {
    await visitor.field("Template").selectOption("jobs/rayjob");
    await visitor.button("Add a worker group").press("Enter");
    await visitor.hasFocus(visitor.field("Role name").last());
    await visitor.page.keyboard.type("gpu");
    await visitor.seesRules("ray/duplicate-group");
    await visitor.page.keyboard.type("-spot");
    await visitor.seesIn("Totals", /2 × gpu-spot/);
    await visitor.button("Remove gpu-spot").press("Enter");
    await visitor.seesText(example("jobs/rayjob"));
    await visitor.hasFocus(visitor.button("Add a worker group"));
    assert.equal(await visitor.button("Remove head").count(), 0);
  });

  journey("the editor completes fields, and says what they mean", async (visitor) => {
    const { keyboard } = visitor.page;
    await visitor.paste(COMMENTED);
    await visitor.editor.getByText("restartPolicy").hover();
    await settles(() => visitor.page.locator(".cm-meaning").textContent(), /Never/);
    await visitor.editor.getByText("Never").click();
    await keyboard.press("End");
    await keyboard.type("\nhostI");
    await visitor.page.getByRole("option", { name: /^hostIPC/ }).click();
    await keyboard.type("true");
    await visitor.seesText(COMMENTED.replace("Never\n", `Never\n${" ".repeat(12)}hostIPC: true\n`));
  });

  journey("the form waits while the text is broken", async (visitor) => {
    await visitor.editor.press("ControlOrMeta+End");
    await visitor.page.keyboard.type("a: b: c");
    await visitor.seesRules("yaml/syntax");
    assert.match(await visitor.page.getByRole("region", { name: "Form" }).textContent(), /The form waits.*line 33/);
    assert.equal(await visitor.field("Name").isDisabled(), true);
    await visitor.meetsNoBarrier();
    await visitor.paste(COMMENTED);
    await settles(() => visitor.field("Name").inputValue(), "train");
    assert.equal(await visitor.field("Name").isEnabled(), true);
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

  journey("typing over a selection breaches no policy", async (visitor) => {
    const { keyboard } = visitor.page;
    await visitor.editor.getByText("# Data-parallel").click();
    await keyboard.press("Home");
    await keyboard.press("Shift+End");
    await keyboard.type("# Mine");
    await visitor.seesText(example("jobs/pytorchjob").replace(/.*/, "# Mine"));
    await visitor.editor.fill(COMMENTED);
    await visitor.seesText(COMMENTED);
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
    assert.ok((await visitor.region("Totals").textContent()).includes(`PyTorchJob ${markup}`));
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

  journey("a long file is checked in a worker once typing pauses", async (visitor) => {
    const jobs = Array.from({ length: 200 }, (_, index) => COMMENTED.replace("'train'", `train-${index}`));
    await visitor.drop(visitor.editor, "jobs.yaml", jobs.join("---\n"));
    await visitor.page.getByLabel("The text has 200 jobs").selectOption({ index: 199 });
    await settles(() => visitor.field("Name").inputValue(), "train-199");
    await visitor.type(visitor.field("CPU"), "");
    await visitor.seesRules("cpu/undetectable");
    assert.equal(visitor.page.workers().length, 1);
    await visitor.field("CPU").pressSequentially("16");
    await visitor.seesIn("Totals", /CPU16/);
  });
});
