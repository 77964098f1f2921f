import type { JSX } from "preact";
import { EditorBox } from "./editor/EditorBox.js";
import type { WorkbenchProps } from "./state/workbench.js";
import { Takeaway } from "./Takeaway.js";
import { IconButton } from "./ui/Icon.js";

const TITLES = { job: "Manifest", cluster: "Cluster facts", config: ".willrun.yaml" };

export function TextPane({ workbench, isEmbedded }: WorkbenchProps & { isEmbedded: boolean }): JSX.Element {
  const editor = workbench.editors[workbench.pane];
  return (
    <section class="pane text-pane" aria-label="Text">
      <div class="pane-head">
        <h2>{TITLES[workbench.pane]}</h2>
        <IconButton icon="undo" label="Undo" isOff={!editor.canUndo} onClick={() => editor.undo()} />
        <IconButton icon="redo" label="Redo" isOff={!editor.canRedo} onClick={() => editor.redo()} />
        {isEmbedded && <Takeaway workbench={workbench} />}
      </div>
      <EditorBox editor={editor} />
    </section>
  );
}
