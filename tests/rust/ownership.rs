//! Jobs in a namespace that isolates its users.

use crate::support::{POD, Site, example, patch};
use serde_json::json;
use willrun::{CheckOptions, Engine, PlanOptions, Source};

const USER1: &str = "24c9e15e52afc47c225b757e7bee1f9d";
const CLUSTER: &str = "
{apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {arena.kubeflow.org/isolate-user: 'true'}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: open, labels: {arena.kubeflow.org/isolate-user: 'True'}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: arena-config, namespace: arena-system}, data: {adminUsers: 'ops1, ops2'}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: arena-config, namespace: ml}, data: {adminUsers: user2}}
";

fn engine() -> Engine {
    let config = Some("{admins: [root], controllers: ['system:serviceaccount:argo:*']}");
    Site { config, ..Site::cluster(CLUSTER) }.engine().unwrap()
}

fn job(metadata: &str) -> String {
    patch(&example("jobs/pytorchjob.yaml"), &format!("metadata: {{{metadata}}}"))
}

fn owned() -> String {
    job(&format!("labels: {{arena.kubeflow.org/uid: {USER1}}}"))
}

fn submit(user: Option<&str>, job: &str) -> Vec<String> {
    let report = engine().check(&[Source::new("job.yaml", job)], &CheckOptions { user, ..CheckOptions::default() });
    report.diagnostics.iter().map(|d| format!("{} {} {}", d.severity.name(), d.rule, d.help)).collect()
}

#[test]
fn a_new_job_carries_its_submitters_id() {
    assert_eq!(submit(Some("user1"), &owned()), [""; 0]);
    assert_eq!(
        submit(Some("user1"), &job("")),
        [format!("error owner/id Set the label `arena.kubeflow.org/uid: \"{USER1}\"`")]
    );
    assert!(submit(Some("user2"), &owned())[0].starts_with("error owner/id"));
}

#[test]
fn admins_and_controllers_submit_for_anyone() {
    let operators = ["system:serviceaccount:kube-system:cronjob-controller", "system:serviceaccount:argo:workflows"];
    for user in ["root", "ops2"].iter().chain(&operators) {
        assert_eq!([submit(Some(user), &owned()), submit(Some(user), &job(""))].concat(), [""; 0], "{user}");
    }
    assert_eq!(submit(Some("system:serviceaccount:ml:kuberay-operator"), &job("")).len(), 1);
}

#[test]
fn an_owner_reference_spares_only_a_service_account_the_id() {
    let owner = "{apiVersion: v1, kind: Pod, name: driver, uid: a, controller: true}";
    let executor = patch(POD, &format!("metadata: {{namespace: ml, ownerReferences: [{owner}]}}"));
    assert_eq!([submit(Some("system:serviceaccount:ml:spark"), &executor), submit(None, &executor)].concat(), [""; 0]);
    assert!(submit(Some("user2"), &executor)[0].starts_with("error owner/id"));
}

#[test]
fn isolation_is_on_only_where_the_label_is_exactly_true() {
    for namespace in ["open", "unknown"] {
        assert_eq!(submit(Some("user2"), &job(&format!("namespace: {namespace}"))), [""; 0]);
    }
}

#[test]
fn with_no_user_a_missing_or_inconsistent_id_is_a_warning() {
    let named =
        |user: &str| patch(&owned(), &format!("metadata: {{annotations: {{arena.kubeflow.org/username: {user}}}}}"));
    assert_eq!(submit(None, &named("user1")), [""; 0]);
    for job in [job(""), named("user2")] {
        assert!(submit(None, &job)[0].starts_with("warning owner/id"));
    }
}

#[test]
fn a_plan_lists_what_the_user_may_operate() {
    let jobs = [owned(), job("name: nobodys"), job("name: elsewhere, namespace: open")].concat();
    let listed = |user| {
        let plan = engine().plan(&[Source::new("jobs.json", &jobs)], &PlanOptions { user, ..PlanOptions::default() });
        json!(plan.workloads.iter().map(|job| &job.name).collect::<Vec<_>>())
    };
    assert_eq!(listed(Some("user1")), json!(["bert", "elsewhere"]));
    assert_eq!(listed(Some("user2")), json!(["elsewhere"]));
    assert_eq!(listed(Some("ops1")), listed(None));
}
