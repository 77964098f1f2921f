use super::subject::{JobSet, KINDS};
use crate::document::Lookup;
use crate::kube::name::NameFault;
use crate::rules::k8s::manager_fault;
use crate::rules::{Context, Reporter};

rule! {
    /// A JobSet's `managedBy` is not a domain and a path of up to 63 characters.
    ///
    /// ```yaml fails JobSet
    /// managedBy: multikueue
    /// ```
    /// ```yaml passes JobSet
    /// managedBy: kueue.x-k8s.io/multikueue
    /// ```
    id: "jobset/managed-by",
    severity: Error,
    gate: Operator,
    follows: "JobSet 0.12",
    checks: [Kinds(KINDS, check)],
}

const LONGEST: usize = 63;

fn check(cx: &Context, report: &mut Reporter) {
    let Some(jobset) = JobSet::of(cx) else { return };
    let Some(manager) = jobset.spec.get("managedBy") else { return };
    let length = manager.text().len();
    let too_long = || (length > LONGEST).then(|| NameFault::TooLong { length, limit: LONGEST }.to_string());
    if let Some(fault) = manager_fault(manager.text()).or_else(too_long) {
        jobset
            .refuse(report, manager, &format!("The manager {} {fault}", manager.describe()))
            .help("Write a domain and a path, such as `kueue.x-k8s.io/multikueue`");
    }
}
