// A text with a form over it: the job, or the cluster's pools.
import type { Change, Diagnostic, FieldId, Form, FormOptions, JobForm } from "willrun";
import type { TextEditor } from "../editor/text-editor.js";
import { messageOf } from "../words.js";
import { Background } from "./background.js";
import { Pause } from "./pause.js";
import type { Site } from "./site.js";

/** What is being typed into a form field. It is shown as typed, even when it cannot be written. */
export interface Typing {
  field: FieldId;
  value: string;
  refusal?: string;
}

export interface SheetHost {
  site(): Site;
  /** `hasAnswer` says that `form` is new. */
  changed(hasAnswer: boolean): void;
  complain(problem: string): void;
}

export function isSameField(a: FieldId, b: FieldId): boolean {
  return a.kind === b.kind && a.index === b.index && a.row === b.row;
}

export class Sheet {
  /** The core's latest answer. */
  form: Form | undefined;
  /** The job in the form. While the text is broken, it is the last one that could be read. */
  shown: JobForm | undefined;
  typing: Typing | undefined;
  /** It outlasts `typing`, until the text is changed in another way. */
  lastTyped: FieldId | undefined;
  /** The text has changed since `form` was read. */
  isStale = false;

  readonly #host: SheetHost;
  readonly #options: FormOptions;
  readonly #background = new Background();
  readonly #reading = new Pause();
  readonly #writing = new Pause();
  #isTypingOver = false;
  #version = 0;

  constructor(
    readonly editor: TextEditor,
    file: "job" | "cluster",
    host: SheetHost,
  ) {
    this.#host = host;
    this.#options = { file, job: 0, pools: file === "cluster" };
  }

  /** What the indexes in `shown` refer to. A waiting form shows an earlier text, whose findings are gone. */
  get findings(): Diagnostic[] {
    return this.form?.job ? this.form.report.diagnostics : [];
  }

  /** Should a new text be broken, the form must not go on showing the old job. */
  forget(): void {
    this.shown = undefined;
    this.#options.job = 0;
  }

  select(job: number): void {
    this.#options.job = job;
    this.read();
  }

  /**
   * One keystroke in a form field. All that is typed before `endTyping` is one step to undo.
   * A search for a value is written only if it is still there by then.
   */
  type(field: FieldId, value: string, isSearch = false): void {
    if (this.typing && !isSameField(this.typing.field, field)) this.endTyping();
    const typing: Typing = { field, value };
    [this.typing, this.lastTyped, this.#isTypingOver] = [typing, field, false];
    const write = (): void => {
      typing.refusal = this.#revise([field], value);
      this.#host.changed(false);
    };
    if (isSearch) this.#writing.hold(write);
    else this.#writing.run(this.editor.isLong, write);
    this.#host.changed(false);
  }

  endTyping(): void {
    const wasPending = this.#writing.isPending;
    this.#writing.flush();
    this.editor.endRevision();
    if (wasPending && this.typing?.refusal) this.#host.complain(`${this.typing.refusal}.`);
    // Until the answer comes, the form would show the value from before.
    this.#isTypingOver = true;
    if (!this.isStale) this.typing = undefined;
    this.#host.changed(false);
  }

  /** Makes a change that is complete in itself, such as a choice from a list. */
  change(field: FieldId, value: Change["value"]): void {
    this.changeAll([field], value);
  }

  /** In one step to undo. The fields must be of different roles. */
  changeAll(fields: FieldId[], value: Change["value"]): void {
    this.endTyping();
    this.lastTyped = undefined;
    const refusal = this.#revise(fields, value);
    this.editor.endRevision();
    if (refusal) this.#host.complain(`${refusal}.`);
  }

  textChanged(isFromForm: boolean): void {
    if (!isFromForm) {
      this.#writing.cancel();
      this.typing = this.lastTyped = undefined;
    }
    this.read();
  }

  read(): void {
    const version = ++this.#version;
    const { isLong } = this.editor;
    if (isLong && !this.isStale) this.#host.changed(false);
    this.isStale = true;
    this.#reading.run(isLong, async () => {
      const [site, text] = [this.#host.site(), this.editor.text];
      try {
        const form = isLong
          ? await this.#background.read(site, text, { ...this.#options }, () => version === this.#version)
          : site.engine.form(text, this.#options);
        if (form) this.#accept(form);
      } catch (error) {
        this.#accept(undefined);
        this.#host.complain(messageOf(error));
      }
    });
  }

  #accept(form: Form | undefined): void {
    const isBroken = form !== undefined && form.waitsFor !== null && !this.editor.isBlank;
    this.form = form;
    this.shown = form?.job ?? (isBroken ? this.shown : undefined);
    this.#options.job = form?.job?.index ?? this.#options.job;
    this.isStale = false;
    if (this.#isTypingOver) this.typing = undefined;
    this.#host.changed(true);
  }

  /** Gives the reason, if the change is refused. */
  #revise(fields: FieldId[], value: Change["value"]): string | undefined {
    const { engine } = this.#host.site();
    const { job = 0, pools } = this.#options;
    try {
      this.editor.revise((text) =>
        fields.flatMap((field) => engine.changeForm(text, { job, field, value }, { pools })),
      );
      return undefined;
    } catch (error) {
      this.editor.revise(() => []);
      return messageOf(error);
    }
  }
}
