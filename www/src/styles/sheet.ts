import css from "./index.css?inline";

/** For a document or a shadow root to adopt, which a strict content security policy allows. */
export const styleSheet = new CSSStyleSheet();
styleSheet.replaceSync(css);
