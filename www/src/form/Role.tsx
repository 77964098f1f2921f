import type { JSX } from "preact";
import type { FieldKind, RoleForm } from "willrun";
import { count } from "../words.js";
import { FieldRow, FindingNotes } from "./Field.js";

const ROWS: FieldKind[][] = [
  ["image"],
  ["replicas", "cpu", "memory"],
  ["accelerator", "acceleratorCount", "machineType"],
];

export function Role({ role, isAlone }: { role: RoleForm; isAlone: boolean }): JSX.Element {
  const fieldsOf = (kinds: FieldKind[]) => kinds.flatMap((kind) => role.fields.filter(({ id }) => id.kind === kind));
  return (
    <fieldset class="card">
      <legend>
        {isAlone && role.name === "main" ? "Pods" : role.name}{" "}
        <span class="aside">
          {role.chief && !isAlone && "chief · "}
          {count(role.pods, "pod")}
        </span>
      </legend>
      {ROWS.map((kinds) => (
        <FieldRow key={kinds[0]} fields={fieldsOf(kinds)} />
      ))}
      <FindingNotes indexes={role.findings} />
    </fieldset>
  );
}
