import { type ComponentChildren, createContext, type JSX } from "preact";
import { useContext, useId } from "preact/hooks";
import type { Diagnostic, Field, FieldKind } from "willrun";
import { Icon } from "../Icon.js";
import { Sentence } from "../Prose.js";
import { Fixes } from "../results/Fixes.js";
import { isSameField, type Typing, type Workbench } from "../workbench.js";

interface FormScope {
  workbench: Workbench;
  /** What the fields' indexes refer to. */
  findings: Diagnostic[];
  typing?: Typing;
}

export const FormContext = createContext<FormScope | undefined>(undefined);

export function useForm(): FormScope {
  const scope = useContext(FormContext);
  if (!scope) throw new Error("a field must stand inside the form");
  return scope;
}

const WORDS: Record<FieldKind, { label: string; placeholder?: string }> = {
  name: { label: "Name" },
  namespace: { label: "Namespace", placeholder: "kubectl's current one" },
  labelKey: { label: "Key", placeholder: "key" },
  labelValue: { label: "Value", placeholder: "value" },
  image: { label: "Image", placeholder: "registry/name:tag" },
  replicas: { label: "Replicas", placeholder: "default" },
  cpu: { label: "CPU", placeholder: "not set" },
  memory: { label: "Memory", placeholder: "not set" },
  accelerator: { label: "Accelerator" },
  acceleratorCount: { label: "Count", placeholder: "0" },
  machineType: { label: "Machine type", placeholder: "any" },
};

const ACCELERATORS = new Map([
  ["", "None"],
  ["nvidia.com/gpu", "NVIDIA GPU"],
  ["amd.com/gpu", "AMD GPU"],
  ["google.com/tpu", "Google TPU"],
  ["aws.amazon.com/neuron", "Neuron device"],
  ["aws.amazon.com/neuroncore", "Neuron core"],
  ["habana.ai/gaudi", "Intel Gaudi"],
]);

/** At one field, or one role. The list has them all. */
const MOST_NOTES = 3;

interface FieldRowProps {
  fields: Field[];
  /** Tells like rows apart for a screen reader, and takes the place of the visible labels. */
  name?: string;
  /** Controls at the row's end. */
  children?: ComponentChildren;
}

/** Fields side by side, with what there is to say about each below them all, where it has room. */
export function FieldRow({ fields, name, children }: FieldRowProps): JSX.Element {
  const id = useId();
  const { typing } = useForm();
  const refusalAt = (field: Field): string | undefined =>
    typing && isSameField(typing.field, field.id) ? typing.refusal : undefined;
  return (
    <div class="field-row">
      <div class="controls">
        {fields.map((field) => (
          <Control key={field.id.kind} field={field} rowName={name} notesId={`${id}-${field.id.kind}`} />
        ))}
        {children}
      </div>
      {fields.map((field) => (
        <div key={field.id.kind} id={`${id}-${field.id.kind}`} class="notes">
          {refusalAt(field) && (
            <p class="note error" role="alert">
              <Icon name="error" />
              <span>
                <Sentence text={refusalAt(field) ?? ""} />
              </span>
            </p>
          )}
          <FindingNotes indexes={field.findings} />
          {field.locked && fields.find(({ locked }) => locked === field.locked) === field && (
            <p class="hint">{field.locked}</p>
          )}
        </div>
      ))}
    </div>
  );
}

function Control({ field, rowName, notesId }: { field: Field; rowName?: string; notesId: string }): JSX.Element {
  const { workbench, findings, typing } = useForm();
  const { label, placeholder } = WORDS[field.id.kind];
  const typed = typing && isSameField(typing.field, field.id) ? typing : undefined;
  const severities = field.findings.map((index) => findings[index]?.severity);
  const isInvalid = typed?.refusal !== undefined || severities.includes("error");
  const common = {
    id: `${notesId}-control`,
    class: isInvalid ? "error" : severities.includes("warning") ? "warning" : undefined,
    title: field.paths.join("\n"),
    "aria-invalid": isInvalid,
    "aria-describedby": notesId,
  };
  return (
    <div class={`field ${field.id.kind}`}>
      <label for={common.id} class={rowName && "unseen"}>
        {rowName ? `${rowName} ${label.toLowerCase()}` : label}
      </label>
      {field.id.kind === "accelerator" ? (
        <select
          {...common}
          value={field.value}
          disabled={field.locked !== null}
          onChange={(event) => workbench.change(field.id, event.currentTarget.value)}
        >
          {Array.from(new Set([...ACCELERATORS.keys(), field.value]), (resource) => (
            <option key={resource} value={resource}>
              {ACCELERATORS.get(resource) ?? resource}
            </option>
          ))}
        </select>
      ) : (
        <input
          {...common}
          type="text"
          value={typed?.value ?? field.value}
          placeholder={placeholder}
          readOnly={field.locked !== null && !typed}
          spellcheck={false}
          autocomplete="off"
          autocapitalize="off"
          onInput={(event) => workbench.type(field.id, event.currentTarget.value)}
          onBlur={() => workbench.endTyping()}
        />
      )}
    </div>
  );
}

export function FindingNotes({ indexes }: { indexes: number[] }): JSX.Element {
  const { workbench, findings } = useForm();
  const shown = indexes.slice(0, MOST_NOTES).flatMap((index) => findings[index] ?? []);
  return (
    <>
      {shown.map((finding, index) => (
        <div key={index} class={`note ${finding.severity}`}>
          <Icon name={finding.severity} />
          <div>
            <Sentence text={finding.message} />
            <Fixes workbench={workbench} finding={finding} />
          </div>
        </div>
      ))}
    </>
  );
}
