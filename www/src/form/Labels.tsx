import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { LabelForm } from "willrun";
import { Icon, IconButton } from "../Icon.js";
import { FieldRow, useForm } from "./Field.js";

export function Labels({ labels }: { labels: LabelForm[] }): JSX.Element {
  const { workbench } = useForm();
  const rows = useRef<HTMLFieldSetElement>(null);
  const addButton = useRef<HTMLButtonElement>(null);

  const add = (): void => {
    workbench.change({ kind: "labelKey", index: labels.length }, unusedKey(labels));
    requestAnimationFrame(() => {
      const key = rows.current?.querySelectorAll<HTMLInputElement>(".labelKey input")[labels.length];
      key?.focus();
      key?.select();
    });
  };
  const remove = ({ key }: LabelForm): void => {
    workbench.change(key.id, null);
    addButton.current?.focus();
  };

  return (
    <fieldset class="labels" ref={rows}>
      <legend>Labels</legend>
      {labels.map((label, index) => (
        <FieldRow key={index} fields={[label.key, label.value]} name={`Label ${index + 1}`}>
          <IconButton
            icon="close"
            label={`Remove label ${index + 1}`}
            isOff={label.key.locked !== null}
            onClick={() => remove(label)}
          />
        </FieldRow>
      ))}
      <button type="button" class="link" ref={addButton} onClick={add}>
        <Icon name="add" /> Add a label
      </button>
    </fieldset>
  );
}

function unusedKey(labels: LabelForm[]): string {
  const taken = new Set(labels.map(({ key }) => key.value));
  let number = labels.length + 1;
  while (taken.has(`label-${number}`)) number++;
  return `label-${number}`;
}
