//! Calls the rules on one object.

use super::settle::{Settled, settle};
use super::{Engine, Siblings};
use crate::cluster::Facts;
use crate::document::Arena;
use crate::kube::{Object, Role};
use crate::policy::Level;
use crate::rules::{Check, Context, FileFault, Reporter};
use crate::schema::Inspection;
use crate::workload::{self, Workload};

impl Engine {
    pub(super) fn facts<'a>(
        &'a self,
        object: &Object<'a>,
        arena: Arena<'a>,
        file: usize,
        siblings: &'a Siblings,
    ) -> Facts<'a> {
        Facts { cluster: &self.cluster, siblings: &siblings.0, arena, file, namespace: object.namespace() }
    }

    /// What the schema says of an object, and what it becomes.
    pub(super) fn model<'a>(object: Object<'a>, facts: Facts<'a>) -> (Option<Inspection<'a>>, Option<Workload<'a>>) {
        let inspection = facts.cluster.schemas.inspect(&object);
        let workload = match &inspection {
            Some(inspection) if !inspection.is_served => None,
            Some(inspection) => workload::adapt(object, facts, &inspection.pod_templates),
            None => workload::adapt(object, facts, &[]),
        };
        (inspection, workload)
    }

    /// `None` when the object is of a kind that we do not check.
    pub(super) fn inspect(&self, object: Object<'_>, facts: Facts<'_>, text: &str) -> Option<Settled> {
        let (inspection, workload) = Self::model(object, facts);
        if inspection.is_none() && object.kind.is_none_or(|kind| kind.role() == Role::Context) {
            return None;
        }
        let (faults, is_served) = inspection.as_ref().map_or((&[][..], true), |found| (&found.faults, found.is_served));
        let groups = workload.as_ref().map_or(&[][..], |workload| &workload.groups);
        let cx = Context::new(object, workload.as_ref(), facts, &self.config);

        Some(self.run(Reporter::new(text, object.root.path().depth()), |check, report| match *check {
            Check::Schema(check) => faults.iter().for_each(|fault| check(fault, &cx, report)),
            _ if !is_served => {}
            Check::Object(check) => check(&cx, report),
            Check::Kinds(kinds, check) if object.kind.is_some_and(|kind| kinds.contains(&kind)) => check(&cx, report),
            Check::Workload(check) => workload.iter().for_each(|workload| check(workload, &cx, report)),
            Check::Pod(check) => groups.iter().for_each(|group| check(group, &cx, report)),
            Check::Kinds(..) | Check::File(_) => {}
        }))
    }

    pub(super) fn word_fault(&self, fault: &FileFault<'_, '_>, text: &str, depth: usize) -> Settled {
        self.run(Reporter::new(text, depth), |check, report| {
            if let Check::File(check) = check {
                check(fault, report);
            }
        })
    }

    fn run(&self, mut report: Reporter<'_>, mut call: impl FnMut(&Check, &mut Reporter<'_>)) -> Settled {
        for &(rule, level) in &self.rules {
            let earlier = report.findings.len();
            report.rule = rule;
            rule.checks.iter().for_each(|check| call(check, &mut report));
            if let Level::Fixed(severity) = level {
                report.findings[earlier..].iter_mut().for_each(|finding| finding.set_by_site(severity));
            }
        }
        settle(report)
    }
}
