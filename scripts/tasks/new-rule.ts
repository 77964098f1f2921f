// npm run new-rule -- FAMILY/NAME
import { relative } from "node:path";
import { addRule } from "../lib/new-rule.js";
import { inRoot, root } from "../lib/paths.js";
import { nativeCargo } from "../lib/rust.js";
import { announce } from "../lib/task.js";

export default async function newRule([id = ""]: string[]): Promise<void> {
  const file = addRule(inRoot("src/rules"), id);
  (await nativeCargo())(["fmt"]);
  announce(`Fill in the TODOs in ${relative(root, file)}, then run \`cargo quick rule_\``);
}
