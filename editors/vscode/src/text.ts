import * as vscode from "vscode";
import type { Position, Range } from "willrun";

/** A document's text at one moment. The core's columns count characters, and VS Code's count UTF-16 units. */
export class Text {
  readonly content: string;
  readonly #document: vscode.TextDocument;
  readonly #hasPairs: boolean;

  constructor(document: vscode.TextDocument) {
    this.content = document.getText();
    this.#document = document;
    this.#hasPairs = /[\u{10000}-\u{10ffff}]/u.test(this.content);
  }

  inner(position: vscode.Position): Position {
    const { line, character } = this.#document.validatePosition(position);
    return { line: line + 1, column: [...this.#document.lineAt(line).text.slice(0, character)].length + 1 };
  }

  outer({ start, end }: Range): vscode.Range {
    return new vscode.Range(start.line - 1, this.#unitsBefore(start), end.line - 1, this.#unitsBefore(end));
  }

  #unitsBefore({ line, column }: Position): number {
    if (!this.#hasPairs) return column - 1;
    const { text } = this.#document.lineAt(line - 1);
    let units = 0;
    for (let passed = 1; passed < column; passed++) units += (text.codePointAt(units) ?? 0) > 0xffff ? 2 : 1;
    return units;
  }
}
