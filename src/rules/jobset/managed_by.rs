use super::subject::{JobSet, KINDS};
use crate::document::Lookup;
use crate::kube::name::{NameFault, Shape};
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

/// Why a text is not `domain/path`, as a clause that follows it.
pub(in crate::rules) fn manager_fault(manager: &str) -> Option<String> {
    let Some((domain, path)) = manager.split_once('/').filter(|(_, path)| !path.is_empty()) else {
        return Some("is not of the form `domain/path`".to_owned());
    };
    let stray = path.chars().find(|&c| !c.is_ascii_alphanumeric() && !"/-._~%!$&'()*+,;=:".contains(c));
    match Shape::DnsSubdomain.check(domain) {
        Err(fault) => Some(format!("has a domain that {fault}")),
        Ok(()) => stray.map(|stray| NameFault::Character(stray).to_string()),
    }
}
