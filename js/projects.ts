import type { FileLocation, OpenedProject, SetupFile, SetupFiles } from "./bindings/types.js";
import { locate, ProjectHandle, readSetup } from "./bindings/willrun.js";
import { Engine, toSetup } from "./engine.js";
import { SetupError } from "./errors.js";
import { type FileSystem, Host } from "./host.js";
import type { NamedContent } from "./input.js";
import { guarded } from "./instance.js";
import { loadModule, type WasmSource } from "./load.js";

/** Finds configs and cluster facts as the command line tool does. It remembers nothing between calls. */
export interface ProjectReader {
  /** Which config holds for an open file. Paths are absolute; a buffer that was never saved has none. */
  locate(path: string | undefined, workspace: readonly string[]): FileLocation;
  /** The engine for a config. What cannot be used is left out, so that the other checks go on. */
  open(config: string | undefined): { engine: Engine } & Omit<OpenedProject, "files">;
  /** What `--config` and `--cluster` stand for, as options for `createEngine`. Throws a `SetupError`. */
  read(paths: { config?: string; cluster?: readonly string[] }): SetupContents;
}

export interface SetupContents {
  config?: NamedContent & { content: Uint8Array };
  cluster: (NamedContent & { content: Uint8Array })[];
}

export async function createProjectReader(files: FileSystem, wasm?: WasmSource): Promise<ProjectReader> {
  await loadModule(wasm);
  return {
    locate(path, workspace) {
      const host = new Host(files);
      const [file, folders] = [path && host.toCore(path), workspace.map((folder) => host.toCore(folder))];
      const { config, watched, ...rest } = guarded(Error, () => locate(host, file, folders));
      return { ...rest, config: config && host.fromCore(config), watched: watched.map((it) => host.fromCore(it)) };
    },
    open(config) {
      const host = new Host(files);
      const path = config && host.toCore(config);
      const [{ files: used, problem, watched }, handle] = guarded(SetupError, () => {
        const project = new ProjectHandle(host, path);
        return [project.describe(), project.finish()] as const;
      });
      const engine = new Engine(toSetup(withContents(used, host)), handle);
      return { engine, problem, watched: watched.map((it) => host.fromCore(it)) };
    },
    read({ config, cluster = [] }) {
      const host = new Host(files);
      const [configPath, paths] = [config && host.toCore(config), cluster.map((path) => host.resolve(".", path))];
      const used = guarded(SetupError, () => readSetup(host, configPath, paths));
      return withContents(used, host);
    },
  };
}

function withContents({ config, cluster }: SetupFiles, { contents }: Host): SetupContents {
  const fill = ({ path, ...named }: SetupFile) => ({ ...named, content: contents.get(path) ?? new Uint8Array() });
  return { config: config && fill(config), cluster: cluster.map(fill) };
}
