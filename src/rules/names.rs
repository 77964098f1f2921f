//! Operators name what they make after the job, so a job's name has less room than Kubernetes gives it.

use super::{Context, Finding, Reporter};
use crate::diagnostic::words::quote;
use crate::document::Node;
use crate::kube::name::Shape;
use crate::workload::count;

/// Something that an operator names `<job><suffix>`.
pub struct DerivedName<'n> {
    /// Such as "the Service".
    pub what: &'n str,
    /// The longest that is added, such as `-worker-9`. Empty if the name is used as it is.
    pub suffix: &'n str,
    pub shape: Shape,
    /// What follows "so", such as "its pods never find each other".
    pub outcome: &'n str,
}

impl DerivedName<'_> {
    /// Reports at the object's name, if that cannot start such a name.
    pub fn check<'r>(&self, cx: &Context<'_>, report: &'r mut Reporter<'_>) -> Option<&'r mut Finding> {
        let Self { what, suffix, shape, outcome } = *self;
        let (node, name) = (cx.object.name_node()?, cx.object.stored_name());
        let room = shape.longest().saturating_sub(suffix.len());
        if name.len() > room {
            let problem = match suffix {
                "" => format!("{what} may have {room}"),
                _ => format!("{} is added to name {what}, which leaves room for {room}", quote(suffix)),
            };
            let generated = if node.key() == "generateName" { ", counting the 5 that are generated" } else { "" };
            let message = format!("The name has {} characters{generated}, but {problem}, so {outcome}", name.len());
            return Some(report.at(node, message).help(format!("Shorten the name to {room} characters or fewer")));
        }
        let fault = shape.check(&name).err()?;
        let message = format!("The name {} {fault}, which {what} may not, so {outcome}", node.describe());
        Some(report.at(node, message).help(shape.help()))
    }
}

/// For the label `<job><suffix>-<hash>` that a StatefulSet gives its pods.
pub(super) fn check_revision_label(suffix: &str, cx: &Context<'_>, report: &mut Reporter<'_>) {
    // The hash has a character for each digit of a 32-bit number: fewer than 7 once in 4,000 times.
    const LIKELY_SAVING: usize = 3;
    let (suffix, shape) = (&format!("{suffix}-0123456789"), Shape::LabelWord);
    let (what, outcome) = ("the revision label of its pods", "its pods can never be created");
    if let Some(finding) = (DerivedName { what, suffix, shape, outcome }).check(cx, report)
        && cx.object.stored_name().len() + suffix.len() <= shape.longest() + LIKELY_SAVING
    {
        finding.doubt("unless the revision's hash happens to have fewer than 10 characters");
    }
}

/// For the pods of a LeaderWorkerSet named `<job><suffix>`, which has `replicas` groups of `size` pods.
pub(super) fn check_group_labels(
    suffix: &str,
    replicas: Option<Node<'_>>,
    size: Option<Node<'_>>,
    cx: &Context<'_>,
    report: &mut Reporter<'_>,
) {
    let Some(last) = count(replicas).unwrap_or(1).checked_sub(1) else { return };
    let has_workers = count(size) > Some(1);
    check_revision_label(&if has_workers { format!("{suffix}-{last}") } else { suffix.to_owned() }, cx, report);
}
