//! Small clusters and jobs, from the few fields that a test is about.

use serde_json::{Value, json};

use crate::support::{Checked, Site, patch, yaml};

pub const HOSTNAME: &str = "kubernetes.io/hostname";
pub const TYPE: &str = "node.kubernetes.io/instance-type";
pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";

/// Nodes named `name-0` and so on, with 8 CPUs and 32Gi unless `overlay` says otherwise.
pub fn nodes(name: &str, count: usize, overlay: &str) -> String {
    let node = |index| {
        let base = format!(
            "{{apiVersion: v1, kind: Node, metadata: {{name: {name}-{index}, labels: {{{HOSTNAME}: {name}-{index}}}}},
              status: {{allocatable: {{cpu: 8, memory: 32Gi, pods: 110}}}}}}"
        );
        patch(&base, &overlay.replace("$i", &format!("{index}"))) + "\n---\n"
    };
    (0..count).map(node).collect()
}

pub fn gpu_nodes(name: &str, count: usize, gpus: u32) -> String {
    nodes(name, count, &format!("status: {{allocatable: {{cpu: 64, nvidia.com/gpu: {gpus}}}}}"))
}

/// A ClusterFacts with these fields.
pub fn facts(fields: &str) -> String {
    patch("{apiVersion: willrun/v1, kind: ClusterFacts}", fields) + "\n---\n"
}

/// A Pod whose container has these limits, with `spec` laid over it.
pub fn asking(limits: &str, spec: &str) -> String {
    let resources = "resources: {requests: null, limits: {cpu: 1}}";
    let pod = patch(
        &crate::support::container(resources),
        &format!("spec: {{containers: {{0: {{resources: {{limits: {{{limits}}}}}}}}}}}"),
    );
    crate::support::with_spec(&pod, spec)
}

pub fn on_type(machine: &str, limits: &str) -> String {
    asking(limits, &format!("nodeSelector: {{{TYPE}: {machine}}}"))
}

fn template(role: &str, pod: &str) -> Value {
    json!({"metadata": {"labels": {"role": role}}, "spec": yaml(pod)["spec"]})
}

/// A Job that runs so many copies of a Pod at once, labelled `role: main`.
pub fn job(pods: u64, pod: &str) -> String {
    let spec = json!({"parallelism": pods, "template": template("main", pod)});
    format!("{:#}", json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "train"}, "spec": spec}))
}

/// A Volcano Job whose pods must all run together. Each is labelled with its `role`.
pub fn gang(groups: &[(&str, u64, &str)]) -> String {
    let task = |&(role, pods, pod): &(&str, u64, &str)| json!({"name": role, "replicas": pods, "template": template(role, pod)});
    let spec = json!({"tasks": groups.iter().map(task).collect::<Vec<_>>()});
    format!(
        "{:#}",
        json!({"apiVersion": "batch.volcano.sh/v1alpha1", "kind": "Job", "metadata": {"name": "train"}, "spec": spec})
    )
}

/// The findings of the families `capacity` and `accelerator`.
pub fn check_at(site: Site<'_>, manifest: &str) -> Checked {
    let mut checked = site.check(manifest);
    checked.report.diagnostics.retain(|it| it.rule.starts_with("capacity/") || it.rule.starts_with("accelerator/"));
    checked
}

pub fn check(cluster: &str, manifest: &str) -> Checked {
    check_at(Site { cluster: Some(cluster).filter(|text| !text.is_empty()), ..Site::default() }, manifest)
}

pub fn placement(cluster: &str, manifest: &str) -> Value {
    Site::cluster(cluster).plan(manifest)["placement"].take()
}

pub fn placed(cluster: &str, manifest: &str) -> u64 {
    placement(cluster, manifest)["placed"].as_u64().unwrap()
}

pub trait Only {
    /// Asserts that there is one finding, given as `severity rule`.
    fn only(&self, expected: &str) -> &Self;
}

impl Only for Checked {
    #[track_caller]
    fn only(&self, expected: &str) -> &Self {
        self.gives(&[format!("{expected} {}", self.first().path).trim_end()])
    }
}
