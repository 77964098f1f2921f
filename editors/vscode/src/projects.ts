// An engine for each config, made anew when that config or its cluster files change.
import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { type Disposable, EventEmitter, RelativePattern, type TextDocument, Uri, window, workspace } from "vscode";
import { clusterPaths, createEngine, type EditorOptions, type Engine } from "willrun";
import { CONFIG_NAME, readCluster, readFile, searchedFolders } from "./files.js";
import { Text } from "./text.js";

/** One save can raise several events. */
const SETTLING_MS = 100;

export class Projects implements Disposable {
  readonly #changes = new EventEmitter<void>();
  readonly onDidChange = this.#changes.event;
  /** By the config's path. Files that have none share one engine. */
  readonly #engines = new Map<string | undefined, Promise<Engine>>();
  readonly #watchers = new Map<string, Disposable>();
  #reloading: NodeJS.Timeout | undefined;

  /** Calls `ask` with the document's engine, and its text as it is by then. */
  async about<T>(document: TextDocument, ask: (engine: Engine, text: Text, options: EditorOptions) => T): Promise<T> {
    const path = pathOf(document);
    const config = path && this.#configAbove(path);
    const opening = this.#engines.get(config) ?? this.#open(config);
    this.#engines.set(config, opening);
    const engine = await opening;
    const file = config ? relative(dirname(config), path) : workspace.asRelativePath(document.uri, false);
    return ask(engine, new Text(document), { file: file.replaceAll("\\", "/") });
  }

  dispose(): void {
    clearTimeout(this.#reloading);
    for (const watcher of this.#watchers.values()) watcher.dispose();
    this.#changes.dispose();
  }

  #configAbove(path: string): string | undefined {
    const folders = searchedFolders(dirname(path));
    for (const folder of folders) this.#watch(folder, CONFIG_NAME);
    return folders.map((folder) => join(folder, CONFIG_NAME)).find(existsSync);
  }

  /** What cannot be used is left out, so that the other checks go on while it is being mended. */
  async #open(path: string | undefined): Promise<Engine> {
    if (!path) return createEngine();
    let bare: Engine | undefined;
    try {
      const config = readFile(path);
      bare = await createEngine({ config });
      const paths = (await clusterPaths(config)).map((name) => resolve(dirname(path), name));
      for (const named of paths) {
        this.#watch(dirname(named), basename(named));
        this.#watch(named, "**");
      }
      const engine = await createEngine({ config, cluster: readCluster(paths) });
      bare.free();
      return engine;
    } catch (error) {
      showProblem(error, bare ? "cluster facts" : "config");
      return bare ?? createEngine();
    }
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
    // Calls that already wait for an engine are ahead of this one in its queue.
    for (const opening of this.#engines.values()) opening.then((engine) => engine.free());
    this.#engines.clear();
    this.#changes.fire();
  }
}

/** A buffer with no file counts as one in the workspace's first folder. */
function pathOf({ uri }: TextDocument): string | undefined {
  const folder = workspace.workspaceFolders?.[0]?.uri.fsPath;
  return uri.scheme === "file" ? uri.fsPath : folder && join(folder, "untitled");
}

function showProblem(error: unknown, lacking: string): void {
  // A notification makes a link of `[a](b)`, and the cause may quote a file.
  const cause = (error instanceof Error ? error.message : String(error)).replaceAll("](", "] (");
  window.showErrorMessage(`willrun: ${cause}. Until that is mended, files are checked without the ${lacking}`);
}
