import type { Text } from "@codemirror/state";
import type { Position, Range } from "willrun";

/** The core's columns count characters, and CodeMirror's offsets count UTF-16 units. */
function offsetOf(doc: Text, { line, column }: Position): number {
  if (line > doc.lines) return doc.length;
  const { from, text } = doc.line(line);
  // The core does not count a byte order mark.
  let units = from === 0 && text.startsWith("\uFEFF") ? 1 : 0;
  for (let passed = 1; passed < column && units < text.length; passed++) {
    units += (text.codePointAt(units) ?? 0) > 0xffff ? 2 : 1;
  }
  return from + units;
}

export function spanOf(doc: Text, { start, end }: Range): { from: number; to: number } {
  return { from: offsetOf(doc, start), to: offsetOf(doc, end) };
}

export function positionOf(doc: Text, offset: number): Position {
  const { number, from } = doc.lineAt(offset);
  const before = doc.sliceString(from, offset);
  return { line: number, column: Array.from(from === 0 ? before.replace(/^\uFEFF/, "") : before).length + 1 };
}
