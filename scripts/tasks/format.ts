// npm run format
import { runNpmTool } from "../lib/process.js";
import { nativeCargo } from "../lib/rust.js";

export default async function format(): Promise<void> {
  const cargo = await nativeCargo();
  cargo(["fmt"]);
  cargo(["fmt", "--manifest-path", "xtask/Cargo.toml"]);
  runNpmTool("biome", ["check", "--write"]);
}
