import type { JSX } from "preact";
import type { Diagnostic, JobForm, ObjectId } from "willrun";
import type { TextEditor } from "../editor/text-editor.js";
import { FAULTS, JOBS } from "../examples.js";
import { Icon } from "../Icon.js";
import { Sentence } from "../Prose.js";
import { ExamplePicker } from "../Sources.js";
import { count } from "../words.js";
import type { PaneProps, Workbench } from "../workbench.js";
import { FieldRow, FormContext } from "./Field.js";
import { Labels } from "./Labels.js";
import { Role } from "./Role.js";

const TEMPLATES = { "Start from a sound job": JOBS, "See a fault": FAULTS };

export function FormPane({ workbench, state: { analysis, job, typing } }: PaneProps): JSX.Element {
  const { report, jobs = [], waitsFor = null } = analysis?.form ?? {};
  const cause = waitsFor === null || workbench.editors.job.length === 0 ? undefined : report?.diagnostics[waitsFor];
  // A waiting form shows an earlier text, whose findings are gone.
  const findings = (!cause && report?.diagnostics) || [];
  return (
    <section class="pane form-pane" aria-label="Form">
      <div class="pane-head">
        <h2>Job</h2>
        <ExamplePicker workbench={workbench} pane="job" label="Template" groups={TEMPLATES} blank="Empty" />
      </div>
      <div class="pane-body">
        {cause && <Waiting workbench={workbench} cause={cause} />}
        {!cause && !job && (
          <p class="empty">There is no job in the text. Choose a template, paste a manifest or drop a file.</p>
        )}
        {job && (
          <fieldset
            class="job"
            disabled={cause !== undefined}
            onKeyDown={(event) => shareHistory(event, workbench.editors.job)}
          >
            {jobs.length > 1 && <JobPicker workbench={workbench} jobs={jobs} chosen={job.index} />}
            <FormContext.Provider value={{ workbench, findings, typing }}>
              <JobFields job={job} />
            </FormContext.Provider>
          </fieldset>
        )}
      </div>
    </section>
  );
}

function JobFields({ job }: { job: JobForm }): JSX.Element {
  return (
    <>
      <fieldset class="card">
        <legend>{job.kind}</legend>
        <FieldRow fields={job.fields} />
        {job.takesLabels && <Labels labels={job.labels} />}
      </fieldset>
      {job.roles.map((role, index) => (
        <Role key={index} role={role} isAlone={job.roles.length === 1} />
      ))}
      {job.omitted > 0 && <p class="empty">The text has {count(job.omitted, "more row")} than the form shows.</p>}
    </>
  );
}

function JobPicker({
  workbench,
  jobs,
  chosen,
}: {
  workbench: Workbench;
  jobs: ObjectId[];
  chosen: number;
}): JSX.Element {
  return (
    <label class="field">
      <span>The text has {jobs.length} jobs. Show</span>
      <select value={chosen} onChange={(event) => workbench.selectJob(event.currentTarget.selectedIndex)}>
        {jobs.map(({ kind, name }, index) => (
          <option key={index} value={index}>
            {kind} {name}
          </option>
        ))}
      </select>
    </label>
  );
}

function Waiting({ workbench, cause }: { workbench: Workbench; cause: Diagnostic }): JSX.Element {
  return (
    <div class="notice warning waiting">
      <Icon name="warning" />
      <p>
        <strong>The form waits until the text can be read.</strong> <Sentence text={cause.message} />.{" "}
        <button type="button" class="link" onClick={() => workbench.reveal("job", cause.range)}>
          Go to line {cause.range.start.line}
        </button>
      </p>
    </div>
  );
}

/** The form has no history of its own: its undo is the text's. */
function shareHistory(event: KeyboardEvent, editor: TextEditor): void {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || event.altKey || (key !== "z" && key !== "y")) return;
  event.preventDefault();
  if (key === "z" && !event.shiftKey) editor.undo();
  else editor.redo();
}
