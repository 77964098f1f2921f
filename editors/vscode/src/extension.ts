// The core's editor features in VS Code, straight from the wasm module.
import { type ExtensionContext, languages, workspace } from "vscode";
import { Findings, PAGE_SCHEME } from "./findings.js";
import { Projects } from "./projects.js";
import { ACTION_KINDS, Providers } from "./providers.js";

/** Other schemes hold old revisions and previews, which nobody can fix. */
const SELECTOR = ["yaml", "json"].flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme })));

export function activate({ subscriptions }: ExtensionContext): void {
  const projects = new Projects();
  const findings = new Findings(projects, SELECTOR);
  const providers = new Providers(projects);
  const checkAll = (): void => {
    for (const document of workspace.textDocuments) findings.schedule(document);
  };
  subscriptions.push(
    projects,
    findings,
    projects.onDidChange(checkAll),
    workspace.onDidOpenTextDocument((document) => findings.schedule(document)),
    workspace.onDidChangeTextDocument(({ document }) => findings.schedule(document)),
    workspace.onDidCloseTextDocument((document) => findings.forget(document)),
    workspace.registerTextDocumentContentProvider(PAGE_SCHEME, findings),
    languages.registerCompletionItemProvider(SELECTOR, providers),
    languages.registerHoverProvider(SELECTOR, providers),
    languages.registerCodeLensProvider(SELECTOR, providers),
    languages.registerCodeActionsProvider(SELECTOR, providers, { providedCodeActionKinds: ACTION_KINDS }),
  );
  checkAll();
}
