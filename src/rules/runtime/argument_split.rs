use crate::document::{Lookup, Node};
use crate::kube::command::{base_name, is_python, script_position};
use crate::rules::{Context, Process, Reporter};

rule! {
    /// A command's words are not cut into items as its program needs them.
    ///
    /// Each item is one argument, so `--port 8000` is an option that no program knows. `sh -c` is the reverse: it runs
    /// only the one item after it, and drops the others.
    ///
    /// ```yaml fails container
    /// command: [sh, -c, python, train.py]
    /// ```
    /// ```yaml passes container
    /// command: [sh, -c, python train.py]
    /// ```
    id: "runtime/argument-split",
    severity: Warning,
    follows: "runc and POSIX shells",
    checks: [Process(check)],
}

fn check(process: &Process, _: &Context, report: &mut Reporter) {
    let items = process.items();
    if let Some(position) = script_position(items.clone().map(Node::text)) {
        let mut rest = items.skip(position);
        if let (Some(script), Some(dropped)) = (rest.next(), rest.next())
            && !reads_arguments(script.text())
            && !matches!(dropped.text(), "--" | "sh" | "bash" | "")
        {
            report
                .at(
                    dropped,
                    format!(
                        "The shell runs only the item after `-c`, so {} and all after it are dropped",
                        dropped.describe()
                    ),
                )
                .help("Join the whole command into that one item");
        }
    } else if let Some(glued) = glued_item(process) {
        report
            .at(glued, format!("{} reaches the program as one argument, so it is not understood", glued.describe()))
            .help("Make each word an item of its own");
    }
}

fn reads_arguments(script: &str) -> bool {
    script
        .split('$')
        .skip(1)
        .any(|after| after.trim_start_matches('{').starts_with(|c: char| c.is_ascii_digit() || "@*".contains(c)))
}

fn glued_item<'a>(process: &Process<'a>) -> Option<Node<'a>> {
    let program = process.container.get("command").items().next().map(Node::text);
    let is_interpreter =
        program.is_some_and(|program| is_python(program) || matches!(base_name(program), "sh" | "bash"));
    // A script or an unknown entrypoint may cut its arguments up again.
    let is_known = process
        .line
        .commands
        .first()
        .is_some_and(|command| command.program.is_launcher() || command.program.serves_models());
    if !is_interpreter && !is_known {
        return None;
    }
    let mut previous = "";
    process.items().enumerate().find_map(|(index, item)| {
        let is_value =
            std::mem::replace(&mut previous, item.text()).strip_prefix('-').is_some_and(|option| !option.contains('='));
        let (word, rest) = item.text().split_once(' ')?;
        let is_option = word.starts_with('-')
            && !word.contains('=')
            && !(is_value && process.line.commands.iter().any(|it| it.program.is_launcher()));
        let is_line = index == usize::from(program.is_some()) && !rest.is_empty() && !word.starts_with('-');
        (is_option && (is_known || program.is_some_and(is_python)) || is_line || index == 1 && is_option)
            .then_some(item)
    })
}
