// Findings as the user types, and the rule pages that they link to.
import * as vscode from "vscode";
import { createEngine, type Diagnostic, type Engine } from "willrun";
import type { Projects } from "./projects.js";
import type { Text } from "./text.js";

export const SOURCE = "willrun";
export const PAGE_SCHEME = "willrun-rule";

/** Keystrokes that come closer than this are checked together. */
const PAUSE_MS = 50;
/** VS Code shows no more of one file's. */
const MOST_FINDINGS = 1000;

const SEVERITIES = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  info: vscode.DiagnosticSeverity.Information,
};

export class Findings implements vscode.TextDocumentContentProvider, vscode.Disposable {
  readonly #shown = vscode.languages.createDiagnosticCollection(SOURCE);
  readonly #timers = new Map<vscode.TextDocument, NodeJS.Timeout>();
  #pages: Map<string, string> | undefined;

  constructor(
    private readonly projects: Projects,
    private readonly selector: vscode.DocumentSelector,
  ) {}

  schedule(document: vscode.TextDocument): void {
    if (!vscode.languages.match(this.selector, document)) return;
    clearTimeout(this.#timers.get(document));
    const timer = setTimeout(() => this.#check(document), PAUSE_MS);
    this.#timers.set(document, timer);
  }

  forget(document: vscode.TextDocument): void {
    clearTimeout(this.#timers.get(document));
    this.#timers.delete(document);
    this.#shown.delete(document.uri);
  }

  async provideTextDocumentContent({ path }: vscode.Uri): Promise<string | undefined> {
    const id = path.slice(1, -".md".length);
    const page = (this.#pages ?? this.#readPages(await createEngine())).get(id);
    return page && `# ${id}\n\n${page}`;
  }

  dispose(): void {
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#shown.dispose();
  }

  #check(document: vscode.TextDocument): Promise<void> {
    return this.projects.about(document, (engine, text, options) => {
      if (!this.#timers.has(document)) return;
      const findings = engine.diagnose(text.content, options).slice(0, MOST_FINDINGS);
      const hasPage = ({ rule }: Diagnostic): boolean => (this.#pages ?? this.#readPages(engine)).has(rule);
      const diagnostics = findings.map((finding) => toDiagnostic(finding, hasPage(finding), document.uri, text));
      this.#shown.set(document.uri, diagnostics);
    });
  }

  #readPages(engine: Engine): Map<string, string> {
    this.#pages = new Map(engine.rules().map(({ id, explanation }) => [id, explanation]));
    return this.#pages;
  }
}

function toDiagnostic(finding: Diagnostic, hasPage: boolean, uri: vscode.Uri, text: Text): vscode.Diagnostic {
  const { rule, range, message, help, severity, related } = finding;
  const diagnostic = new vscode.Diagnostic(text.outer(range), `${message}.\n${help}.`, SEVERITIES[severity]);
  const target = vscode.Uri.from({ scheme: PAGE_SCHEME, path: `/${rule}.md` });
  diagnostic.source = SOURCE;
  diagnostic.code = hasPage ? { value: rule, target } : rule;
  diagnostic.relatedInformation = related.map(
    (place) =>
      new vscode.DiagnosticRelatedInformation(new vscode.Location(uri, text.outer(place.range)), place.message),
  );
  return diagnostic;
}
