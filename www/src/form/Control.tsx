import type { JSX } from "preact";
import type { Field } from "willrun";
import { isSameField, type Sheet, type Typing } from "../state/sheet.js";
import { Combobox, type Suggestion } from "../ui/Combobox.js";
import { type FormScope, useForm } from "./context.js";
import { suggestMachines } from "./machines.js";
import { OPTIONS, wordingOf } from "./wording.js";

interface ControlProps {
  field: Field;
  /** Tells like rows apart for a screen reader, and takes the place of the visible label. */
  rowName?: string;
  /** Of the element that holds what there is to say about the field. */
  notesId: string;
}

export function typingAt({ typing }: Sheet, field: Field): Typing | undefined {
  return typing && isSameField(typing.field, field.id) ? typing : undefined;
}

export function Control({ field, rowName, notesId }: ControlProps): JSX.Element {
  const scope = useForm();
  const { sheet } = scope;
  const { label, placeholder, help, isCount } = wordingOf(field);
  const typed = typingAt(sheet, field);
  const severities = field.findings.map((index) => sheet.findings[index]?.severity);
  const isInvalid = typed?.refusal !== undefined || severities.includes("error");
  const common = {
    id: `${notesId}-control`,
    class: isInvalid ? "error" : severities.includes("warning") ? "warning" : undefined,
    title: [help, ...field.paths].filter(Boolean).join("\n"),
    "aria-invalid": isInvalid,
    "aria-describedby": notesId,
    "data-findings": field.findings.join(" "),
  };
  const input = {
    ...common,
    type: "text",
    value: typed?.value ?? field.value,
    placeholder,
    readOnly: field.locked !== null && !typed,
    inputMode: isCount ? "numeric" : undefined,
    spellcheck: false,
    autocomplete: "off",
    autocapitalize: "off",
  } as const;
  const [options, suggest] = [OPTIONS[field.id.kind], input.readOnly ? undefined : suggesterOf(field, scope)];
  const type = (value: string, isSearch = false): void => sheet.type(field.id, value, isSearch);
  const choose = (value: string): void => {
    type(value);
    sheet.endTyping();
  };

  return (
    <div class={`field ${field.id.kind}`}>
      <label for={common.id} class={rowName && "unseen"}>
        {rowName ? `${rowName} ${label.toLowerCase()}` : label}
      </label>
      {options ? (
        <select
          {...common}
          value={field.value}
          disabled={field.locked !== null}
          onChange={(event) => sheet.change(field.id, event.currentTarget.value)}
        >
          {Array.from(new Set([...options.keys(), field.value]), (value) => (
            <option key={value} value={value}>
              {options.get(value) ?? value}
            </option>
          ))}
        </select>
      ) : suggest ? (
        <Combobox input={input} suggest={suggest} onType={type} onChoose={choose} onLeave={() => sheet.endTyping()} />
      ) : (
        <input {...input} onInput={(event) => type(event.currentTarget.value)} onBlur={() => sheet.endTyping()} />
      )}
    </div>
  );
}

function suggesterOf({ id }: Field, { workbench, sheet }: FormScope): ((query: string) => Suggestion[]) | undefined {
  const choices = sheet.shown?.choices;
  if (!choices) return undefined;
  if (id.kind === "machineType") return (query) => suggestMachines(workbench.engine, query, choices.machineTypes);
  const names = id.kind === "queue" ? choices.queues : id.kind === "namespace" ? choices.namespaces : [];
  if (names.length === 0) return undefined;
  return (query) => names.filter((name) => name.includes(query)).map((value) => ({ value }));
}
