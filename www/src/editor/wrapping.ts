// Long lines wrap below their own text, since in YAML a return to the margin reads as a new key.
import { Decoration, EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";

const CONTINUATION = 2;
/** A deeper hang would leave a phone no room for the text. */
const DEEPEST = 20;

const indentation = new MatchDecorator({
  regexp: /^ +/g,
  decorate(add, from, to) {
    const style = `--hang: ${Math.min(to - from + CONTINUATION, DEEPEST)}ch`;
    add(from, from, Decoration.line({ attributes: { style } }));
  },
});

const hangingIndent = ViewPlugin.define(
  (view) => ({
    decorations: indentation.createDeco(view),
    update(update: ViewUpdate): void {
      if (update.docChanged || update.viewportChanged) this.decorations = indentation.createDeco(update.view);
    },
  }),
  { decorations: (plugin) => plugin.decorations },
);

export const wrapping = [EditorView.lineWrapping, hangingIndent];
