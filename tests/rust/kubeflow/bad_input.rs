//! Any part of a job may be missing, null or of the wrong type.

use serde_json::{Value, json};

use super::arena::FLAT_MPI_JOB;
use super::job;
use super::trainer_merge::{mpi_runtime, patching, runtime};
use crate::support::{Site, yaml};

/// The JSON pointer of every value below `at`.
fn pointers(value: &Value, at: &str, into: &mut Vec<String>) {
    let children: Vec<_> = match value {
        Value::Object(entries) => entries.iter().map(|(key, child)| (key.replace('/', "~1"), child)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect(),
        _ => Vec::new(),
    };
    into.push(at.to_owned());
    children.into_iter().for_each(|(step, child)| pointers(child, &format!("{at}/{step}"), into));
}

/// Calls `visit` with the place, and with the manifest in which `replace` has changed the value there.
fn each_change(manifest: &str, replace: impl Fn(&Value) -> Value, mut visit: impl FnMut(&str, String)) {
    let (valid, mut places) = (yaml(manifest), Vec::new());
    pointers(&valid["spec"], "/spec", &mut places);
    for place in places {
        let mut changed = valid.clone();
        let value = changed.pointer_mut(&place).unwrap();
        *value = replace(value);
        visit(&place, changed.to_string());
    }
}

fn manifests() -> Vec<String> {
    let jobset = "{managedBy: a.io/b, network: {subdomain: net}, coordinator: {jobIndex: 0, podIndex: 0},
        failurePolicy: {rules: [{name: a, action: FailJobSet, targetReplicatedJobs: [driver],
        onJobFailureReasons: [FailedIndexes]}]},
        replicatedJobs: {1: {replicas: 2, dependsOn: [{name: driver, status: Ready}]}}}";
    vec![
        job("pytorchjob", "{elasticPolicy: {minReplicas: 1, maxReplicas: 4}, runPolicy: {cleanPodPolicy: All}}"),
        job("xgboostjob", "{}"),
        job("mpijob", "{}"),
        job("trainingjob", "{}"),
        FLAT_MPI_JOB.to_owned(),
        job("jobset", jobset),
        mpi_runtime(true),
        job("trainjob", &patching("node", "{containers: [{name: node}], nodeSelector: {pool: a}}")),
    ]
}

#[test]
fn a_value_of_the_wrong_type_gives_one_finding() {
    let (runtime, mut wrong) = (runtime("{}"), Vec::new());
    for manifest in manifests() {
        each_change(
            &manifest,
            |value| if value.is_array() { json!(true) } else { json!([7]) },
            |place, changed| {
                let found = Site::cluster(&runtime).check(changed).report.diagnostics;
                if found.len() != 1 {
                    wrong.push(format!(
                        "{place}: {:?}",
                        found.iter().map(|it| (&it.rule, &it.path)).collect::<Vec<_>>()
                    ));
                }
            },
        );
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_null_gives_one_error_at_most() {
    let (runtime, mut wrong) = (runtime("{}"), Vec::new());
    for manifest in manifests() {
        each_change(
            &manifest,
            |_| Value::Null,
            |place, changed| {
                let report = Site::cluster(&runtime).check(changed).report;
                if report.summary.errors > 1 {
                    wrong.push(format!(
                        "{place}: {:?}",
                        report.diagnostics.iter().map(|it| (&it.rule, &it.path)).collect::<Vec<_>>()
                    ));
                }
            },
        );
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn no_number_overflows() {
    let runtime = runtime("{}");
    for manifest in manifests() {
        for extreme in [i64::MIN, i32::MIN.into(), i32::MAX.into(), i64::MAX] {
            let mut value = yaml(&manifest);
            let mut places = Vec::new();
            pointers(&value, "", &mut places);
            for place in places {
                value
                    .pointer_mut(&place)
                    .filter(|value| value.is_number())
                    .into_iter()
                    .for_each(|it| *it = extreme.into());
            }
            let site = Site::cluster(&runtime);
            let has_findings = !site.check(value.to_string()).report.diagnostics.is_empty();
            assert!(has_findings || extreme == i64::from(i32::MAX), "{value}");
            assert!(
                site.plan(&value.to_string())["totals"]["pods"].is_u64() || value["kind"] == "ClusterTrainingRuntime"
            );
        }
    }
}
