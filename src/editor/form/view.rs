//! Fills the fields from a job, and hands each finding to the field that it is about.

use super::spots::{Job, Spot};
use super::{Field, FieldId, FieldKind, JobForm, LabelForm, RoleForm};
use crate::diagnostic::{Diagnostic, LineIndex, Report};
use crate::document::{Lookup, Node, Path};
use crate::kube::Object;
use crate::workload::Group;

/// Of labels, and of roles.
const MOST_ROWS: usize = 100;

/// The count comes before the accelerator's name, so that it takes the findings at the path that they share.
const ROLE_FIELDS: [FieldKind; 7] = [
    FieldKind::Image,
    FieldKind::Replicas,
    FieldKind::Cpu,
    FieldKind::Memory,
    FieldKind::AcceleratorCount,
    FieldKind::Accelerator,
    FieldKind::MachineType,
];

/// A job's findings that no field has taken yet.
pub(super) struct Findings<'r> {
    unclaimed: Vec<(usize, &'r Diagnostic)>,
    lines: &'r LineIndex<'r>,
}

impl<'r> Findings<'r> {
    pub fn of(object: Object<'_>, file: &str, report: &'r Report, lines: &'r LineIndex<'r>) -> Self {
        let extent = lines.range(object.root.span());
        let is_its_own = |(_, finding): &(usize, &Diagnostic)| {
            finding.file == file && (extent.start..=extent.end).contains(&finding.range.start)
        };
        Self { unclaimed: report.diagnostics.iter().enumerate().filter(is_its_own).collect(), lines }
    }

    fn claim(&mut self, belongs: &dyn Fn(&Diagnostic) -> bool) -> Vec<usize> {
        self.unclaimed.extract_if(.., |(_, finding)| belongs(finding)).map(|(index, _)| index).collect()
    }
}

pub(super) fn describe(job: &Job<'_, '_>, index: usize, findings: Findings<'_>) -> JobForm {
    let mut view = View { job, findings };
    let labels = job.labels().entries();
    JobForm {
        index,
        kind: job.object.id().kind,
        omitted: labels.len().saturating_sub(MOST_ROWS) + job.groups.len().saturating_sub(MOST_ROWS),
        fields: [FieldKind::Name, FieldKind::Namespace].into_iter().filter_map(|kind| view.field(kind, 0)).collect(),
        labels: labels.take(MOST_ROWS).enumerate().filter_map(|(index, label)| view.label(index, label)).collect(),
        takes_labels: job.has_metadata(),
        roles: view.roles(),
    }
}

struct View<'v, 'a> {
    job: &'v Job<'v, 'a>,
    findings: Findings<'v>,
}

impl<'a> View<'_, 'a> {
    fn field(&mut self, kind: FieldKind, index: usize) -> Option<Field> {
        let id = FieldId { kind, index };
        let spots = self.job.spots(id);
        let paths: Vec<_> = spots.iter().filter_map(Spot::path).map(|path| self.show(path)).collect();
        let value = match kind {
            FieldKind::Accelerator => self.job.accelerator(index).unwrap_or_default(),
            _ => spots.first()?.value.map_or("", Node::text),
        };
        let locked = spots.first()?.target.as_ref().err().map(ToString::to_string);
        let findings = self.findings.claim(&|finding| paths.contains(&finding.path));
        Some(Field { id, value: value.to_owned(), paths, findings, locked })
    }

    fn label(&mut self, index: usize, label: Node<'a>) -> Option<LabelForm> {
        let key_start = self.findings.lines.position(label.key_span().start());
        let path = self.show(label.path());
        let findings = self.findings.claim(&|finding| finding.path == path && finding.range.start == key_start);
        let value = self.field(FieldKind::LabelValue, index)?;
        let id = FieldId { kind: FieldKind::LabelKey, index };
        Some(LabelForm { key: Field { id, value: label.key().to_owned(), findings, ..value.clone() }, value })
    }

    fn roles(&mut self) -> Vec<RoleForm> {
        // A helper that the operator makes up, such as a RayJob's submitter, has nothing of its own to edit.
        let is_users = |(_, group): &(usize, &Group<'_>)| !group.is_auxiliary || group.pod.template.is_written();
        let groups = self.job.groups.iter().enumerate().take(MOST_ROWS).filter(is_users);
        let mut roles: Vec<_> = groups.clone().map(|(index, group)| self.role(index, group)).collect();
        // One role can lie inside another's part of the object, so every field has its pick first.
        for (role, (_, group)) in roles.iter_mut().zip(groups) {
            let path = self.show(group.node.path());
            let is_within = |finding: &Diagnostic| {
                finding.path.strip_prefix(&path).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
            };
            // A missing amount has no path of its own, and is reported at the container or its `resources`.
            if let Some(cpu) = role.fields.iter_mut().find(|field| field.id.kind == FieldKind::Cpu) {
                cpu.findings
                    .extend(self.findings.claim(&|finding| finding.rule == "cpu/undetectable" && is_within(finding)));
            }
            role.findings = self.findings.claim(&is_within);
        }
        roles
    }

    fn role(&mut self, index: usize, group: &Group<'a>) -> RoleForm {
        RoleForm {
            name: group.role.to_owned(),
            chief: group.is_chief,
            pods: u32::try_from(group.replicas.now).unwrap_or(u32::MAX),
            fields: ROLE_FIELDS.into_iter().filter_map(|kind| self.field(kind, index)).collect(),
            findings: Vec::new(),
        }
    }

    fn show(&self, path: Path<'_>) -> String {
        path.below(self.job.object.root.path().depth()).to_string()
    }
}
