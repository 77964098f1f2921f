//! The kinds that serve models.

mod fields;
mod hosts;
mod kserve;
mod llm_service;
mod others;

use crate::support::{Site, example, patch, with_spec};

/// Two nodes of four GPUs.
const POOL: &str =
    "{apiVersion: willrun/v1, kind: ClusterFacts, pools: [{name: gpu, machineType: g6.12xlarge, maxNodes: 2}]}";

fn with(kind: &str, spec: &str) -> String {
    with_spec(&example(&format!("jobs/{kind}.yaml")), spec)
}

fn annotated(manifest: &str, annotations: &str) -> String {
    patch(manifest, &format!("metadata: {{annotations: {{{annotations}}}}}"))
}

/// Each group as `role replicas GPUs`.
fn groups(site: Site, manifest: &str) -> Vec<String> {
    let describe = |group: &serde_json::Value| {
        let gpus = group["requests"]["nvidia.com/gpu"].as_str().unwrap_or("0");
        format!("{} {} {gpus}", group["role"].as_str().unwrap(), group["replicas"])
    };
    site.plan(manifest)["groups"].as_array().unwrap().iter().map(describe).collect()
}

/// Each line is fields of the example's `spec`, ` => `, and the one finding that they give, or `clean`.
#[track_caller]
fn assert_table(kind: &str, table: &str) {
    assert_findings(Site::default(), &|spec| with(kind, spec), table);
}

#[track_caller]
fn assert_findings(site: Site, manifest: &dyn Fn(&str) -> String, table: &str) {
    let mut wrong = Vec::new();
    for (input, expected) in table.trim().lines().map(|line| line.trim().split_once(" => ").unwrap()) {
        let found = site.check(manifest(input)).report.diagnostics;
        let names: Vec<_> = found.iter().map(|it| format!("{} {}", it.severity.name(), it.rule)).collect();
        if names.join(", ") != expected.replace("clean", "") {
            wrong.push(format!("{input}: {names:?} {:?}", found.iter().map(|it| &it.message).collect::<Vec<_>>()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
