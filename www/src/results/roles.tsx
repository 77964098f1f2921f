// A role has one colour, in the form and in the picture.
import type { JSX } from "preact";

const COLOURS = 6;

export function colourOf(group: number): string {
  return `var(--role-${group % COLOURS})`;
}

export function Swatch({ group }: { group: number }): JSX.Element {
  return <span class="swatch" style={{ background: colourOf(group) }} />;
}
