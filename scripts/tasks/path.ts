// node scripts/run.js path: installs helm and kustomize where they are lacking, and prints a PATH that has them.
import { pathWithRenderers } from "../lib/programs.js";

export default async function path(): Promise<void> {
  console.log(await pathWithRenderers());
}
