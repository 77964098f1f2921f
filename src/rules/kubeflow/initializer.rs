use super::subject::{TRAIN_JOB, TrainJob};
use crate::diagnostic::GateId;
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::jobset::ReplicatedJob;
use crate::workload::trainer::INITIALIZERS;

rule! {
    /// A TrainJob's `initializer` cannot be carried out.
    ///
    /// `storageUri` starts with a scheme. For `dataset`, the runtime needs a job `dataset-initializer` with a
    /// container of the same name that mounts the volume `initializer`; and likewise for `model`.
    ///
    /// ```yaml fails TrainJob
    /// initializer: {dataset: {storageUri: tatsu-lab/alpaca}}
    /// ```
    /// ```yaml passes TrainJob
    /// initializer: {dataset: {storageUri: "hf://tatsu-lab/alpaca"}}
    /// ```
    id: "kubeflow/initializer",
    severity: Error,
    gate: Operator,
    follows: "Trainer 2.3",
    checks: [Kinds(TRAIN_JOB, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    for (field, name) in INITIALIZERS {
        let Some(initializer) = cx.object.spec().at(&["initializer", field]) else { continue };
        if let Some(uri) = initializer.get("storageUri").filter(|uri| uri.filled().is_some_and(|uri| !is_uri(uri))) {
            report
                .at(
                    uri,
                    format!("{} is not of the form `scheme://place`, so the API server refuses it", uri.describe()),
                )
                .at_gate(GateId::ApiServer)
                .help("Start with a scheme, such as `hf://` or `s3://`");
        }
        if let Some((job, lack)) =
            TrainJob::of(cx).and_then(|job| lacking(job.base.merged, name).map(|lack| (job, lack)))
        {
            job.refuse(report, initializer, &format!("{} has {lack}", job.runtime_noun()))
                .help(format!("Add that to the runtime, use another runtime, or remove `{field}`"));
        }
    }
}

fn is_uri(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, place)| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+.-".contains(c))
            && !place.is_empty()
            && !place.contains('\n')
    })
}

/// What a JobSet template lacks to run the initializer `name`.
fn lacking(template: Node, name: &str) -> Option<String> {
    let Some(job) = ReplicatedJob::all(template.get("spec")).find(|job| job.name == name) else {
        return Some(format!("no job `{name}`"));
    };
    let mut containers = job.pod_spec().get("containers").items();
    let Some(container) = containers.find(|container| container.get("name").str() == Some(name)) else {
        return Some(format!("no container `{name}` in the job of that name"));
    };
    let is_mounted = container.get("volumeMounts").items().any(|mount| mount.get("name").str() == Some("initializer"));
    (!is_mounted).then(|| format!("no mount named `initializer` in its container `{name}`"))
}
