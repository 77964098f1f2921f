//! Sorts a report by the gate at which each finding would stop the job.

use super::{Gate, GateId, GateStatus};
use crate::diagnostic::{Report, Severity};

const GATES: [GateId; 6] =
    [GateId::ApiServer, GateId::Operator, GateId::Pods, GateId::Placement, GateId::Start, GateId::Site];

/// `has_pods` says that the pods of some job could be worked out. Findings in the cluster's files count for no gate.
pub(super) fn of(report: &Report, file: &str, has_pods: bool) -> Vec<Gate> {
    let blank = |id| Gate { id, status: GateStatus::Passed, findings: Vec::new(), unchecked: Vec::new() };
    let mut gates = GATES.map(blank);
    for (rule, note) in &report.unchecked_by_rule {
        let gate = &mut gates[gate_of(rule, "") as usize];
        if !gate.unchecked.iter().any(|known| known == note) {
            gate.unchecked.push((*note).to_owned());
        }
    }
    let has_objects = report.summary.objects > report.summary.skipped;
    let (first, reason) = match has_objects {
        true => (GateId::Pods, "the text gives no pods to check"),
        false if report.summary.objects > 0 => (GateId::ApiServer, "willrun does not check this kind of object"),
        false => (GateId::ApiServer, "there is no job that can be read"),
    };
    for gate in gates.iter_mut().take(GateId::Site as usize).skip(first as usize).filter(|_| !has_pods) {
        gate.unchecked = vec![reason.to_owned()];
    }
    for gate in gates.iter_mut().filter(|gate| !gate.unchecked.is_empty()) {
        gate.status = GateStatus::Unchecked;
    }
    for (index, finding) in report.diagnostics.iter().enumerate().filter(|(_, finding)| finding.file == file) {
        let gate = &mut gates[gate_of(&finding.rule, &finding.path) as usize];
        gate.findings.push(index);
        gate.status = match (finding.severity, gate.status) {
            (Severity::Error, _) | (_, GateStatus::Failed) => GateStatus::Failed,
            (Severity::Warning, _) | (_, GateStatus::Doubtful) => GateStatus::Doubtful,
            (Severity::Info, _) => GateStatus::Unchecked,
        };
    }
    gates.into_iter().filter(|gate| gate.id != GateId::Site || gate.status != GateStatus::Passed).collect()
}

fn gate_of(rule: &str, path: &str) -> GateId {
    match rule.split_once('/').unwrap_or_default() {
        ("yaml" | "schema", _) => GateId::ApiServer,
        ("label" | "k8s", _) if path.starts_with("metadata") => GateId::ApiServer,
        ("label" | "k8s", _) => GateId::Pods,
        ("framework" | "cpu" | "runtime", _) | ("accelerator", "cpu-build" | "wrong-build") => GateId::Start,
        ("capacity" | "accelerator" | "kueue", _) => GateId::Placement,
        ("owner" | "policy", _) => GateId::Site,
        _ => GateId::Operator,
    }
}
