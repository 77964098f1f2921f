import type { ComponentChildren, JSX } from "preact";
import { useRef } from "preact/hooks";
import { CLUSTERS, CONFIGS, TEMPLATES } from "../examples.js";
import type { Pane } from "../state/texts.js";
import type { WorkbenchProps } from "../state/workbench.js";
import { ExamplePicker } from "./ExamplePicker.js";
import { Icon } from "./Icon.js";
import { shareHistory } from "./share-history.js";

const SAMPLES = { prompt: "Samples", blank: "None" };

const HEADS = {
  job: { title: "Job", label: "Template", groups: TEMPLATES, prompt: "Templates", blank: "Empty" },
  cluster: { title: "Cluster", label: "Sample cluster", groups: CLUSTERS, ...SAMPLES },
  config: { title: "Site config", label: "Sample config", groups: CONFIGS, ...SAMPLES },
};

/** The pane beside a text. Its head offers where the text can come from: an example, or a file. */
export function FormPane({ workbench, children }: WorkbenchProps & { children: ComponentChildren }): JSX.Element {
  const { pane } = workbench;
  const { title, ...picker } = HEADS[pane];
  return (
    <section class="pane form-pane" aria-label="Form" onKeyDown={(event) => shareHistory(workbench, event)}>
      <div class="pane-head">
        <h2>{title}</h2>
        <ExamplePicker workbench={workbench} pane={pane} {...picker} />
        <OpenFile workbench={workbench} pane={pane} label={`Open a ${pane}'s file`} />
      </div>
      <div class="pane-body">{children}</div>
    </section>
  );
}

function OpenFile({ workbench, pane, label }: WorkbenchProps & { pane: Pane; label: string }): JSX.Element {
  const chooser = useRef<HTMLInputElement>(null);
  const open = (input: HTMLInputElement): void => {
    const files = Array.from(input.files ?? []);
    if (files.length > 0) void workbench.openFiles(pane, files);
    // Or the same file could not be chosen twice.
    input.value = "";
  };
  return (
    <>
      <button type="button" aria-label={label} onClick={() => chooser.current?.click()}>
        <Icon name="open" /> Open
      </button>
      <input
        ref={chooser}
        type="file"
        hidden
        multiple={pane !== "config"}
        onChange={(event) => open(event.currentTarget)}
      />
    </>
  );
}
