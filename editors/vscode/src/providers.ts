// Completion, hover, lenses and actions, as VS Code's types.
import * as vscode from "vscode";
import { SOURCE } from "./findings.js";
import type { Projects } from "./projects.js";

const FIX_ALL = vscode.CodeActionKind.SourceFixAll.append("willrun");
export const ACTION_KINDS = [vscode.CodeActionKind.QuickFix, FIX_ALL];

const ITEM_KINDS = { field: vscode.CompletionItemKind.Field, value: vscode.CompletionItemKind.Value };

export class Providers
  implements vscode.CompletionItemProvider, vscode.HoverProvider, vscode.CodeLensProvider, vscode.CodeActionProvider
{
  readonly onDidChangeCodeLenses: vscode.Event<void>;

  constructor(private readonly projects: Projects) {
    this.onDidChangeCodeLenses = projects.onDidChange;
  }

  provideCompletionItems(document: vscode.TextDocument, position: vscode.Position): Promise<vscode.CompletionItem[]> {
    return this.projects.about(document, (engine, text, options) => {
      const found = engine.complete(text.content, text.inner(position), options);
      const range = text.outer(found.range);
      return found.items.map(({ label, kind, detail, text: insertText }, rank) => ({
        label: { label, description: detail },
        kind: ITEM_KINDS[kind],
        sortText: String(rank).padStart(4, "0"),
        insertText,
        range,
      }));
    });
  }

  provideHover(document: vscode.TextDocument, position: vscode.Position): Promise<vscode.Hover | null> {
    return this.projects.about(document, (engine, text, options) => {
      const hover = engine.hover(text.content, text.inner(position), options);
      return hover && new vscode.Hover(new vscode.MarkdownString(hover.text), text.outer(hover.range));
    });
  }

  provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    return this.projects.about(document, (engine, text, options) => {
      const lenses = engine.lenses(text.content, options);
      return lenses.map((lens) => new vscode.CodeLens(text.outer(lens.range), { title: lens.text, command: "" }));
    });
  }

  provideCodeActions(
    document: vscode.TextDocument,
    { start, end }: vscode.Range,
    { only, diagnostics }: vscode.CodeActionContext,
  ): Promise<vscode.CodeAction[]> | undefined {
    const ours = diagnostics.filter(({ source }) => source === SOURCE);
    // This is asked at every move of the cursor.
    if (ours.length === 0 && !only?.contains(FIX_ALL)) return undefined;
    return this.projects.about(document, (engine, text, options) => {
      const actions = engine.actions(text.content, { start: text.inner(start), end: text.inner(end) }, options);
      return actions.map(({ title, kind, safe, rule, edits }) => {
        const isFixAll = kind === "fixAll" && only?.contains(FIX_ALL);
        const action = new vscode.CodeAction(title, isFixAll ? FIX_ALL : vscode.CodeActionKind.QuickFix);
        action.isPreferred = kind === "fix" && safe;
        action.diagnostics = ours.filter(({ code }) => (typeof code === "object" ? code.value : code) === rule);
        action.edit = new vscode.WorkspaceEdit();
        for (const edit of edits) action.edit.replace(document.uri, text.outer(edit.range), edit.text);
        return action;
      });
    });
  }
}
