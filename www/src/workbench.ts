// The page's state: two texts, and what the core says of them. It decides nothing about a job.
import {
  type Change,
  createEngine,
  type Diagnostic,
  type Engine,
  type FieldId,
  type Fix,
  type Form,
  type JobForm,
  type Plan,
  type Range,
} from "willrun";
import { TextEditor } from "./editor/text-editor.js";
import { readText } from "./files.js";
import { messageOf } from "./words.js";

export type Pane = "job" | "cluster";

export interface Analysis {
  form: Form;
  plan: Plan;
}

/** What is being typed into a form field. It is shown as typed, even when it cannot be written. */
export interface Typing {
  field: FieldId;
  value: string;
  refusal?: string;
}

export interface State {
  /** Absent when the core could not answer; `problem` then says why. */
  analysis?: Analysis;
  /** The job in the form. While the text is broken, it is the last one that could be read. */
  job?: JobForm;
  typing?: Typing;
  clusterError?: string;
  isClusterOpen: boolean;
  /** What went wrong with the last thing that the user asked for. */
  problem?: string;
}

/** A shorter job is checked at every keystroke, and a longer one at a pause. */
const INSTANT_LENGTH = 50_000;
const PAUSE_MS = 250;

export function isSameField(a: FieldId, b: FieldId): boolean {
  return a.kind === b.kind && a.index === b.index;
}

/** The panes' names serve as the file names of findings. */
export function paneOf(finding: Diagnostic): Pane {
  return finding.file === "cluster" ? "cluster" : "job";
}

export class Workbench {
  readonly editors: Record<Pane, TextEditor>;
  state: State = { isClusterOpen: false };
  onChange: (state: State) => void = () => {};

  readonly #withoutCluster: Engine;
  #engine: Engine;
  #jobIndex = 0;
  /** The panes whose text has changed since it was last checked. */
  readonly #waiting = new Map<Pane, ReturnType<typeof setTimeout>>();

  constructor(engine: Engine, text: string) {
    this.#withoutCluster = this.#engine = engine;
    this.editors = {
      job: new TextEditor({
        label: "Job manifest",
        placeholder: "Paste a job here, or drop a file",
        text,
        onChange: (isFromForm) => this.#jobChanged(isFromForm),
      }),
      cluster: new TextEditor({
        label: "Cluster facts",
        placeholder: "Paste the output of kubectl get nodes -o yaml, or an eksctl ClusterConfig",
        text: "",
        onChange: () => this.#later("cluster", () => this.#loadCluster()),
      }),
    };
    this.#analyse();
  }

  /** Replaces a pane's text, in a step that can be undone. */
  load(pane: Pane, text: string): void {
    if (pane === "job") this.#jobIndex = 0;
    // Should the new text be broken, the form must not go on showing the old job.
    this.#update(pane === "job" ? { problem: undefined, job: undefined } : { problem: undefined });
    this.editors[pane].load(text);
  }

  async open(pane: Pane, file: File): Promise<void> {
    try {
      this.load(pane, await readText(file));
    } catch (error) {
      this.#update({ problem: messageOf(error) });
    }
  }

  dismissProblem(): void {
    this.#update({ problem: undefined });
  }

  showCluster(isClusterOpen: boolean): void {
    this.#update({ isClusterOpen });
  }

  selectJob(index: number): void {
    this.#jobIndex = index;
    this.#analyse();
  }

  /** One keystroke in a form field. All that is typed before `endTyping` is one step to undo. */
  type(field: FieldId, value: string): void {
    if (this.state.typing && !isSameField(this.state.typing.field, field)) this.endTyping();
    this.#update({ typing: { field, value, refusal: this.#revise(field, value) } });
  }

  endTyping(): void {
    this.editors.job.endRevision();
    this.#update({ typing: undefined });
  }

  /** Makes a change that is complete in itself, such as a choice from a list. */
  change(field: FieldId, value: Change["value"]): void {
    this.endTyping();
    this.#update({ problem: this.#revise(field, value) });
    this.endTyping();
  }

  applyFix(finding: Diagnostic, fix: Fix): void {
    // A fix's positions hold only in the text that was checked.
    const pane = paneOf(finding);
    if (!this.#waiting.has(pane)) this.editors[pane].apply(fix.edits);
  }

  reveal(pane: Pane, range: Range): void {
    if (pane === "cluster") this.showCluster(true);
    // The pane must be on screen before it can take the focus.
    requestAnimationFrame(() => this.editors[pane].reveal(range));
  }

  /** A built-in rule's page, in Markdown. */
  explain(rule: string): string | undefined {
    return this.#engine.rules().find(({ id }) => id === rule)?.explanation;
  }

  /** Gives the reason, if the change is refused. */
  #revise(field: FieldId, value: Change["value"]): string | undefined {
    const editor = this.editors.job;
    try {
      editor.revise((text) => this.#engine.changeForm(text, { job: this.#jobIndex, field, value }));
      return undefined;
    } catch (error) {
      editor.revise(() => []);
      return messageOf(error);
    }
  }

  #jobChanged(isFromForm: boolean): void {
    if (!isFromForm) this.#update({ typing: undefined });
    if (this.editors.job.length <= INSTANT_LENGTH) this.#analyse();
    else this.#later("job", () => this.#analyse());
  }

  #later(pane: Pane, work: () => void): void {
    this.#stopWaiting(pane);
    this.#waiting.set(pane, setTimeout(work, PAUSE_MS));
    this.#update({});
  }

  #stopWaiting(pane: Pane): void {
    clearTimeout(this.#waiting.get(pane));
    this.#waiting.delete(pane);
  }

  /** A cluster that cannot be used counts as none, so that the job's own findings go on. */
  async #loadCluster(): Promise<void> {
    const content = this.editors.cluster.text;
    let [engine, clusterError]: [Engine, string?] = [this.#withoutCluster];
    try {
      if (content.trim()) engine = await createEngine({ cluster: { file: "cluster", content } });
    } catch (error) {
      clusterError = messageOf(error);
    }
    if (this.#engine !== this.#withoutCluster) this.#engine.free();
    this.#engine = engine;
    this.#stopWaiting("cluster");
    this.#update({ clusterError });
    this.#analyse();
  }

  #analyse(): void {
    this.#stopWaiting("job");
    const text = this.editors.job.text;
    try {
      const form = this.#engine.form(text, { file: "job", job: this.#jobIndex });
      const lastReadable = form.waitsFor === null || !text.trim() ? undefined : this.state.job;
      this.#jobIndex = form.job?.index ?? this.#jobIndex;
      this.#update({ analysis: { form, plan: this.#engine.plan(text) }, job: form.job ?? lastReadable });
    } catch (error) {
      this.#update({ analysis: undefined, job: undefined, problem: messageOf(error) });
    }
    const findings = this.state.analysis?.form.report.diagnostics ?? [];
    for (const pane of ["job", "cluster"] as const) {
      if (!this.#waiting.has(pane)) this.editors[pane].show(findings.filter((finding) => paneOf(finding) === pane));
    }
  }

  #update(changes: Partial<State>): void {
    this.state = { ...this.state, ...changes };
    this.onChange(this.state);
  }
}

/** What each pane of the page is given. */
export interface PaneProps {
  workbench: Workbench;
  state: State;
}
