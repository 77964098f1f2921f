// Writes a rule's file, and lists it in its family.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { TaskError } from "./task.js";

/** `folder` is `src/rules`. Gives the path of the new file. */
export function addRule(folder: string, id: string): string {
  const [, family, name] = /^([a-z][a-z0-9]*)\/([a-z][a-z0-9]*(?:-[a-z0-9]+)*)$/.exec(id) ?? [];
  if (!family || !name) throw new TaskError(`"${id}" is not a rule id; write FAMILY/NAME, such as runtime/host-root`);
  const module = name.replaceAll("-", "_");
  const [file, list] = [join(folder, family, `${module}.rs`), join(folder, family, "mod.rs")];
  if (existsSync(file)) throw new TaskError(`${file} exists already`);
  if (!existsSync(list)) {
    mkdirSync(join(folder, family));
    writeFileSync(list, `//! TODO: what these rules are about.\n\nmod ${module};\n\n${firstList(module)}`);
    // Of two findings on one value the earlier is kept, so a new family stands last before the site's own.
    edit(join(folder, "mod.rs"), (text) =>
      text.replace("mod yaml;\n", `$&mod ${family};\n`).replace("    owner::RULES,\n", `    ${family}::RULES,\n$&`),
    );
  } else {
    edit(list, (text) =>
      text
        .replace(/^(pub\S* )?mod /m, `mod ${module};\n$&`)
        .replace(/(static RULES\b[^=]*=\s*&\[[^\]]*?),?\s*\]/, `$1, &${module}::RULE]`),
    );
  }
  writeFileSync(file, template(id));
  return file;
}

function edit(file: string, change: (text: string) => string): void {
  writeFileSync(file, change(readFileSync(file, "utf8")));
}

function firstList(module: string): string {
  return `pub(super) static RULES: &[&super::Rule] = &[&${module}::RULE];\n`;
}

function template(id: string): string {
  return `use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// TODO: one sentence that says what is wrong.
    ///
    /// TODO: why it matters.
    ///
    /// \`\`\`yaml fails pod
    /// hostname: todo
    /// \`\`\`
    /// \`\`\`yaml passes pod
    /// hostname: trainer
    /// \`\`\`
    id: "${id}",
    severity: Warning,
    gate: Start,
    follows: "TODO: the program and version whose behaviour it mirrors",
    checks: [Pod(check)],
}

fn check(group: &Group, _: &Context, report: &mut Reporter) {
    if let Some(name) = group.pod.get("hostname").filter(|name| name.text() == "todo") {
        report.at(name, "TODO: the thing, the two values, and what will happen").help("TODO: how to fix it");
    }
}
`;
}
