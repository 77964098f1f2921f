//! Kubeflow's jobs, TrainJobs and their runtimes, JobSets, and Arena's trainers.

mod arena;
mod bad_input;
mod chief_pod;
mod jobset;
mod mpi;
mod roles;
mod trainer_merge;
mod trainer_rules;

use crate::support::{Checked, check, example, patch, with_spec};
use serde_json::{Value, json};

/// The example of a kind, with these fields laid over its `spec`.
#[track_caller]
fn job(kind: &str, spec: &str) -> String {
    with_spec(&example(&format!("jobs/{kind}.yaml")), spec)
}

#[track_caller]
fn check_job(kind: &str, spec: &str) -> Checked {
    check(job(kind, spec))
}

fn named(manifest: &str, name: &str) -> String {
    patch(manifest, &json!({"metadata": {"name": name}}).to_string())
}

/// Asserts that `longest` is the longest name with no finding.
#[track_caller]
fn longest_name(check: impl Fn(String) -> Checked, manifest: &str, longest: usize, finding: &str) {
    check(named(manifest, &"a".repeat(longest))).is_clean();
    check(named(manifest, &"a".repeat(longest + 1))).gives(&[&format!("{finding} metadata.name")]);
}

/// Each group of a plan as `role:replicas`, with a star on the chief.
fn groups(plan: &Value) -> Vec<String> {
    let line = |group: &Value| {
        let star = if group["chief"] == true { "*" } else { "" };
        format!("{star}{}:{}", group["role"].as_str().unwrap(), group["replicas"])
    };
    plan["groups"].as_array().unwrap().iter().map(line).collect()
}

/// Each gang of the first job in `text`, as the roles of its members and the number of pods that it needs.
fn gangs(text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    crate::support::Site::default().engine().unwrap().each_job(text, &mut |_, workload| {
        let workload = workload.unwrap();
        for gang in &workload.gangs {
            let roles: Vec<_> = gang.members.iter().map(|member| workload.groups[member.group].role).collect();
            lines.push(format!("{}={}", roles.join("+"), gang.needed));
        }
    });
    lines
}

/// The `spec` of the pods that the operator builds for a role.
fn pod_of(text: &str, role: &str) -> Value {
    let mut spec = Value::Null;
    crate::support::Site::default().engine().unwrap().each_job(text, &mut |_, workload| {
        spec = json!(workload.unwrap().groups.iter().find(|group| group.role == role).unwrap().pod.spec);
    });
    spec
}
