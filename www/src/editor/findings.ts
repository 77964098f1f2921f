// Findings in the editor: the text underlined, and the message below its line.
import { StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import type { Diagnostic } from "willrun";
import { severityName } from "../words.js";
import { element, prose } from "./dom.js";
import { spanOf } from "./positions.js";

const MOST_FINDINGS = 200;

export type Mark = Pick<Diagnostic, "severity" | "message" | "range">;

export const showFindings = StateEffect.define<Mark[]>();

export const findingDecorations = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(decorations, transaction) {
    const shown = transaction.effects.findLast((effect) => effect.is(showFindings));
    return shown ? decorate(transaction.newDoc, shown.value) : decorations.map(transaction.changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

function decorate(doc: Text, findings: Mark[]): DecorationSet {
  const decorations = findings.slice(0, MOST_FINDINGS).flatMap((finding) => {
    const { from, to } = spanOf(doc, finding.range);
    const lineEnd = doc.lineAt(from).to;
    // It hangs above the next line: after a widget at a line's end, CodeMirror loses the line break while one types.
    const [at, side] = lineEnd < doc.length ? [lineEnd + 1, -1] : [lineEnd, 1];
    const message = Decoration.widget({ widget: new Message(finding), block: true, side }).range(at);
    // A finding about a whole block would bury it in underlines.
    const end = Math.min(to, lineEnd);
    return from < end
      ? [Decoration.mark({ class: `cm-marked ${finding.severity}` }).range(from, end), message]
      : message;
  });
  return Decoration.set(decorations, true);
}

class Message extends WidgetType {
  constructor(readonly finding: Mark) {
    super();
  }

  override eq({ finding }: Message): boolean {
    return finding.message === this.finding.message && finding.severity === this.finding.severity;
  }

  toDOM(): HTMLElement {
    const { severity, message } = this.finding;
    const dom = element("div", element("strong", `${severityName(severity)} `), ...prose(message));
    dom.className = `cm-finding ${severity}`;
    return dom;
  }
}
