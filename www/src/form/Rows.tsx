import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { FieldKind, Table } from "willrun";
import { Icon, IconButton } from "../ui/Icon.js";
import { capitalised } from "../words.js";
import { focusLast, useForm } from "./context.js";
import { FieldRow } from "./FieldRow.js";

const LABELS = { title: "Labels", noun: "label", stem: "label-" };

const WORDS: Partial<Record<FieldKind, typeof LABELS>> = {
  envName: { title: "Environment", noun: "variable", stem: "VARIABLE_" },
  taintKey: { title: "Taints", noun: "taint", stem: "taint-" },
};

/** Labels, variables or taints. */
export function Rows({ table }: { table: Table }): JSX.Element {
  const { sheet } = useForm();
  const { title, noun, stem } = WORDS[table.kind] ?? LABELS;
  const group = useRef<HTMLFieldSetElement>(null);
  const addButton = useRef<HTMLButtonElement>(null);

  const add = (): void => {
    if (!table.next) return;
    sheet.change(table.next, unusedKey(table, stem));
    focusLast(group.current, ".field-row");
  };
  return (
    <fieldset class={table.rows.length > 0 ? "rows" : "rows bare"} ref={group}>
      <legend class={table.rows.length > 0 ? undefined : "unseen"}>{title}</legend>
      {table.rows.map((fields, index) => (
        <FieldRow key={index} fields={fields} name={`${capitalised(noun)} ${index + 1}`}>
          <IconButton
            icon="close"
            label={`Remove ${noun} ${index + 1}`}
            isOff={fields[0]?.locked !== null}
            onClick={() => {
              if (fields[0]) sheet.change(fields[0].id, null);
              addButton.current?.focus();
            }}
          />
        </FieldRow>
      ))}
      {table.next && (
        <button type="button" class="add" ref={addButton} onClick={add}>
          <Icon name="add" /> Add a {noun}
        </button>
      )}
    </fieldset>
  );
}

function unusedKey({ rows }: Table, stem: string): string {
  const taken = new Set(rows.map(([key]) => key?.value));
  let number = rows.length + 1;
  while (taken.has(stem + number)) number++;
  return stem + number;
}
