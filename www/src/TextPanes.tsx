import type { JSX } from "preact";
import { EditorBox } from "./editor/EditorBox.js";
import { CLUSTERS } from "./examples.js";
import { Icon, IconButton } from "./Icon.js";
import { Sentence } from "./Prose.js";
import { ExamplePicker, OpenFile } from "./Sources.js";
import type { PaneProps, Workbench } from "./workbench.js";

export function JobPane({ workbench }: PaneProps): JSX.Element {
  const editor = workbench.editors.job;
  return (
    <section class="pane job-pane" aria-label="Manifest">
      <div class="pane-head">
        <h2>Manifest</h2>
        <IconButton icon="undo" label="Undo" isOff={!editor.canUndo} onClick={() => editor.undo()} />
        <IconButton icon="redo" label="Redo" isOff={!editor.canRedo} onClick={() => editor.redo()} />
        <OpenFile workbench={workbench} pane="job" label="Open a job's file" />
      </div>
      <EditorBox editor={editor} />
    </section>
  );
}

export function ClusterPane({ workbench, state: { clusterError, isClusterOpen } }: PaneProps): JSX.Element {
  const editor = workbench.editors.cluster;
  return (
    <section class="pane cluster-pane" aria-label="Cluster">
      <div class="pane-head">
        <h2>Cluster</h2>
        <ExamplePicker
          workbench={workbench}
          pane="cluster"
          label="Cluster to check against"
          groups={{ Samples: CLUSTERS }}
          blank="None"
        />
        <button type="button" aria-expanded={isClusterOpen} onClick={() => workbench.showCluster(!isClusterOpen)}>
          {isClusterOpen ? "Hide" : editor.length > 0 ? "Edit" : "Paste"}
        </button>
        <OpenFile workbench={workbench} pane="cluster" label="Open a cluster's file" />
      </div>
      {clusterError && <ClusterError workbench={workbench} error={clusterError} />}
      {isClusterOpen && <EditorBox editor={editor} />}
    </section>
  );
}

function ClusterError({ workbench, error }: { workbench: Workbench; error: string }): JSX.Element {
  const [place = "", line, column] = /^cluster:(\d+):(\d+): /.exec(error) ?? [];
  const start = { line: Number(line), column: Number(column) };
  return (
    <div class="notice error" role="alert">
      <Icon name="error" />
      <p>
        <strong>This cluster cannot be used, so the job is checked without it.</strong>{" "}
        <Sentence text={error.slice(place.length)} />.{" "}
        {place && (
          <button type="button" class="link" onClick={() => workbench.reveal("cluster", { start, end: start })}>
            Go to line {line}
          </button>
        )}
      </p>
    </div>
  );
}
