// <willrun-form>: the form, the editor and the answer, for another page to mount. See docs/embedding.md.
import { render } from "preact";
import type { Gate, Report, WorkloadPlan } from "willrun";
import { App } from "./App.js";
import { OPENING_TEXT } from "./examples.js";
import { PANES, type Pane, type Texts } from "./state/texts.js";
import { Workbench } from "./state/workbench.js";
import { styleSheet } from "./styles/sheet.js";
import { Note } from "./ui/Note.js";
import { messageOf } from "./words.js";

/** The detail of a `willrun-change` event. */
export interface Answer {
  manifest: string;
  /** The manifest holds a job, and no error was found in it. */
  ok: boolean;
  report: Report;
  gates: Gate[];
  /** Of the job that the form shows. */
  plan: WorkloadPlan | null;
}

/** Each text's property. With `-src` after it, it is the attribute that gives the text's address. */
const PROPERTIES = { job: "manifest", cluster: "cluster", config: "config" } as const;

export class WillrunForm extends HTMLElement {
  static readonly formAssociated = true;
  static readonly observedAttributes = PANES.map((pane) => `${PROPERTIES[pane]}-src`);

  readonly #root = this.attachShadow({ mode: "open" });
  readonly #internals = this.attachInternals();
  /** What the host has given. */
  readonly #given: Texts = { job: OPENING_TEXT, cluster: "", config: "" };
  /** The latest request for each text that is still on its way. */
  readonly #fetching = new Map<Pane, Promise<void>>();
  /** Why a text could not be fetched. */
  readonly #failures = new Map<Pane, string>();
  #workbench: Workbench | undefined;
  #isStarted = false;
  #answer: Answer | undefined;
  #toldFaults: Workbench["faults"] | undefined;

  get manifest(): string {
    return this.#workbench?.texts.job ?? this.#given.job;
  }

  set manifest(content: unknown) {
    this.#give("job", content);
  }

  get cluster(): string {
    return this.#given.cluster;
  }

  set cluster(content: unknown) {
    this.#give("cluster", content);
  }

  get config(): string {
    return this.#given.config;
  }

  set config(content: unknown) {
    this.#give("config", content);
  }

  /** That of the last `willrun-change` event. */
  get answer(): Answer | undefined {
    return this.#answer;
  }

  connectedCallback(): void {
    if (this.#isStarted) return;
    this.#isStarted = true;
    this.#root.adoptedStyleSheets = [styleSheet];
    // A value set before this script ran is a plain property, and hides the accessor.
    for (const pane of PANES.filter((pane) => Object.hasOwn(this, PROPERTIES[pane]))) {
      const content = this[PROPERTIES[pane]];
      Reflect.deleteProperty(this, PROPERTIES[pane]);
      this.#give(pane, content);
    }
    this.#setProblem("The job has not been checked yet.");
    render(<p class="loading">Loading the checker…</p>, this.#root);
    this.#start().catch((error: unknown) => {
      render(<Note tone="error" isAlert lead="The checker did not start." text={messageOf(error)} />, this.#root);
      this.#emit("willrun-error", { message: messageOf(error) });
    });
  }

  attributeChangedCallback(attribute: string, _old: string | null, address: string | null): void {
    const pane = PANES.find((pane) => attribute.startsWith(PROPERTIES[pane]));
    if (!pane || address === null) return;
    const isLatest = (): boolean => this.#fetching.get(pane) === request;
    const request: Promise<void> = fetchText(address).then(
      (text) => {
        if (isLatest()) this.#give(pane, text);
      },
      (error: unknown) => {
        if (isLatest()) this.#fail(pane, `The ${PROPERTIES[pane]} at ${address} cannot be read: ${messageOf(error)}.`);
      },
    );
    this.#fetching.set(pane, request);
  }

  async #start(): Promise<void> {
    await Promise.all(this.#fetching.values());
    const workbench = await Workbench.open({ ...this.#given });
    this.#workbench = workbench;
    // The host may have given more in the meantime.
    workbench.load(this.#given);
    workbench.listen((news) => {
      if (news === "answer") this.#publish(workbench);
      else if (news === "text" && workbench.isChecking) this.#setProblem("The job is still being checked.");
    });
    for (const text of this.#failures.values()) workbench.notify({ tone: "error", text });
    render(<App workbench={workbench} />, this.#root);
    if (!workbench.isChecking) this.#publish(workbench);
  }

  #give(pane: Pane, content: unknown): void {
    this.#fetching.delete(pane);
    this.#failures.delete(pane);
    this.#given[pane] = typeof content === "string" ? content : content == null ? "" : JSON.stringify(content, null, 2);
    this.#workbench?.load({ [pane]: this.#given[pane] });
  }

  #fail(pane: Pane, message: string): void {
    this.#fetching.delete(pane);
    this.#failures.set(pane, message);
    this.#workbench?.notify({ tone: "error", text: message });
    this.#emit("willrun-error", { message });
  }

  #publish({ job: { form }, faults, texts }: Workbench): void {
    if (!form) return;
    const { report, gates, plan, jobs } = form;
    const error = report.diagnostics.find(({ severity, file }) => severity === "error" && file === "job");
    const problem = error?.message ?? (jobs.length === 0 ? "There is no job in the text." : undefined);
    this.#answer = { manifest: texts.job, ok: !problem, report, gates, plan };
    this.#internals.setFormValue(texts.job);
    this.#setProblem(problem);
    if (faults !== this.#toldFaults) {
      this.#toldFaults = faults;
      for (const [pane, { message, position }] of Object.entries(faults)) {
        this.#emit("willrun-error", { message: `${pane}:${position.line}:${position.column}: ${message}` });
      }
    }
    this.#emit("willrun-change", this.#answer);
  }

  /** A form around the element is not submitted while there is one. */
  #setProblem(problem: string | undefined): void {
    const anchor = this.#root.querySelector<HTMLElement>(".form-pane select") ?? undefined;
    this.#internals.setValidity({ customError: problem !== undefined }, problem?.replaceAll("`", ""), anchor);
  }

  /** After the present change is over, so that a listener may make another. */
  #emit(type: string, detail: unknown): void {
    queueMicrotask(() => this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true })));
  }
}

async function fetchText(address: string): Promise<string> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.text();
}

if (!customElements.get("willrun-form")) customElements.define("willrun-form", WillrunForm);
