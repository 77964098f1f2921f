//! Pipelines, objects inside others, servers of several roles, and the kinds that a site declares.

mod argo_pods;
mod argo_rules;
mod nested;
mod roles;
mod site_kinds;
mod stages;

use willrun::{CheckOptions, Source};

use crate::support::{Checked, Site, example, with_spec};

const TWO_GPUS: &str = "
apiVersion: v1
kind: Node
metadata: {name: gpu-1, labels: {pool: gpu}}
status: {allocatable: {cpu: '64', memory: 512Gi, pods: '110', nvidia.com/gpu: '2'}}
";

/// One node with two GPUs, and no more to come.
const SMALL: Site = Site { cluster: Some(TWO_GPUS), config: Some("assume: {fixedSize: true}"), version: None };

/// The example of a kind, with these fields laid over its `spec`.
#[track_caller]
fn job(kind: &str, spec: &str) -> String {
    with_spec(&example(&format!("jobs/{kind}.yaml")), spec)
}

fn rules(checked: &Checked) -> Vec<String> {
    checked.report.diagnostics.iter().map(|it| format!("{} {}", it.severity.name(), it.rule)).collect()
}

/// Each change to the example gives just one finding, such as `error argo/name`, or none if that is empty.
#[track_caller]
fn each_gives(site: Site, kind: &str, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|&(spec, wanted)| {
        let checked = site.check(job(kind, spec));
        let messages: Vec<_> = checked.report.diagnostics.iter().map(|it| &it.message).collect();
        (rules(&checked).join(", ") != wanted)
            .then(|| format!("{spec}\n  {:?}, not {wanted:?}: {messages:?}", rules(&checked)))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn odd_shapes_cause_no_panic() {
    let engine = SMALL.engine().unwrap();
    for kind in ["workflow", "experiment", "appwrapper", "dynamographdeployment", "rolebasedgroup", "podcliqueset"] {
        for value in ["[]", "[[1]]", "[{}]", "{a: {}}", "7", "'{{'"] {
            let keys = "templates components roles template trialTemplate services arguments parameters";
            let fields: Vec<_> = keys.split(' ').map(|key| format!("{key}: {value}")).collect();
            let text = job(kind, &fields.join("\n"));
            let report = engine.check(&[Source::new("job.yaml", &text)], &CheckOptions::default());
            assert!(!report.diagnostics.is_empty(), "{kind}: {value}");
        }
    }
}
