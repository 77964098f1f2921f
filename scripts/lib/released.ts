// Compiles the released command line and tests against today's library, as a program written for the release would be.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inRoot, root, targetDir } from "./paths.js";
import { outputOf, run } from "./process.js";
import { nativeCargo } from "./rust.js";

export const RELEASE = "108c7a7";

/** A shallow clone or an unpacked archive lacks it. */
export function hasRelease(): boolean {
  return outputOf("git", ["cat-file", "-e", `${RELEASE}^{commit}`]) !== undefined;
}

export async function compileRelease(): Promise<void> {
  const folder = join(targetDir, "released");
  const [archive, manifest] = [join(folder, "release.tar"), join(folder, "Cargo.toml")];
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  run("git", ["archive", "--output", archive, RELEASE, "Cargo.toml", "README.md", "src/bin", "tests"]);
  run("tar", ["-xf", archive, "-C", folder]);
  cpSync(inRoot("Cargo.lock"), join(folder, "Cargo.lock"));
  const released = readFileSync(manifest, "utf8")
    .replace('name = "willrun"', 'name = "released"')
    .replace("[dependencies]\n", `[dependencies]\nwillrun = { path = ${JSON.stringify(root)} }\n`);
  writeFileSync(manifest, `${released}\n[workspace]\n`);
  const cargo = await nativeCargo();
  cargo(["check", "--quiet", "--all-targets", "--manifest-path", manifest], { CARGO_TARGET_DIR: targetDir });
}
