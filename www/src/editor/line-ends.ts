// CodeMirror holds every line end as `\n`. This remembers what the text came with, through undo too.
import { invertedEffects } from "@codemirror/commands";
import { StateEffect, StateField } from "@codemirror/state";

export const setLineEnd = StateEffect.define<string>();

export const lineEnd = StateField.define<string>({
  create: () => "\n",
  update: (value, { effects }) => effects.findLast((effect) => effect.is(setLineEnd))?.value ?? value,
  provide: (field) =>
    invertedEffects.of(({ effects, startState }) =>
      effects.some((effect) => effect.is(setLineEnd)) ? [setLineEnd.of(startState.field(field))] : [],
    ),
});

/** That of the first line. */
export function lineEndOf(text: string): string {
  return text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
}
