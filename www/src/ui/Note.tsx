import type { ComponentChildren, JSX } from "preact";
import { Icon, type Tone } from "./Icon.js";
import { Sentence } from "./Prose.js";

interface NoteProps {
  tone: Tone;
  /** What it means for the user, before the details in `text`. */
  lead?: string;
  text: string;
  /** A screen reader says it as soon as it shows. */
  isAlert?: boolean;
  children?: ComponentChildren;
}

export function Note({ tone, lead, text, isAlert, children }: NoteProps): JSX.Element {
  return (
    <div class={`note ${tone}`} role={isAlert ? "alert" : undefined}>
      <Icon name={tone} />
      <div>
        {lead && <strong>{lead} </strong>}
        <Sentence text={text} /> {children}
      </div>
    </div>
  );
}
