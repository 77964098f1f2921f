use crate::diagnostic::words::{or_list, quote};
use crate::rules::{Context, Reporter};
use crate::workload::{KnownBy, Workload};

rule! {
    /// An object of a kind that the config declares has no pod template where `kinds` says.
    ///
    /// None of its pods could be checked. Either the object lacks the template, or the path in the config is wrong.
    ///
    /// ```yaml config
    /// kinds:
    /// - {apiVersion: example.com/v1, kind: Trainer, groups: [{template: spec.template}]}
    /// ```
    /// ```yaml fails
    /// {apiVersion: example.com/v1, kind: Trainer, metadata: {name: tune}, spec: {}}
    /// ```
    /// ```yaml passes
    /// apiVersion: example.com/v1
    /// kind: Trainer
    /// metadata: {name: tune}
    /// spec: {template: {spec: {containers: [{name: tune, image: "tune:1", resources: {limits: {cpu: 4}}}]}}}
    /// ```
    id: "operator/site-kind",
    severity: Warning,
    gate: Operator,
    follows: "`kinds` in the config",
    checks: [Workload(check)],
}

fn check(workload: &Workload, cx: &Context, report: &mut Reporter) {
    if cx.object.kind.is_some() {
        return;
    }
    if workload.groups.iter().any(|group| group.known_by == KnownBy::Guess) {
        report
            .unchecked("kinds that willrun does not know get warnings only: declare them under `kinds` in the config");
    } else if let Some(kind) = cx.facts.cluster.schemas.site_kind(&cx.object).filter(|_| workload.groups.is_empty()) {
        let paths = or_list(kind.groups.iter().map(|group| quote(&group.pod.text)));
        report
            .at_field(cx.object.root, "kind", format!("There is no pod at {paths}, so no pod was checked"))
            .help("Add it, or correct the path under `kinds` in the config");
    }
}
