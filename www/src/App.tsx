import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { FormPane } from "./form/FormPane.js";
import { Icon, IconButton } from "./Icon.js";
import { ResultsPane } from "./results/ResultsPane.js";
import { VerdictBar } from "./results/Verdict.js";
import { ClusterPane, JobPane } from "./TextPanes.js";
import { useFileDrop } from "./use-file-drop.js";
import type { Workbench } from "./workbench.js";

export function App({ workbench }: { workbench: Workbench }): JSX.Element {
  const [state, setState] = useState(workbench.state);
  useLayoutEffect(() => {
    workbench.onChange = setState;
  }, [workbench]);
  const dropTarget = useFileDrop(workbench);

  return (
    <div class="app" data-drop-target={dropTarget}>
      <header class="masthead">
        <img src="./icon.svg" alt="" width="26" height="26" />
        <h1>willrun</h1>
        <p>Will this job run on this cluster?</p>
        <p class="privacy">Checked in your browser. Nothing is sent anywhere.</p>
      </header>
      <main class="panes">
        <FormPane workbench={workbench} state={state} />
        <div class="texts">
          <JobPane workbench={workbench} state={state} />
          <ClusterPane workbench={workbench} state={state} />
        </div>
        <ResultsPane workbench={workbench} state={state} />
        {state.analysis && <VerdictBar summary={state.analysis.form.report.summary} />}
        {state.problem && (
          <div class="problem notice error" role="alert">
            <Icon name="error" />
            <p>{state.problem}</p>
            <IconButton icon="close" label="Dismiss" onClick={() => workbench.dismissProblem()} />
          </div>
        )}
      </main>
    </div>
  );
}
