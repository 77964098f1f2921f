import { EditorView } from "@codemirror/view";

/** Chromium would keep a selection's colours on what is typed over it, in an inline style that a strict policy reports. */
export const overtyping = EditorView.domEventHandlers({
  beforeinput({ inputType, data, isComposing }, view) {
    const { from, to } = selectedIn(view);
    if (inputType !== "insertText" || !data || isComposing || from === to) return false;
    const insert = view.state.toText(data);
    const selection = { anchor: from + insert.length };
    view.dispatch({ changes: { from, to, insert }, selection, userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

/** The editor may not have heard yet of a selection that was just made. */
function selectedIn(view: EditorView): { from: number; to: number } {
  const { main } = view.state.selection;
  // Only Chromium gives a shadow root a selection of its own.
  const shown = (view.root as Partial<Document>).getSelection?.();
  const range = main.empty && shown?.rangeCount ? shown.getRangeAt(0) : undefined;
  if (!range || range.collapsed) return main;
  const { startContainer, startOffset, endContainer, endOffset } = range;
  return { from: view.posAtDOM(startContainer, startOffset), to: view.posAtDOM(endContainer, endOffset) };
}
