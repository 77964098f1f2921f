import { EditorView } from "@codemirror/view";

/** Chromium would keep a selection's colours on what is typed over it, in an inline style that a strict policy reports. */
export const overtyping = EditorView.domEventHandlers({
  beforeinput({ inputType, data, isComposing }, view) {
    if (inputType !== "insertText" || !data || isComposing || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});
