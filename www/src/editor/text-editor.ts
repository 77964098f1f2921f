// One text and its history. This folder is all that knows CodeMirror.
import {
  defaultKeymap,
  history,
  historyKeymap,
  isolateHistory,
  redo,
  redoDepth,
  undo,
  undoDepth,
} from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { searchKeymap } from "@codemirror/search";
import { Annotation, ChangeSet, type Text } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
  type ViewUpdate,
} from "@codemirror/view";
import type { Diagnostic, Range, TextEdit } from "willrun";
import { findingDecorations, showFindings } from "./findings.js";
import { spanOf } from "./positions.js";
import { theme } from "./theme.js";

export interface TextEditorOptions {
  label: string;
  placeholder: string;
  text: string;
  /** `isRevision` says that the change came from `revise`. */
  onChange: (isRevision: boolean) => void;
}

/** A run of edits of which each takes the place of the one before. */
interface Revision {
  base: Text;
  /** Leads from the present text back to `base`. Absent until something has changed. */
  back?: ChangeSet;
}

const revising = Annotation.define<boolean>();

export class TextEditor {
  readonly dom = document.createElement("div");
  readonly #view: EditorView;
  #text: string | undefined;
  #revision: Revision | undefined;

  constructor(options: TextEditorOptions) {
    // In a shadow root CodeMirror needs no <style> element, which a strict content security policy would block.
    const root = this.dom.attachShadow({ mode: "open" });
    this.#view = new EditorView({
      root,
      parent: root,
      doc: options.text,
      extensions: [
        [yaml(), theme, findingDecorations, history(), placeholder(options.placeholder)],
        [lineNumbers(), highlightActiveLine(), highlightSpecialChars(), EditorView.lineWrapping],
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
        EditorView.contentAttributes.of({ "aria-label": options.label, tabindex: "0" }),
        EditorView.updateListener.of((update) => {
          if (update.docChanged) options.onChange(this.#noteChange(update));
        }),
      ],
    });
  }

  get text(): string {
    this.#text ??= this.#view.state.doc.toString();
    return this.#text;
  }

  get length(): number {
    return this.#view.state.doc.length;
  }

  get canUndo(): boolean {
    return undoDepth(this.#view.state) > 0;
  }

  get canRedo(): boolean {
    return redoDepth(this.#view.state) > 0;
  }

  undo(): void {
    undo(this.#view);
  }

  redo(): void {
    redo(this.#view);
  }

  load(text: string): void {
    const changes = { from: 0, to: this.length, insert: text };
    this.#view.dispatch({ changes, selection: { anchor: 0 }, annotations: isolateHistory.of("full") });
    this.#view.scrollDOM.scrollTop = 0;
  }

  apply(edits: TextEdit[]): void {
    this.#view.dispatch({ changes: changesOf(this.#view.state.doc, edits), annotations: isolateHistory.of("full") });
  }

  /**
   * Edits the text as it was when the revision began, so half-typed values leave no trace: a field that is emptied
   * and filled again keeps its place and its comment. A revision is one step to undo.
   */
  revise(editsFor: (text: string) => TextEdit[]): void {
    const { base, back } = this.#revision ?? { base: this.#view.state.doc };
    const forth = changesOf(base, editsFor(base.toString()));
    const changes = back?.compose(forth) ?? forth;
    if (changes.empty) return;
    this.#revision = { base, back: forth.invert(base) };
    // The history joins a composition's changes into one step, however far apart in time.
    const step = back ? { userEvent: "input.type.compose" } : { annotations: isolateHistory.of("before") };
    this.#view.dispatch({ changes, annotations: revising.of(true) }, step);
  }

  endRevision(): void {
    this.#revision = undefined;
  }

  show(findings: Diagnostic[]): void {
    this.#view.dispatch({ effects: showFindings.of(findings) });
  }

  reveal(range: Range): void {
    const { from, to } = spanOf(this.#view.state.doc, range);
    this.#view.focus();
    this.#view.dispatch({
      selection: { anchor: from, head: to },
      effects: EditorView.scrollIntoView(from, { y: "center" }),
    });
  }

  /** Any other change ends a revision. */
  #noteChange(update: ViewUpdate): boolean {
    const isRevision = update.transactions.every((transaction) => transaction.annotation(revising));
    this.#text = undefined;
    if (!isRevision) this.endRevision();
    return isRevision;
  }
}

function changesOf(doc: Text, edits: TextEdit[]): ChangeSet {
  return ChangeSet.of(
    edits.map(({ range, text }) => ({ ...spanOf(doc, range), insert: text })),
    doc.length,
  );
}
