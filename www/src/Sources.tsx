// Where a pane's text can come from: an example, or a file.
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { Example } from "./examples.js";
import { Icon } from "./Icon.js";
import type { Pane, Workbench } from "./workbench.js";

interface SourceProps {
  workbench: Workbench;
  pane: Pane;
  label: string;
}

interface ExamplePickerProps extends SourceProps {
  /** By their headings. */
  groups: Record<string, Example[]>;
  /** What to call the choice of no text at all. */
  blank: string;
}

/** It shows the example that the text is equal to, so it stays right through edits and undo. */
export function ExamplePicker({ workbench, pane, label, groups, blank }: ExamplePickerProps): JSX.Element {
  const examples = [{ id: "blank", title: blank, text: "" }, ...Object.values(groups).flat()];
  const editor = workbench.editors[pane];
  const chosen = examples.find(({ text }) => text.length === editor.length && text === editor.text);
  const choose = (id: string): void => {
    const example = examples.find((example) => example.id === id);
    if (example) workbench.load(pane, example.text);
  };
  return (
    <select aria-label={label} value={chosen?.id ?? "own"} onChange={(event) => choose(event.currentTarget.value)}>
      <option value="own" disabled hidden>
        Your own text
      </option>
      <option value="blank">{blank}</option>
      {Object.entries(groups).map(([heading, examples]) => (
        <optgroup key={heading} label={heading}>
          {examples.map(({ id, title }) => (
            <option key={id} value={id}>
              {title}
            </option>
          ))}
        </optgroup>
      ))}
    </select>
  );
}

export function OpenFile({ workbench, pane, label }: SourceProps): JSX.Element {
  const chooser = useRef<HTMLInputElement>(null);
  const open = (input: HTMLInputElement): void => {
    const file = input.files?.[0];
    if (file) void workbench.open(pane, file);
    // Or the same file could not be chosen twice.
    input.value = "";
  };
  return (
    <>
      <button type="button" aria-label={label} onClick={() => chooser.current?.click()}>
        <Icon name="open" /> Open
      </button>
      <input ref={chooser} type="file" hidden onChange={(event) => open(event.currentTarget)} />
    </>
  );
}
