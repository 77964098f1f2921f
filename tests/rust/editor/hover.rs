use willrun::{Source, editor};

use super::{container, cursor_in, pod};
use crate::support::Site;

fn hover(marked: &str) -> String {
    let (text, position) = cursor_in(marked);
    let found = editor::hover(&Site::default().engine().unwrap(), Source::new("job.yaml", &text), position);
    found.map(|hover| hover.text).unwrap_or_default()
}

#[test]
fn a_field_shows_its_type() {
    assert_eq!(hover(&container("      ar‸gs: [")), "`args`: a list of strings.");
    assert_eq!(
        hover(&container("      ‸imagePullPolicy: Never")),
        "`imagePullPolicy`: a string. It may be `Always`, `IfNotPresent` or `Never`."
    );
    let ray = "apiVersion: ray.io/v1\nkind: RayCluster\nspec:\n  workerGroupSpecs:\n  - numOf‸Hosts: 2";
    assert_eq!(hover(ray), "`numOfHosts`: a whole number. The default is `1`.");
    let pool = "apiVersion: karpenter.sh/v1\nkind: NodePool\nspec: {wei‸ght: 2}";
    assert_eq!(hover(pool), "`weight`: a whole number, at least 1, at most 100.");
    assert_eq!(hover(&container("      unkno‸wn: 1")), "");
}

#[test]
fn a_quantity_is_given_in_plain_units() {
    let limit = |entry: &str| hover(&container(&format!("      resources: {{limits: {{{entry}}}}}")));
    assert_eq!(limit("memory: 1‸6Gi"), "`16Gi`: 16 GiB, or 17.18 GB (17,179,869,184 bytes).");
    assert_eq!(limit("memory: '‸1e9'"), "`1e9`: 953.67 MiB, or 1 GB (1,000,000,000 bytes).");
    assert_eq!(limit("memory: ‸512m"), "`512m`: 0.512 bytes.");
    assert_eq!(limit("c‸pu: 2500m"), "`cpu`: a quantity.\n\n`2500m`: 2.5 CPUs.");
    assert_eq!(limit("nvidia.com/gpu: ‸1"), "`1`: 1 NVIDIA GPU.");
    assert_eq!(limit("memory: ‸4GiB"), "");
}

#[test]
fn machines_and_slices_show_their_sizes() {
    let selector = |entries: &str| hover(&pod(&format!("  nodeSelector: {{{entries}}}")));
    let machine = selector("node.kubernetes.io/instance-type: p4d.‸24xlarge");
    assert!(
        machine.starts_with("`p4d.24xlarge`: 96 vCPUs · 1152 GiB · 8 × A100 of 40 GiB · 4 EFA interfaces"),
        "{machine}"
    );
    let slice = "cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice, cloud.google.com/gke-tpu-topology: ‸2x4";
    assert_eq!(selector(slice), "`2x4`: 8 chips on 2 hosts or 1 host.");
}

#[test]
fn a_ray_group_says_where_its_cpus_come_from() {
    let group = |params: &str, resources: &str| {
        hover(&format!(
            "a: [\n---\napiVersion: ray.io/v1\nkind: RayCluster\nspec:\n  workerGroupSpecs:
  - {{groupName: other, rayStartParams: {{num-cpus: '99'}}}}
  - groupName: g‸pu\n    rayStartParams: {{{params}}}
    template: {{spec: {{containers: [{{name: ray, resources: {{{resources}}}}}]}}}}"
        ))
    };
    assert_eq!(
        group("num-cpus: '0'", "limits: {cpu: 8}"),
        "Ray counts 0 CPUs for each pod of this group, from `num-cpus` in `rayStartParams`, which outranks the first \
         container's CPU limit."
    );
    assert!(
        group("", "requests: {cpu: 1500m}")
            .ends_with("2 CPUs for each pod of this group, from the first container's CPU request.")
    );
    assert!(group("", "").starts_with("Ray finds no CPU figure"));
}

#[test]
fn a_files_text_cannot_become_markup() {
    let text = hover(&pod("  nodeSelector:\n    \"a‸`![x](y)<b>\": c"));
    assert_eq!(text, "`a'![x](y)<b>`: a string.");
}
