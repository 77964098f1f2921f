// A caller's file system, as the core's `project` layer asks for it.

/** Such as a `Stats` or a `Dirent` of Node's. */
export interface FileType {
  isFile(): boolean;
  isDirectory(): boolean;
}

/** Every method is synchronous, and may throw. None may call willrun. */
export interface FileSystem {
  /** Such as Node's `path`. */
  path: { sep: string; isAbsolute(path: string): boolean; join(...paths: string[]): string };
  /** Follows links. It throws or gives nothing if there is no such path. */
  stat(path: string): FileType | undefined;
  read(path: string): Uint8Array;
  /** Does not follow links. */
  list(folder: string): readonly (FileType & { name: string })[];
  /** A folder's absolute path. A file has the nearest config above this. */
  realPath(folder: string): string;
  /** What findings and errors call a file. By default, its path. */
  name?(path: string): string;
}

type Kind = "file" | "folder" | "other";

/**
 * What `src/wasm/convert.rs` calls, for the length of one call. An exception that passed through Rust would cost the
 * instance, so each is caught here.
 *
 * @internal
 */
export class Host {
  /** Why the last `read` or `list` gave nothing. */
  failure = "";
  /** The files that were read, by the core's path. */
  readonly contents = new Map<string, Uint8Array>();

  constructor(private readonly files: FileSystem) {}

  /** The core splits paths at `/` alone. */
  toCore(path: string): string {
    return path.replaceAll(this.files.path.sep, "/");
  }

  fromCore(path: string): string {
    const { sep } = this.files.path;
    // To Windows, `C:` alone is the current folder of that drive.
    return sep === "\\" ? path.replaceAll("/", sep).replace(/^[a-z]:$/i, "$&\\") : path;
  }

  kind(path: string): Kind | undefined {
    return this.#attempt(() => {
      const type = this.files.stat(this.fromCore(path));
      return type && kindOf(type);
    });
  }

  read(path: string): Uint8Array | undefined {
    return this.#attempt(() => {
      const bytes = this.files.read(this.fromCore(path));
      if (!ArrayBuffer.isView(bytes)) throw new TypeError("`read` must give bytes");
      this.contents.set(path, bytes);
      return bytes;
    });
  }

  list(folder: string): { name: string; kind: Kind }[] | undefined {
    return this.#attempt(() =>
      this.files.list(this.fromCore(folder)).map((entry) => ({ name: entry.name, kind: kindOf(entry) })),
    );
  }

  realPath(folder: string): string | undefined {
    return this.#attempt(() => this.toCore(this.files.realPath(this.fromCore(folder))));
  }

  resolve(folder: string, written: string): string {
    const { path } = this.files;
    const resolved = () => (path.isAbsolute(written) ? path.join(written) : path.join(this.fromCore(folder), written));
    return this.#attempt(() => this.toCore(resolved())) ?? written;
  }

  name(path: string): string {
    return this.#attempt(() => this.files.name?.(this.fromCore(path))) ?? this.fromCore(path);
  }

  #attempt<T>(call: () => T): T | undefined {
    try {
      return call();
    } catch (error) {
      this.failure = error instanceof Error ? error.message : String(error);
      return undefined;
    }
  }
}

function kindOf(type: FileType): Kind {
  if (type.isFile()) return "file";
  return type.isDirectory() ? "folder" : "other";
}
