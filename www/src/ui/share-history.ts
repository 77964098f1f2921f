import type { Workbench } from "../state/workbench.js";

/** Forms and fixes have no history of their own: their undo is that of the text on show. */
export function shareHistory({ editors, pane }: Workbench, event: KeyboardEvent): void {
  const key = event.key.toLowerCase();
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.altKey && (key === "z" || key === "y");
  // A real <form> is not written to the text until it is submitted.
  if (!isShortcut || (event.target instanceof Element && event.target.closest("form"))) return;
  event.preventDefault();
  if (key === "z" && !event.shiftKey) editors[pane].undo();
  else editors[pane].redo();
}
