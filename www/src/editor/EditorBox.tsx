import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { TextEditor } from "./text-editor.js";

/** Shows an editor, which outlives the component. */
export function EditorBox({ editor }: { editor: TextEditor }): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current?.replaceChildren(editor.dom), [editor]);
  return <div class="editor" ref={box} />;
}
