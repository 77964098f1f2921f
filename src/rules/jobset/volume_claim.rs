use std::collections::{BTreeMap, BTreeSet};

use serde_json::to_value;

use super::subject::{JobSet, KINDS};
use crate::cluster::Found;
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::kube::name::Shape;
use crate::rules::{Context, Reporter};
use crate::workload::jobset::claim_templates;

rule! {
    /// A claim in a JobSet's `volumeClaimPolicies` cannot be made or used.
    ///
    /// Each template becomes the claim `<template>-<jobset>`, of up to 63 characters, and a volume of its own name.
    /// A container must mount it, and no other volume may have that name. A claim that exists already must match
    /// the template, and be retained.
    ///
    /// ```yaml fails JobSet
    /// volumeClaimPolicies: [{templates: [{metadata: {name: scratch}}]}]
    /// ```
    /// ```yaml passes JobSet
    /// volumeClaimPolicies: [{templates: [{metadata: {name: scratch}}]}]
    /// replicatedJobs:
    ///   0: {template: {spec: {template: {spec: {containers: {0: {volumeMounts: [{name: scratch, mountPath: /s}]}}}}}}}
    /// ```
    id: "jobset/volume-claim",
    severity: Error,
    gate: Operator,
    follows: "JobSet 0.12",
    checks: [Kinds(KINDS, check_templates), Kinds(KINDS, check_use)],
}

const LONGEST_CLAIM: usize = 63;

fn check_templates(cx: &Context, report: &mut Reporter) {
    let Some(jobset) = JobSet::of(cx) else { return };
    for policy in jobset.spec.get("volumeClaimPolicies").items().filter(|policy| policy.is_map()) {
        if !policy.has("templates") {
            jobset.refuse_field(report, (policy, "templates"), "The policy has no `templates`").help("Add one");
        }
        for template in policy.get("templates").items() {
            check_template(template, policy, &jobset, cx, report);
        }
    }
}

fn check_template(template: Node, policy: Node, jobset: &JobSet, cx: &Context, report: &mut Reporter) {
    let metadata = template.get("metadata");
    if let Some(namespace) = metadata.get("namespace").filter(|namespace| namespace.filled().is_some()) {
        jobset.refuse(report, namespace, "A claim's template may not have a namespace").help("Remove it");
    }
    let Some(name) = metadata.get("name") else {
        let place = metadata.map_or((template, "metadata"), |metadata| (metadata, "name"));
        jobset.refuse_field(report, place, "The claim has no name").help("Set `metadata.name`, and mount it by that");
        return;
    };
    let claim = format!("{}-{:.253}", name.text(), cx.object.stored_name());
    // As the name of a volume, it may not have the dots that a claim could.
    if let Err(fault) = Shape::DnsLabel.check(name.text()) {
        jobset.refuse(report, name, &format!("The name {} {fault}", name.describe())).help(Shape::DnsLabel.help());
    } else if jobset.is_template {
        // The claim is named after a TrainJob.
    } else if claim.len() > LONGEST_CLAIM {
        let problem =
            format!("The claim {} has {} characters, and {LONGEST_CLAIM} is the most", quote(&claim), claim.len());
        jobset.refuse(report, name, &problem).help("Shorten this name, or the job's");
    } else if let Found::Listed(existing) = cx.facts.find(Kind::PersistentVolumeClaim, &claim, name) {
        let mut owners = existing.root.at(&["metadata", "ownerReferences"]).items();
        let is_own = owners.any(|owner| owner.get("name").str() == Some(cx.object.name()));
        if let Some((problem, help)) = clash(existing.root, template, policy)
            && !is_own
        {
            let problem = format!("The claim {} exists already, and {problem}", quote(&claim));
            jobset.refuse(report, name, &problem).help(help).warning_if(existing.is_sibling);
        }
    }
}

/// Why JobSet would not take over an existing claim, and the help.
fn clash(existing: Node, template: Node, policy: Node) -> Option<(String, &'static str)> {
    let differs = |field: &Node| to_value(field).ok() != to_value(template.at(&["spec", field.key()])).ok();
    if let Some(field) = existing.get("spec").entries().find(differs) {
        return Some((format!("its {} differs", quote(field.key())), "Copy the claim's `spec`, or use another name"));
    }
    let is_retained = policy.at(&["retentionPolicy", "whenDeleted"]).str() == Some("Retain");
    (!is_retained).then(|| ("the policy would delete it".to_owned(), "Set `retentionPolicy: {whenDeleted: Retain}`"))
}

fn check_use(cx: &Context, report: &mut Reporter) {
    let Some(jobset) = JobSet::of(cx).filter(|jobset| jobset.spec.has("volumeClaimPolicies")) else { return };
    let mounted: BTreeSet<_> = jobset.jobs().flat_map(|job| job.mounted_volumes()).collect();
    let names = claim_templates(Some(jobset.spec)).filter_map(|template| template.at(&["metadata", "name"]));
    let mut claims = BTreeMap::new();
    for name in names.filter(|name| Shape::DnsLabel.check(name.text()).is_ok()) {
        if let Some(first) = claims.insert(name.text(), name) {
            jobset
                .refuse(report, name, &format!("Two claims are named {}", name.describe()))
                .help("Give each a name of its own")
                .related(first, "the other");
        } else if !jobset.is_template && !mounted.contains(name.text()) {
            jobset
                .refuse(report, name, &format!("No container mounts the claim {}", name.describe()))
                .help("Add a `volumeMounts` entry of this name, or remove the claim");
        }
    }
    let volumes = jobset.jobs().flat_map(|job| job.pod_spec().get("volumes").items());
    for name in volumes.filter_map(|volume| volume.get("name")) {
        if let Some(&claim) = claims.get(name.text()) {
            jobset
                .refuse(
                    report,
                    name,
                    &format!("The volume {} has the name of one of the JobSet's claims", name.describe()),
                )
                .help("Remove the volume: JobSet adds it for the claim")
                .related(claim, "the claim");
        }
    }
}
