use willrun::{Source, editor};

use crate::support::Site;

fn job(pods: u32, limits: &str) -> String {
    format!(
        "apiVersion: batch/v1\nkind: Job\nmetadata: {{name: train}}\nspec:\n  parallelism: {pods}\n  template:
    spec: {{restartPolicy: Never, containers: [{{name: main, image: train, resources: {{limits: {{{limits}}}}}}}]}}\n"
    )
}

fn lenses(site: Site, text: &str) -> Vec<String> {
    let found = editor::lenses(&site.engine().unwrap(), Source::new("job.yaml", text));
    found.iter().map(|lens| format!("{}: {}", lens.range.start.line, lens.text)).collect()
}

#[test]
fn each_job_has_one_above_its_first_line() {
    let text = format!("# one\n{}---\nkind: [\n---\n{}", job(3, "cpu: 500m, memory: 2Gi"), job(1, "google.com/tpu: 4"));
    assert_eq!(lenses(Site::default(), &text), ["2: 3 pods · 1.5 CPUs · 6Gi", "12: 1 pod · 4 TPU chips"]);
}

#[test]
fn with_a_cluster_it_says_where_the_pods_fit() {
    let site = Site::cluster(
        "{apiVersion: willrun/v1, kind: ClusterFacts, pools: [
          {name: a, machineType: p4d.24xlarge, maxNodes: 3}, {name: b, machineType: p4d.24xlarge, maxNodes: 2}]}",
    );
    assert_eq!(lenses(site, &job(4, "nvidia.com/gpu: 8")), ["1: 4 pods · 32 GPUs · fits on 4 × p4d.24xlarge"]);
    assert_eq!(lenses(site, &job(6, "nvidia.com/gpu: 8")), ["1: 6 pods · 48 GPUs · room for only 5 of 6"]);
    assert_eq!(lenses(site, &job(1, "nvidia.com/gpu: 9")), ["1: 1 pod · 9 GPUs · does not fit"]);
}
