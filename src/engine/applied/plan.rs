//! The plans of the jobs in a project's renders, and in its other files.

use super::{Unit, Units};
use crate::diagnostic::words::printable;
use crate::engine::{Engine, Plan, PlanOptions, WorkloadPlan};
use crate::project::Applied;

impl Engine {
    /// As `plan`. A job that several renders give alike is listed once.
    #[doc(hidden)]
    pub fn plan_applied(&self, applied: &Applied<'_>, options: &PlanOptions<'_>) -> Plan {
        let (units, sources) = Units::of(applied);
        let mut plan = Plan::default();
        self.each_workload(&sources, options, &mut |index, model, mut workload| {
            // The object that it is built on, such as a runtime, may stand in a render too.
            if let Some(base) = model.base.map(|base| base.listed.root.written_at())
                && let Some(Unit::Render(render)) =
                    sources.iter().rposition(|it| it.name == base.file).map(|at| units[at])
            {
                workload.sources = vec![render.file_at(base.span).name.clone()];
            }
            let Unit::Render(render) = units[index] else { return plan.workloads.push(workload) };
            let mut sources: Vec<_> =
                render.sources(&applied.tree, model.object.root.span()).iter().map(|it| it.name.clone()).collect();
            workload.file = sources.first().unwrap_or(&render.output.name).clone();
            sources.append(&mut workload.sources);
            let is_alike = |known: &WorkloadPlan| {
                known.file == workload.file
                    && WorkloadPlan { sources: Vec::new(), renders: Vec::new(), ..known.clone() } == workload
            };
            let position = plan.workloads.iter().position(is_alike).unwrap_or(plan.workloads.len());
            if position == plan.workloads.len() {
                plan.workloads.push(workload);
            }
            let known = &mut plan.workloads[position];
            add_new(&mut known.sources, sources);
            add_new(&mut known.renders, vec![printable(&render.label).into_owned()]);
        });
        plan.sort(options.order);
        plan
    }
}

fn add_new(list: &mut Vec<String>, items: Vec<String>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
