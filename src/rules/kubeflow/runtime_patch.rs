use std::collections::{BTreeMap, BTreeSet};

use super::subject::{REFUSED, TRAIN_JOB, TrainJob};
use crate::diagnostic::words::{or_list, quote};
use crate::document::Lookup;
use crate::rules::k8s::manager_fault;
use crate::rules::{Context, Reporter};
use crate::workload::trainer::{INITIALIZERS, NODE, patched_jobs};

rule! {
    /// An entry of `runtimePatches` cannot be applied.
    ///
    /// Its `manager` is a domain and a path. It can change only jobs and containers that the runtime has, and
    /// not the `env` of the container `node` or of an initializer.
    ///
    /// ```yaml fails TrainJob
    /// runtimePatches: [{manager: me}]
    /// ```
    /// ```yaml passes TrainJob
    /// runtimePatches: [{manager: example.com/me}]
    /// ```
    id: "kubeflow/runtime-patch",
    severity: Error,
    gate: Operator,
    follows: "Trainer 2.3",
    checks: [Kinds(TRAIN_JOB, check_own), Kinds(TRAIN_JOB, check_targets)],
}

fn check_own(cx: &Context, report: &mut Reporter) {
    for manager in cx.object.spec().get("runtimePatches").items().filter_map(|patch| patch.get("manager")) {
        if let Some(fault) = manager.str().and_then(manager_fault) {
            report
                .at(manager, format!("The manager {} {fault}, so {REFUSED}", manager.describe()))
                .help("Write a domain and a path, such as `example.com/team`");
        }
    }
    for container in patched_jobs(cx.object.spec()).flat_map(|job| job.pod_spec().get("containers").items()) {
        let Some(env) = container.get("env").filter(|env| !env.items().is_empty()) else { continue };
        let name = container.get("name").str().unwrap_or_default();
        let place = match INITIALIZERS.iter().find(|&&(_, initializer)| initializer == name) {
            Some((field, _)) => format!("initializer.{field}"),
            None if name == NODE => "trainer".to_owned(),
            None => continue,
        };
        report
            .at(env, format!("A patch may not set `env` on the container `{name}`, so {REFUSED}"))
            .help(format!("Move the variables to `spec.{place}.env`"));
    }
}

fn check_targets(cx: &Context, report: &mut Reporter) {
    let Some(job) = TrainJob::of(cx).filter(|job| job.spec.has("runtimePatches")) else { return };
    let names_in = |list: Option<_>| list.items().filter_map(|item| item.get("name").str()).collect::<BTreeSet<_>>();
    let lists = ["containers", "initContainers"];
    let known: BTreeMap<_, _> =
        job.runtime.jobs().map(|own| (own.name, lists.map(|list| names_in(own.pod_spec().get(list))))).collect();
    let mut report_unknown = |name, problem: String, choices: &mut dyn Iterator<Item = &&str>| {
        let choices = or_list(choices.take(8).map(|choice| quote(choice)));
        let help = if choices.is_empty() { "Remove it from the patch".to_owned() } else { format!("Patch {choices}") };
        let message = format!("{problem}, so the patch adds one with no image and no pod starts");
        report.at(name, message).help(help).warning_if(job.base.listed.is_in_other_file);
    };
    for patch in patched_jobs(Some(job.spec)) {
        let Some(name) = patch.node.get("name") else { continue };
        let Some(containers) = known.get(patch.name) else {
            report_unknown(name, format!("{} has no job {}", job.runtime_noun(), name.describe()), &mut known.keys());
            continue;
        };
        for (list, own) in lists.into_iter().zip(containers) {
            let names = patch.pod_spec().get(list).items().filter_map(|container| container.get("name"));
            for unknown in names.filter(|name| !own.contains(name.text())) {
                let problem =
                    format!("The runtime's job {} has no {} in `{list}`", name.describe(), unknown.describe());
                report_unknown(unknown, problem, &mut own.iter());
            }
        }
    }
}
