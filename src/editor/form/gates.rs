//! Sorts a report by the gate at which each finding would stop the job.

use super::{Gate, GateStatus};
use crate::diagnostic::{GateId, Report, Severity};
use crate::rules;

const GATES: [GateId; 6] =
    [GateId::ApiServer, GateId::Operator, GateId::Pods, GateId::Placement, GateId::Start, GateId::Site];

/// `has_pods` says that the pods of some job could be worked out. Findings in the cluster's files count for no gate.
pub(super) fn of(report: &Report, file: &str, has_pods: bool) -> Vec<Gate> {
    let blank = |id| Gate { id, status: GateStatus::Passed, findings: Vec::new(), unchecked: Vec::new() };
    let mut gates = GATES.map(blank);
    for (rule, note) in &report.unchecked_by_rule {
        let Some(rule) = rules::find(rule) else { continue };
        let gate = &mut gates[rule.gate as usize];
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
    if !has_pods {
        for gate in &mut gates[first as usize..GateId::Site as usize] {
            gate.unchecked = vec![reason.to_owned()];
        }
    }
    for gate in gates.iter_mut().filter(|gate| !gate.unchecked.is_empty()) {
        gate.status = GateStatus::Unchecked;
    }
    for (index, finding) in report.diagnostics.iter().enumerate().filter(|(_, finding)| finding.file == file) {
        let gate = &mut gates[finding.gate as usize];
        gate.findings.push(index);
        gate.status = match (finding.severity, gate.status) {
            (Severity::Error, _) | (_, GateStatus::Failed) => GateStatus::Failed,
            (Severity::Warning, _) | (_, GateStatus::Doubtful) => GateStatus::Doubtful,
            (Severity::Info, _) => GateStatus::Unchecked,
        };
    }
    gates.into_iter().filter(|gate| gate.id != GateId::Site || gate.status != GateStatus::Passed).collect()
}
