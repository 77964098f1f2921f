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
  "&": { height: "100%", color: "var(--text)", fontSize: "12.5px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.65", scrollbarWidth: "thin" },
  ".cm-content": { padding: "10px 0", caretColor: "var(--text)" },
  ".cm-line": { padding: "0 12px 0 calc(8px + var(--hang, 0px))", textIndent: "calc(-1 * var(--hang, 0px))" },
  ".cm-gutters": { background: "var(--surface)", color: "var(--muted)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "40px", padding: "0 8px" },
  ".cm-activeLine": { background: "none" },
  "&.cm-focused .cm-activeLine": { background: "var(--hover)" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-panels": { background: "var(--sunken)", color: "var(--text)", borderColor: "var(--line)" },
  ".cm-textfield, .cm-button": { background: "var(--surface)", color: "var(--text)", border: "1px solid var(--edge)" },
  ".cm-tooltip": {
    overflow: "hidden",
    border: "1px solid var(--soft-edge)",
    borderRadius: "8px",
    background: "var(--surface)",
    boxShadow: "var(--shadow)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": {
    maxWidth: "min(460px, 80vw)",
    maxHeight: "16em",
    fontFamily: "var(--mono)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "4px 10px" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent)", color: "var(--on-accent)" },
  ".cm-completionMatchedText": { fontWeight: "600", textDecoration: "none" },
  ".cm-completionDetail": { marginLeft: "12px", font: "12px var(--sans)" },
  "li:not([aria-selected]) .cm-completionDetail": { color: "var(--muted)" },
  ".cm-meaning": { maxWidth: "min(380px, 80vw)", padding: "2px 12px", font: "12.5px/1.45 var(--sans)" },
  ".cm-meaning p": { margin: "7px 0" },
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
  ".cm-finding code, .cm-meaning code": { font: "12px var(--mono)" },
});

export const theme = [layout, syntaxHighlighting(colours)];
