import { useEffect, useState } from "preact/hooks";
import type { Pane, Workbench } from "./workbench.js";

/** A file dropped on the cluster's pane is the cluster, and anywhere else the job. Gives the pane it would go to. */
export function useFileDrop(workbench: Workbench): Pane | undefined {
  const [target, setTarget] = useState<Pane>();
  useEffect(() => {
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      // Left alone, the editor would insert the file's text, and the browser would leave the page.
      event.preventDefault();
      event.stopPropagation();
      const pane = event.target instanceof Element && event.target.closest(".cluster-pane") ? "cluster" : "job";
      const [file] = event.dataTransfer.files;
      setTarget(event.type === "dragover" ? pane : undefined);
      if (event.type === "drop" && file) void workbench.open(pane, file);
    };
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      window.addEventListener(type, onDrag, { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  }, [workbench]);
  return target;
}
