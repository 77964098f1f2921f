use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::APP;
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::name::{Shape, index_digits};
use crate::rules::{Context, Reporter};
use crate::workload::count;
use crate::workload::torchx::{normalized, roles};

rule! {
    /// The names of a TorchX app and its roles do not make valid names for its pods.
    ///
    /// A pod is named `<app>-<random>-<role>-<replica>-0`, in at most 63 characters, of which the random part takes 12 to
    /// 14. TorchX drops capitals, `_` and `.`, so two roles can end up with one name. The app also names a Service, which
    /// starts with a letter.
    ///
    /// ```yaml fails
    /// {"name": "llama-finetune-customer-support-eu-central-42", "roles": [{
    ///   "name": "worker", "image": "train:1", "entrypoint": "python",
    ///   "resource": {"cpu": 2, "gpu": 0, "memMB": 8000}}]}
    /// ```
    /// ```yaml passes
    /// {"name": "llama-support-42", "roles": [{
    ///   "name": "worker", "image": "train:1", "entrypoint": "python",
    ///   "resource": {"cpu": 2, "gpu": 0, "memMB": 8000}}]}
    /// ```
    id: "torchx/name",
    severity: Error,
    gate: Operator,
    follows: "TorchX 0.8's Kubernetes scheduler",
    checks: [Kinds(APP, check)],
    in_recipe: InRecipe::Blocks,
}

/// It is shorter still in one run of about 2,000.
const RANDOM_LENGTH: RangeInclusive<usize> = 12..=14;

fn check(cx: &Context, report: &mut Reporter) {
    let mut seen = BTreeMap::new();
    for name in roles(&cx.object).filter_map(|role| role.get("name")) {
        let task = normalized(name.text());
        if let Some(earlier) = seen.insert(task.clone(), name) {
            report
                .at(
                    name,
                    format!("Two roles make a task named {}, so Volcano refuses the job", quote(&format!("{task}-0"))),
                )
                .help("Give each role a name of its own, in lower-case letters, digits and `-`")
                .related(earlier, "the other");
        }
    }
    let Some(app) = cx.object.name_node() else { return };
    if let Some(task) = roles(&cx.object).map(last_task).max_by_key(String::len) {
        check_length(app, &task, report);
    }
    if normalized(app.text()).starts_with(|c: char| c.is_ascii_digit()) {
        report
            .at(app, format!("{} starts with a digit, so most clusters refuse the job's Service", app.describe()))
            .help("Start the name with a letter")
            .warning();
    }
}

fn last_task(role: Node) -> String {
    let index = "9".repeat(index_digits(count(role.get("num_replicas")).unwrap_or(1)));
    normalized(&format!("{}-{index}", role.get("name").map_or("", Node::text)))
}

fn check_length(app: Node, task: &str, report: &mut Reporter) {
    let longest = Shape::DnsLabel.longest();
    let fixed = normalized(app.text()).len() + task.len() + "---0".len();
    let (least, most) = (fixed + RANDOM_LENGTH.start(), fixed + RANDOM_LENGTH.end());
    if most > longest {
        let how_often = if least > longest { "" } else { " on some runs" };
        let message = format!(
            "With a random part and its role, {} makes pod names of {least} to {most} characters, \
             and {longest} is the most, so TorchX refuses the app{how_often}",
            app.describe()
        );
        let help = format!("Shorten the names of the app and of its role by {} in all", most - longest);
        report.at(app, message).help(help).warning_if(least <= longest);
    }
}
