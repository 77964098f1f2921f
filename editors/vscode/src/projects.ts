// An engine for each config, made anew when that config or its cluster files change.
import { basename, dirname, join } from "node:path";
import { type Disposable, EventEmitter, RelativePattern, type TextDocument, Uri, window, workspace } from "vscode";
import { createProjectReader, type EditorOptions, type Engine, type ProjectReader } from "willrun";
import { DISK } from "./files.js";
import { Text } from "./text.js";

/** One save can raise several events. */
const SETTLING_MS = 100;

export class Projects implements Disposable {
  readonly #changes = new EventEmitter<void>();
  readonly onDidChange = this.#changes.event;
  /** By the config's path. Files that have none share one engine. */
  readonly #engines = new Map<string | undefined, Engine>();
  readonly #watchers = new Map<string, Disposable>();
  #reader: ProjectReader | undefined;
  #reloading: NodeJS.Timeout | undefined;

  /** Calls `ask` with the document's engine, and its text as it is by then. */
  async about<T>(document: TextDocument, ask: (engine: Engine, text: Text, options: EditorOptions) => T): Promise<T> {
    this.#reader ??= await createProjectReader(DISK);
    const path = document.uri.scheme === "file" ? document.uri.fsPath : undefined;
    const folders = workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
    const { config, file, watched } = this.#reader.locate(path, folders);
    for (const possible of watched) this.#watch(dirname(possible), basename(possible));
    const engine = this.#engines.get(config) ?? this.#open(this.#reader, config);
    return ask(engine, new Text(document), { file });
  }

  dispose(): void {
    clearTimeout(this.#reloading);
    for (const watcher of this.#watchers.values()) watcher.dispose();
    this.#changes.dispose();
  }

  #open(reader: ProjectReader, config: string | undefined): Engine {
    const { engine, problem, watched } = reader.open(config);
    this.#engines.set(config, engine);
    for (const path of watched) {
      this.#watch(dirname(path), basename(path));
      if (path !== config) this.#watch(path, "**");
    }
    // A notification makes a link of `[a](b)`, and the problem may quote a file.
    if (problem) window.showErrorMessage(`willrun: ${problem.replaceAll("](", "] (")}`);
    return engine;
  }

  #watch(folder: string, pattern: string): void {
    const key = join(folder, pattern);
    if (this.#watchers.has(key)) return;
    const watcher = workspace.createFileSystemWatcher(new RelativePattern(Uri.file(folder), pattern));
    for (const on of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete]) {
      on(() => {
        clearTimeout(this.#reloading);
        this.#reloading = setTimeout(() => this.#reload(), SETTLING_MS);
      });
    }
    this.#watchers.set(key, watcher);
  }

  #reload(): void {
    for (const engine of this.#engines.values()) engine.free();
    this.#engines.clear();
    this.#changes.fire();
  }
}
