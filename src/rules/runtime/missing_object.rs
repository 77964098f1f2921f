use super::shared_claim::claims;
use crate::cluster::Found;
use crate::diagnostic::GateId;
use crate::diagnostic::words::{closest, quote};
use crate::document::edit::Value;
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// A pod names a PriorityClass, a RuntimeClass or a claim that does not exist.
    ///
    /// Without its class no pod is created, and without its claim the pod stays Pending. It is an error only for a
    /// class that a complete list lacks. Objects in the same folder count when the name is a near miss.
    ///
    /// ```yaml cluster
    /// {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: training}, value: 1000}
    /// ```
    /// ```yaml fails pod
    /// priorityClassName: trainig
    /// ```
    /// ```yaml passes pod
    /// priorityClassName: training
    /// ```
    id: "runtime/missing-object",
    severity: Error,
    gate: Pods,
    follows: "kube-apiserver and kube-scheduler 1.34",
    checks: [Pod(check)],
    needs_cluster: true,
}

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    for (kind, field) in [(Kind::PriorityClass, "priorityClassName"), (Kind::RuntimeClass, "runtimeClassName")] {
        let is_built_in = |name: &Node| matches!(name.text(), "system-cluster-critical" | "system-node-critical");
        if let Some(name) = group.pod.get(field).filter(|name| !is_built_in(name)) {
            check_name(kind, name, GateId::Pods, cx, report);
        }
    }
    for (_, name) in claims(group) {
        check_name(Kind::PersistentVolumeClaim, name, GateId::Placement, cx, report);
    }
}

fn check_name<'a>(kind: Kind, reference: Node<'a>, gate: GateId, cx: &Context<'a>, report: &mut Reporter) {
    let Some(name) = reference.filled() else { return };
    // An operator creates what it names itself.
    if !reference.is_written() || !cx.facts.has_any(kind) && !cx.facts.cluster.is_complete(kind) {
        return;
    }
    let found = cx.facts.find(kind, name, reference);
    if matches!(found, Found::Listed(_)) {
        return;
    }
    // `data-1` is not a typo for `data-2`.
    let stem = |name: &'a str| name.trim_end_matches(|c: char| c.is_ascii_digit());
    let meant = closest(name, cx.facts.names_nearby(kind)).filter(|&meant| stem(meant) != stem(name));
    if matches!(found, Found::Unknown) && meant.is_none() {
        return;
    }
    let outcome = if gate == GateId::Pods { "no pod is created" } else { "the pod stays Pending" };
    let finding =
        report.at(reference, format!("No {} {} is known, and without it {outcome}", kind.name(), quote(name)));
    finding
        .at_gate(gate)
        .help("Create it first, or name another")
        .warning_if(!matches!(found, Found::Absent) || kind.is_namespaced());
    if let Some(meant) = meant {
        let edits = cx.edit(|editor| editor.set(reference, &[], Value::String(meant)));
        finding.help(format!("Did you mean {}?", quote(meant))).fix(format!("Write {}", quote(meant)), false, edits);
    }
}
