// CodeMirror's widgets are plain elements. Nothing here makes markup out of text.
import { splitAtCode } from "../words.js";

export function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

export function prose(sentence: string): (Node | string)[] {
  return splitAtCode(sentence).map((piece, index) => (index % 2 ? element("code", piece) : piece));
}
