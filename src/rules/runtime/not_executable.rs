use crate::document::{Lookup, Node};
use crate::kube::command::{base_name, is_python};
use crate::rules::{Context, Process, Reporter};

rule! {
    /// The first item of a `command` is not the name of a program.
    ///
    /// No shell reads it, so a whole line is looked up as one file name. `command` also replaces the image's
    /// entrypoint, so options alone belong in `args`. The same holds for the commands of probes and hooks.
    ///
    /// ```yaml fails container
    /// command: [python train.py --epochs 3]
    /// ```
    /// ```yaml passes container
    /// command: [python, train.py, --epochs, "3"]
    /// ```
    id: "runtime/not-executable",
    severity: Error,
    follows: "runc",
    checks: [Process(check)],
}

fn check(process: &Process, _: &Context, report: &mut Reporter) {
    if process.entrypoint.is_some() {
        return;
    }
    for field in process.container.node.entries() {
        match field.key() {
            "command" => check_command(Some(field), "the container cannot start", true, report),
            "livenessProbe" | "readinessProbe" | "startupProbe" => {
                check_command(field.at(&["exec", "command"]), "the probe never passes", false, report);
            }
            "lifecycle" => {
                field
                    .entries()
                    .for_each(|hook| check_command(hook.at(&["exec", "command"]), "the hook fails", false, report));
            }
            _ => {}
        }
    }
}

fn check_command(command: Option<Node>, outcome: &str, is_fatal: bool, report: &mut Reporter) {
    let Some(first) = command.items().next().filter(|first| !first.text().contains("{{")) else { return };
    let (problem, help) = match first.text().split_once(char::is_whitespace) {
        _ if first.text().starts_with('-') => {
            ("an option, not a program", "Move the options to `args`, or name the program first")
        }
        Some((program, rest)) if !may_be_one_path(program, rest) => (
            "looked up as the name of one program",
            "Make each word an item of its own, or run the line with `[sh, -c, …]`",
        ),
        _ => return,
    };
    report.at(first, format!("{} is {problem}, so {outcome}", first.describe())).help(help).warning_if(!is_fatal);
}

/// As `/opt/My App/run` is. Anything with a variable or a Windows drive is left alone too.
fn may_be_one_path(program: &str, rest: &str) -> bool {
    let is_known =
        is_python(program) || matches!(base_name(program), "sh" | "bash" | "env") || program.ends_with(".sh");
    let has_arguments = rest.is_empty() || rest.starts_with(['-', '/']) || rest.contains(" -");
    program.contains(['$', '\\']) || program.contains('/') && !is_known && !has_arguments
}
