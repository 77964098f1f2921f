use std::collections::BTreeSet;

use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::command::references;
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// A variable's value refers to another that Kubernetes does not expand.
    ///
    /// `$(NAME)` works only for a variable earlier in the list, and never for one of the image's. So `PATH` cannot be
    /// extended here: the image's own folders are lost.
    ///
    /// ```yaml fails container
    /// env: [{name: PATH, value: "/opt/tools:$PATH"}]
    /// ```
    /// ```yaml passes container
    /// env: [{name: PATH, value: "/opt/tools:/usr/local/bin:/usr/bin:/bin"}]
    /// ```
    id: "runtime/unexpanded-env",
    severity: Warning,
    follows: "the kubelet 1.34",
    checks: [Pod(check)],
}

fn check(group: &Group, _: &Context, report: &mut Reporter) {
    for container in &group.pod.containers {
        let variables = container.get("env").items();
        if !variables.clone().any(|variable| variable.get("value").str().is_some_and(|value| value.contains('$'))) {
            continue;
        }
        let all: BTreeSet<_> = variables.clone().map(name_of).collect();
        let (mut earlier, has_hidden) = (BTreeSet::new(), container.get("envFrom").is_some());
        for variable in variables {
            let name = name_of(variable);
            if let Some(value) = variable.get("value") {
                let is_early = |other: &&str| !has_hidden && all.contains(other) && !earlier.contains(other);
                let early = references(value.text()).find(is_early);
                let is_own =
                    |part: &str| part.strip_prefix('$').is_some_and(|rest| rest.trim_matches(['{', '}']) == name);
                if early == Some(name) || value.text().split(':').any(is_own) {
                    report
                        .at(
                            value,
                            format!(
                                "{} refers to itself, which is not expanded, so the image's value is lost",
                                quote(name)
                            ),
                        )
                        .help("Write the whole value out, or extend it in a shell");
                } else if let Some(other) = early {
                    report
                        .at(
                            value,
                            format!(
                                "{} is set later in the list, so the reference to it stays as it is written",
                                quote(other)
                            ),
                        )
                        .help(format!("Move {} before {}", quote(other), quote(name)));
                }
            }
            earlier.insert(name);
        }
    }
}

fn name_of(variable: Node<'_>) -> &str {
    variable.get("name").str().unwrap_or_default()
}
