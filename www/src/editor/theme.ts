// The editor's looks. Its colours are the page's custom properties, which reach into the shadow root.
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--syntax-key)" },
  { tag: [tags.string, tags.special(tags.string)], color: "var(--syntax-string)" },
  { tag: [tags.labelName, tags.typeName], color: "var(--accent)" },
  { tag: [tags.comment, tags.meta], color: "var(--muted)", fontStyle: "italic" },
  { tag: tags.punctuation, color: "var(--muted)" },
]);

const layout = EditorView.theme({
  "&": { height: "100%", color: "var(--text)", fontSize: "13px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.65" },
  ".cm-content": { padding: "10px 0", caretColor: "var(--text)" },
  ".cm-line": { padding: "0 12px 0 calc(8px + var(--hang, 0px))", textIndent: "calc(-1 * var(--hang, 0px))" },
  ".cm-gutters": { background: "var(--surface)", color: "var(--muted)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "40px", padding: "0 8px" },
  ".cm-activeLine": { background: "none" },
  "&.cm-focused .cm-activeLine": { background: "var(--hover)" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-panels": { background: "var(--sunken)", color: "var(--text)", borderColor: "var(--line)" },
  ".cm-textfield, .cm-button": { background: "var(--surface)", color: "var(--text)", border: "1px solid var(--edge)" },
  ".error": { "--tone": "var(--error)", "--tint": "var(--error-tint)" },
  ".warning": { "--tone": "var(--warning)", "--tint": "var(--warning-tint)" },
  ".info": { "--tone": "var(--info)", "--tint": "var(--info-tint)" },
  ".cm-marked": {
    textDecoration: "underline wavy var(--tone)",
    textDecorationSkipInk: "none",
    textUnderlineOffset: "3px",
  },
  ".cm-finding": {
    padding: "5px 12px 5px 10px",
    borderLeft: "3px solid var(--tone)",
    background: "var(--tint)",
    font: "12.5px/1.45 var(--sans)",
    whiteSpace: "normal",
  },
  ".cm-finding strong": { color: "var(--tone)" },
  ".cm-finding code": { font: "12px var(--mono)" },
});

export const theme = [layout, syntaxHighlighting(colours)];
