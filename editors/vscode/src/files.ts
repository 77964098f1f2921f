// The disk, as willrun asks for it.
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import { workspace } from "vscode";
import type { FileSystem } from "willrun";

export const DISK: FileSystem = {
  path,
  stat: (file) => statSync(file, { throwIfNoEntry: false }),
  read(file) {
    const found = DISK.stat(file);
    // A device or a pipe would hang every extension.
    if (!found?.isFile()) throw new Error(found ? "it is not a file" : "no such file");
    return readFileSync(file);
  },
  list: (folder) => readdirSync(folder, { withFileTypes: true }),
  realPath: (folder) => realpathSync(folder),
  name: (file) => workspace.asRelativePath(file),
};
